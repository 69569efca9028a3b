package view

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

func solidOf(geom physics.Geom, at physics.Pose, color envs.Color) Solid {
	return Solid{Placed: physics.Placed{TreeGeom: physics.TreeGeom{Geom: &geom}, At: at}, Color: color}
}

// reachOf returns how far some shapes reach along a unit vector of their picture.
func reachOf(shapes []envs.Shape, x, y float64) float64 {
	reach := math.Inf(-1)
	for _, s := range shapes {
		points := []envs.Point{s.From, s.To}
		if s.Polygon != nil {
			points = s.Polygon.Corners
		}
		for _, p := range points {
			reach = max(reach, p.X*x+p.Y*y+s.Radius)
		}
	}
	return reach
}

func withColor(scene *envs.Scene, color envs.Color) []envs.Shape {
	return slices.DeleteFunc(slices.Clone(scene.Shapes), func(s envs.Shape) bool { return s.Color != color })
}

func TestEachShapesPictureReachesAsFarAsItDoes(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func() vec { return vec{X: rng.NormFloat64(), Y: rng.NormFloat64(), Z: rng.NormFloat64()} }
	for shape := range physics.Hull + 1 {
		for range 20 {
			geom := physics.Geom{Shape: shape, Radius: 0.5, HalfLength: 1, HalfSides: vec{X: 1, Y: 0.6, Z: 0.3}}
			geom.Vertices = []vec{random(), random(), random(), random(), random(), random()}
			solid := solidOf(geom, physics.Pose{Pos: random(), Rot: physics.Turn(random().Unit(), 6*rng.Float64())}, 0)
			camera := Camera{Azimuth: 6 * rng.Float64(), Elevation: rng.Float64()}
			var scene envs.Scene
			canvas := camera.Aim(&scene, solid.At.Pos)
			canvas.Solids([]Solid{solid})

			y, x := math.Sincos(6 * rng.Float64())
			got, want := reachOf(scene.Shapes, x, y), solid.extent(canvas.right.Scale(x).Plus(y, canvas.up))
			if math.Abs(got-want) > 0.02 {
				t.Errorf("shape %d reaches %v in its picture, want %v", shape, got, want)
			}
		}
	}
}

func TestAFarLegIsBehindTheTrunkThoughItsCentreIsNearer(t *testing.T) {
	trunk := physics.Geom{Shape: physics.Box, HalfSides: vec{X: 1, Y: 0.1, Z: 0.2}}
	leg := physics.Geom{Radius: 0.05, HalfLength: 0.3}
	var scene envs.Scene
	camera := Camera{Azimuth: 45 * degree}
	camera.Aim(&scene, vec{}).Solids([]Solid{
		solidOf(leg, physics.Pose{Pos: vec{X: -0.7, Y: -0.2}}, envs.Blue),
		solidOf(trunk, physics.Pose{}, envs.Plain),
		solidOf(leg, physics.Pose{Pos: vec{X: 0.7, Y: 0.2}}, envs.Red),
	})
	var order []envs.Color
	for _, s := range scene.Shapes {
		order = append(order, s.Color)
	}
	if want := []envs.Color{envs.Red, envs.Plain, envs.Plain, envs.Blue}; !slices.Equal(order, want) {
		t.Errorf("the colours come in the order %v, want %v", order, want)
	}
}

// biped is a robot 1 m tall with only feet for geoms. Its legs hang from a waist.
func biped() *physics.Tree {
	hinge := []physics.Joint{{Axis: vec{Y: 1}}}
	leg := func(side float64) physics.Body {
		foot := physics.Geom{Pos: vec{Z: -0.35}, Radius: 0.05}
		shin := physics.Body{Pos: vec{Z: -0.4}, Joints: hinge, Geoms: []physics.Geom{foot}}
		return physics.Body{Pos: vec{Y: 0.2 * side}, Joints: hinge, Children: []physics.Body{shin}}
	}
	waist := physics.Body{Pos: vec{Z: -0.2}, Joints: hinge, Children: []physics.Body{leg(1), leg(-1)}}
	model := physics.Model{Roots: []physics.Body{{
		Pos:      vec{Z: 1},
		Inertial: &physics.Inertial{Mass: 3, Moments: vec{X: 0.13, Y: 0.1, Z: 0.05}},
		Joints:   []physics.Joint{{Kind: physics.Free}},
		Children: []physics.Body{waist},
	}}}
	return model.Tree()
}

// drawBiped draws the biped, with changes to some of its joint positions.
func drawBiped(changes map[int]float64, commands ...envs.Command) *envs.Scene {
	tree := biped()
	qpos := slices.Clone(tree.Rest)
	for i, value := range changes {
		qpos[i] = value
	}
	scene := new(envs.Scene)
	NewLegged(tree, 0, 1).Draw(scene, qpos, commands)
	return scene
}

