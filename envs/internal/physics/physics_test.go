package physics

import (
	"math"
	"math/rand/v2"
	"testing"
)

func randomVec(rng *rand.Rand) Vec {
	return Vec{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
}

func isNear(a, b Vec) bool { return a.Sub(b).Length() < 1e-12 }

func TestRotationsAgree(t *testing.T) {
	if got := Turn(Vec{Z: 1}, math.Pi/2).Rotate(Vec{X: 1}); !isNear(got, Vec{Y: 1}) {
		t.Errorf("a quarter turn about z takes x to %v", got)
	}
	if got := Towards(Vec{Z: -2}).Rotate(Vec{Z: 1}); !isNear(got, Vec{Z: -1}) {
		t.Errorf("turning over takes z to %v", got)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		v := randomVec(rng)
		a, b := Turn(randomVec(rng).Unit(), 7*rng.Float64()), Turn(randomVec(rng).Unit(), 7*rng.Float64())
		axes := a.Axes()
		for name, pair := range map[string][2]Vec{
			"Mul":      {a.Mul(b).Rotate(v), a.Rotate(b.Rotate(v))},
			"Inverse":  {a.Inverse().Rotate(a.Rotate(v)), v},
			"FromAxes": {FromAxes(axes[0], axes[1], axes[2]).Rotate(v), a.Rotate(v)},
			"Towards":  {Towards(v).Rotate(Vec{Z: 1}), v.Unit()},
		} {
			if !isNear(pair[0], pair[1]) {
				t.Fatalf("%s gives %v, want %v", name, pair[0], pair[1])
			}
		}
	}
}

func TestTwoHalvesWeldIntoTheWholeBox(t *testing.T) {
	at := Pose{Vec{1, 2, 3}, Turn(Vec{1, 2, 2}.Unit(), 0.7)}
	half := func(z float64) Inertial {
		g := Geom{Shape: Box, Pos: Vec{Z: z}, HalfSides: Vec{0.1, 0.2, 0.2}, Density: Water}
		return g.Inertial().Moved(at)
	}
	whole := Weld(half(-0.2), half(0.2), Inertial{})
	const mass = Water * 0.2 * 0.4 * 0.8
	moments := Vec{0.4*0.4 + 0.8*0.8, 0.2*0.2 + 0.8*0.8, 0.2*0.2 + 0.4*0.4}.Scale(mass / 12)
	longAxis := whole.Rot.Axes()[2].Cross(at.Rot.Axes()[2])
	if math.Abs(whole.Mass-mass) > 1e-12 || !isNear(whole.Center, at.Pos) || !isNear(whole.Moments, moments) ||
		!isNear(longAxis, Vec{}) {
		t.Errorf("got %+v, want the moments %v", whole, moments)
	}
}
