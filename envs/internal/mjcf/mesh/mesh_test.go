package mesh

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

func ball(points int) (all []physics.Vec) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range points {
		all = append(all, physics.Vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()}.Unit())
	}
	return all
}

func TestTheHullOfALatticeIsItsEightCorners(t *testing.T) {
	var points []physics.Vec
	turn := physics.Turn(physics.Vec{X: 1, Y: 2, Z: 2}.Unit(), 0.7)
	for i := range 6 * 6 * 6 {
		points = append(points, turn.Rotate(physics.Vec{X: float64(i % 6), Y: float64(i / 6 % 6), Z: float64(i / 36)}))
	}
	hull, whole, err := Hull(points, 100, 0)
	if err != nil || !whole || len(hull.Vertices) != 8 {
		t.Fatalf("got %v, %v and %v", hull, whole, err)
	}
	inertial, err := hull.Inertial(Exact)
	const mass, moment = 125, 125 * 25 / 6.0
	if err != nil || math.Abs(inertial.Mass-mass) > 1e-9 || math.Abs(inertial.Moments.Z-moment) > 1e-9 {
		t.Errorf("got %+v and %v", inertial, err)
	}
}

func TestAWholeHullHasEveryPointOfABall(t *testing.T) {
	hull, whole, err := Hull(ball(500), 1000, 0)
	if err != nil || !whole || len(hull.Vertices) != 500 || len(hull.Faces) != 2*500-4 {
		t.Errorf("got %d vertices, %d faces and %v", len(hull.Vertices), len(hull.Faces), err)
	}
}

func TestAReducedFootKeepsItsSolesCorners(t *testing.T) {
	var points, corners []physics.Vec
	for _, p := range ball(3000) { // a dome, and the flat sole under it
		points = append(points,
			physics.Vec{X: 0.1 * p.X, Y: 0.04 * p.Y, Z: 0.08 * math.Abs(p.Z)},
			physics.Vec{X: 0.1 * p.X, Y: 0.04 * p.Y})
	}
	for _, x := range []float64{-0.1, 0.1} {
		corners = append(corners, physics.Vec{X: x, Y: -0.04}, physics.Vec{X: x, Y: 0.04})
	}
	hull, whole, err := Hull(append(points, corners...), 32, 1e-3)
	if err != nil || whole || len(hull.Vertices) > 32 {
		t.Fatalf("got %v, %v and %v", hull, whole, err)
	}
	for _, corner := range corners {
		if !slices.Contains(hull.Vertices, corner) {
			t.Errorf("it lacks %v", corner)
		}
	}
}

func TestAFlatMeshHasNoHull(t *testing.T) {
	if _, _, err := Hull([]physics.Vec{{}, {X: 1}, {Y: 1}, {X: 1, Y: 1}}, 32, 0); err == nil {
		t.Error("got no error")
	}
}

const tetrahedron = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"

func TestOBJFiles(t *testing.T) {
	m, err := ReadOBJ("\uFEFF" + strings.ReplaceAll(tetrahedron, "\n", " 0.5 0.5 0.5\r\n") +
		"vn 0 0 1\no first\nf 1/1/1 2//1 -2 4 # a quad\no second\nv 2 2 2\nf 1 2 5")
	if err != nil || len(m.Vertices) != 5 || !slices.Equal(m.Faces, []Face{{0, 1, 2}, {0, 2, 3}}) {
		t.Errorf("got %v and %v", m, err)
	}
	for ending, want := range map[string]string{
		"v 1 2":       "line 5: a vertex needs three",
		"v 1 2 3,5":   "not a number",
		"v 1 2 nan":   "not finite",
		"f 1 2 5":     "does not exist",
		"f 1 2 three": "not the number of a vertex",
	} {
		if _, err := ReadOBJ(tetrahedron + ending); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", ending, err, want)
		}
	}
}

func FuzzWhatIsReadHasAFiniteHullAndMass(f *testing.F) {
	for _, name := range []string{"wedge.stl", "notched.obj"} {
		data, err := os.ReadFile("../testdata/meshes/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := ReadSTL(data)
		if err != nil {
			m, err = ReadOBJ(string(data))
		}
		if err != nil {
			return
		}
		if hull, _, err := Hull(m.Vertices, 32, 0); err == nil && hull.Check() != nil {
			t.Errorf("the hull is %v", hull)
		}
		for _, filling := range []Filling{Legacy, Exact, Shell} {
			inertial, err := m.Inertial(filling)
			sum := inertial.Mass + inertial.Center.Length() + inertial.Moments.Length() + inertial.Rot.W
			if err == nil && (math.IsNaN(sum) || math.IsInf(sum, 0)) {
				t.Errorf("got %+v", inertial)
			}
		}
	})
}