func TestEachLimbHasAColourAndBareBodiesGetStandIns(t *testing.T) {
	tree := biped()
	want := []envs.Color{envs.Plain, envs.Plain, envs.Blue, envs.Blue, envs.Red, envs.Red}
	if got := bodyColors(tree, 0.01); !slices.Equal(got, want) {
		t.Errorf("the colours are %v, want %v", got, want)
	}
	trunk := standIns(tree, 0, true, 0.01)
	if len(trunk) != 1 || trunk[0].HalfSides.Sub(vec{X: 0.1, Y: 0.2, Z: 0.3}).Length() > 1e-9 {
		t.Errorf("the trunk gets %+v, want the box that has its inertia", trunk)
	}
	for body, length := range map[int]float64{2: 0.4, 3: 0.35} {
		if sticks := standIns(tree, body, false, 0.01); len(sticks) != 1 || 2*sticks[0].HalfLength != length {
			t.Errorf("body %d gets %+v, want a stick of %v m", body, sticks, length)
		}
	}
}

func TestOnlyAFootOnTheFloorHasARing(t *testing.T) {
	const leftKnee = 9
	hasRing := func(scene *envs.Scene, color envs.Color) bool {
		return slices.ContainsFunc(withColor(scene, color), func(s envs.Shape) bool { return s.Radius == 0 })
	}
	if scene := drawBiped(nil); !hasRing(scene, envs.Blue) || !hasRing(scene, envs.Red) {
		t.Error("a foot of the standing robot has no ring")
	}
	if scene := drawBiped(map[int]float64{leftKnee: 0.5}); hasRing(scene, envs.Blue) || !hasRing(scene, envs.Red) {
		t.Error("with the left foot lifted, the rings are not under the right one alone")
	}
}

func TestTheCameraFollowsTheRobotOverAFloorThatStaysPut(t *testing.T) {
	same := func(a, b []envs.Shape) bool {
		return slices.EqualFunc(a, b, func(a, b envs.Shape) bool {
			return math.Abs(reachOf([]envs.Shape{a}, 1, 0)-reachOf([]envs.Shape{b}, 1, 0)) < 1e-6
		})
	}
	start := drawBiped(nil)
	// The squares are of 0.5 m, so the pattern repeats after 1 m.
	for distance, repeats := range map[float64]bool{0.1: false, -0.5: false, 1: true, -300: true} {
		moved := drawBiped(map[int]float64{0: distance})
		if !same(withColor(start, envs.Red), withColor(moved, envs.Red)) {
			t.Errorf("after %v m, the robot is elsewhere in the picture", distance)
		}
		if same(withColor(start, envs.Grey), withColor(moved, envs.Grey)) != repeats {
			t.Errorf("after %v m, the floor should look the same: %v", distance, repeats)
		}
	}
}

func TestTheArrowsPointWhereTheRobotIsToldAndWhereItGoes(t *testing.T) {
	const w, z = 3, 6 // of the trunk's quaternion
	facingBack := map[int]float64{w: 0, z: 1}
	for _, test := range []struct {
		name    string
		pose    map[int]float64
		command int
		// rightwards says which way the asked arrow points in the picture. The actual one is its opposite.
		rightwards float64
	}{
		{"forward", nil, 0, 1}, {"forward, facing back", facingBack, 0, -1}, {"to its left", nil, 1, 1},
	} {
		commands := []envs.Command{{Limit: 1}, {Limit: 1}, {Limit: 1}}
		commands[test.command].Asked, commands[test.command].Actual = 1, -1
		scene := drawBiped(test.pose, commands...)
		asked := reachOf(withColor(scene, askedColor), test.rightwards, 0)
		actual := reachOf(withColor(scene, actualColor), -test.rightwards, 0)
		if asked < 0.2 || actual < 0.2 {
			t.Errorf("%s: the arrows reach %v and %v", test.name, asked, actual)
		}
	}

	// The robot faces right, so its left is further away, and so higher in the picture.
	still := envs.Command{Limit: 1}
	top := func(turn float64) float64 {
		return reachOf(withColor(drawBiped(nil, still, still, envs.Command{Limit: 1, Asked: turn}), askedColor), 0, 1)
	}
	if left, right := top(1), top(-1); left < right+0.05 {
		t.Errorf("the arrow of a left turn reaches %v, and that of a right turn %v", left, right)
	}
}

func TestARobotThatHasBlownUpIsDrawnInBoundedTime(t *testing.T) {
	for _, value := range []float64{math.NaN(), math.Inf(1), -1e300} {
		wild := envs.Command{Limit: 1, Actual: value}
		if scene := drawBiped(map[int]float64{0: value, 3: value, 8: value}, wild, wild, wild); len(scene.Shapes) > 5000 {
			t.Errorf("at %v, there are %d shapes", value, len(scene.Shapes))
		}
	}
}
