package spatial

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

func randomVec(rng *rand.Rand) vec {
	return vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()}
}

func placed(center, half vec, radius float64) *geom {
	return &geom{Geom: physics.Geom{Radius: radius, HalfLength: half.Length()}, center: center, half: half}
}

// leastAlong returns the least that a distance is at 2,001 points of a geom's axis.
func leastAlong(g *geom, distance func(vec) float64) float64 {
	least := math.Inf(1)
	for i := -1000; i <= 1000; i++ {
		least = min(least, distance(g.center.Plus(float64(i)/1000, g.half)))
	}
	return least
}

func TestProximityMatchesASearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 400 {
		a, capsule := placed(randomVec(rng).Scale(2), randomVec(rng), 0), placed(randomVec(rng), randomVec(rng), 0.1)
		cylinder := placed(randomVec(rng), vec{Z: 0.1 + rng.Float64()}, 0.1+rng.Float64())
		switch i % 8 {
		case 0:
			a = placed(a.center, capsule.half.Scale(-2), 0)
		case 1:
			a = placed(a.center, vec{}, 0)
		case 2:
			a = placed(a.center, vec{Z: 1}, 0)
		case 3:
			a = placed(a.center, vec{X: 1}, 0)
		}
		for _, tt := range []struct {
			name     string
			b        *geom
			near     func(a, b *geom, limit float64) (near, normal vec, distance float64)
			distance func(vec) float64
		}{
			{"capsule", capsule, nearCapsule, func(p vec) float64 {
				p = p.Sub(capsule.center)
				along := min(max(p.Dot(capsule.half)/capsule.half.Dot(capsule.half), -1), 1)
				return p.Plus(-along, capsule.half).Length() - capsule.Radius
			}},
			{"cylinder", cylinder, nearCylinder, func(p vec) float64 {
				p = p.Sub(cylinder.center)
				return math.Hypot(max(0, math.Hypot(p.X, p.Y)-cylinder.Radius), max(0, math.Abs(p.Z)-cylinder.HalfLength))
			}},
		} {
			want := leastAlong(a, tt.distance)
			if want < 0.01 {
				continue // The search knows no depth.
			}
			near, normal, got := tt.near(a, tt.b, math.Inf(1))
			// A step of the distance along the normal, from the nearest point, lands on the surface.
			if landed := tt.distance(near.Plus(got, normal)); !(math.Abs(got-want) < 1e-4 && math.Abs(landed) < 1e-4) {
				t.Errorf("case %d, %s: the distance is %g, want %g; the normal misses by %g", i, tt.name, got, want, landed)
			}
		}
	}
}

func TestATumblingChainKeepsItsMomentum(t *testing.T) {
	rod := func(axis vec) []physics.Geom {
		return []physics.Geom{{Center: axis.Scale(0.2), Axis: axis, Radius: 0.05, HalfLength: 0.2, Density: physics.Water}}
	}
	motors := []physics.Joint{{Axis: identity.z, Gear: 1}, {Axis: identity.x, Gear: 1}}
	sim, err := New(&physics.Model{Timestep: 1e-4, Integrator: physics.RK4, ControlLimit: 1, Roots: []physics.Body{{
		Joints: []physics.Joint{{Kind: physics.Free}}, Geoms: rod(identity.x),
		Children: []physics.Body{{Pos: vec{X: 0.4}, Joints: motors, Geoms: rod(identity.y)}},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	momentum := func() (sum twist) { // about the world's origin
		sim.Refresh()
		for i := range sim.links {
			l := &sim.links[i]
			linear := l.velocity.at(l.placed.center).Scale(l.placed.mass)
			orbital := sim.origin.Add(l.placed.center).Cross(linear)
			sum.add(1, &twist{l.placed.moment.times(l.velocity.angular).Add(orbital), linear})
		}
		return sum
	}
	copy(sim.Qvel, []float64{1, 0, -1, 2, 3, -1, 0.5, 2})
	change := momentum()
	sim.Step([]float32{0.3, -0.1}, 5000) // Motors push within the chain, so they change nothing.
	after := momentum()
	change.add(-1, &after)
	if drift := math.Sqrt(change.dot(&change) / after.dot(&after)); !(drift < 1e-6) {
		t.Errorf("the momentum changed by %g of itself", drift)
	}
}

func TestNewRefusesWhatItCannotSimulate(t *testing.T) {
	free, hinge := physics.Joint{Kind: physics.Free}, physics.Joint{Axis: identity.y}
	for name, roots := range map[string][]physics.Body{
		"no body":         nil,
		"fixed root":      {{}},
		"free child":      {{Joints: []physics.Joint{hinge}, Children: []physics.Body{{Joints: []physics.Joint{free}}}}},
		"free and hinged": {{Joints: []physics.Joint{free, hinge}}},
	} {
		if _, err := New(&physics.Model{Roots: roots}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
