package planar

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

func TestClosestBeatsAGridSearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() Vec { return Vec{rng.NormFloat64(), rng.NormFloat64()} }
	for i := range 500 {
		apart, a, b := random(), random(), random()
		if i%10 == 0 {
			b = a.scale(-2)
		}
		distance := func(ta, tb float64) float64 {
			d := apart.add(b.scale(tb)).sub(a.scale(ta))
			return math.Hypot(d.X, d.Z)
		}
		ta, tb, _ := closest(apart, a, b)
		for u := -1.0; u <= 1; u += 0.0625 {
			for v := -1.0; v <= 1; v += 0.0625 {
				if distance(u, v) < distance(ta, tb)-1e-12 || max(math.Abs(ta), math.Abs(tb)) > 1 {
					t.Fatalf("closest(%v, %v, %v) = %v, %v, but %v, %v is nearer", apart, a, b, ta, tb, u, v)
				}
			}
		}
	}
}

func TestNewRefusesWhatIsNotPlanar(t *testing.T) {
	planar := []physics.Joint{
		{Kind: physics.Slide, Axis: physics.Vec{X: 1}},
		{Kind: physics.Slide, Axis: physics.Vec{Z: 1}},
		{Axis: physics.Vec{Y: 1}},
	}
	for name, body := range map[string]physics.Body{
		"fixed root":      {Joints: planar[2:]},
		"hinge about x":   {Joints: planar, Children: []physics.Body{{Joints: []physics.Joint{{Axis: physics.Vec{X: 1}}}}}},
		"jointless child": {Joints: planar, Children: []physics.Body{{}}},
	} {
		if _, err := New(&physics.Model{Floor: new(physics.Floor), Roots: []physics.Body{body}}); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
