package dynamics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/lanes"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

type point = physics.Vec

// solidAt is a shape in numbers.
type solidAt struct {
	center, half point
	radius       float64
}

type proximityFunc func(g *lanes.Graph, a, b shape, limit float64, found nearFunc)

// measure compiles a function for two shapes, whose places are in ports, and returns what it finds.
func measure(whenNear proximityFunc, a, b solidAt) (near, normal point, distance float64) {
	g := lanes.NewGraph()
	var inputs []float64
	port := func(p point) vec {
		inputs = append(inputs, p.X, p.Y, p.Z)
		return vec{g.Port().Get(), g.Port().Get(), g.Port().Get()}
	}
	traced := func(s solidAt) shape { return shape{port(s.center), port(s.half), s.radius, s.half.Length()} }
	first, second := traced(a), traced(b)
	var results cells
	for range 7 {
		results = append(results, g.Port())
	}
	whenNear(g, first, second, 100, func(near, normal vec, distance value) {
		results.set(slices.Concat(near.values(), normal.values(), []value{distance}))
	})

	frame := g.Compile(lanes.BestTarget(1)).NewFrame()
	frame.Write(0, 0, inputs)
	frame.Run(1)
	r := make([]float64, len(results))
	frame.Read(0, len(inputs), r)
	return point{X: r[0], Y: r[1], Z: r[2]}, point{X: r[3], Y: r[4], Z: r[5]}, r[6]
}

// leastAlong returns the least that a distance is at 2,001 points of a shape's axis.
func leastAlong(s solidAt, distance func(point) float64) float64 {
	least := math.Inf(1)
	for i := -1000; i <= 1000; i++ {
		least = min(least, distance(s.center.Plus(float64(i)/1000, s.half)))
	}
	return least
}

func TestProximityMatchesASearch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() point { return point{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()} }
	for i := range 400 {
		a, capsule := solidAt{random().Scale(2), random(), 0}, solidAt{random(), random(), 0.1}
		cylinder := solidAt{random(), point{Z: 0.1 + rng.Float64()}, 0.1 + rng.Float64()}
		if special := []point{capsule.half.Scale(-2), {}, {Z: 1}, {X: 1}}; i%8 < len(special) {
			a.half = special[i%8]
		}
		for _, tt := range []struct {
			name     string
			b        solidAt
			whenNear proximityFunc
			distance func(point) float64
		}{
			{"capsule", capsule, whenNearCapsule, func(p point) float64 {
				p = p.Sub(capsule.center)
				along := min(max(p.Dot(capsule.half)/capsule.half.Dot(capsule.half), -1), 1)
				return p.Plus(-along, capsule.half).Length() - capsule.radius
			}},
			{"cylinder", cylinder, whenNearCylinder, func(p point) float64 {
				p = p.Sub(cylinder.center)
				return math.Hypot(max(0, math.Hypot(p.X, p.Y)-cylinder.radius), max(0, math.Abs(p.Z)-cylinder.half.Z))
			}},
		} {
			want := leastAlong(a, tt.distance)
			if want < 0.01 {
				continue // The search knows no depth.
			}
			near, normal, got := measure(tt.whenNear, a, tt.b)
			// A step of the distance along the normal, from the nearest point, lands on the surface.
			if landed := tt.distance(near.Plus(got, normal)); !(math.Abs(got-want) < 1e-4 && math.Abs(landed) < 1e-4) {
				t.Errorf("case %d, %s: the distance is %g, want %g; the normal misses by %g", i, tt.name, got, want, landed)
			}
		}
	}
}
