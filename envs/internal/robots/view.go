package robots

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// view is an orthographic camera on a robot.
type view struct {
	// With both angles 0 it looks along y, with x to the right. The azimuth takes
	// it round towards +x, and the elevation upwards.
	azimuth, elevation float64
	// min and max bound the picture. If follows is set, they are from the point of
	// the floor under the first geom.
	min, max envs.Point
	follows  bool
	// backdrop returns what is drawn first, around that point.
	backdrop func(focus vec) []outline
	// colors has one for each body. The last also serves for any more.
	colors []envs.Color
}

func (v *view) draw(scene *envs.Scene, outlines []outline) {
	sin, cos := math.Sincos(v.azimuth)
	rise, level := math.Sincos(v.elevation)
	right := xyz(cos, sin, 0)
	toCamera := xyz(sin*level, -cos*level, rise)
	up := toCamera.Cross(right)
	project := func(p vec) envs.Point { return envs.Point{X: p.Dot(right), Y: p.Dot(up)} }
	middle := func(o outline) vec { return o.From.Add(o.To).Scale(0.5) }
	add := func(o outline, color envs.Color) {
		shape := envs.Shape{From: project(o.From), To: project(o.To), Radius: o.Radius, Color: color}
		scene.Shapes = append(scene.Shapes, shape)
	}

	var focus vec
	if v.follows {
		focus = middle(outlines[0])
		focus.Z = 0
	}
	at := project(focus)
	scene.Min = envs.Point{X: at.X + v.min.X, Y: at.Y + v.min.Y}
	scene.Max = envs.Point{X: at.X + v.max.X, Y: at.Y + v.max.Y}
	for _, o := range v.backdrop(focus) {
		add(o, envs.Grey)
	}
	slices.SortStableFunc(outlines, func(a, b outline) int {
		return cmp.Compare(middle(a).Dot(toCamera), middle(b).Dot(toCamera))
	})
	for _, o := range outlines {
		add(o, v.colors[min(o.Body, len(v.colors)-1)])
	}
}

// marks yields the multiples of gap that are within reach of a value.
func marks(around, reach, gap float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for i := range int(2 * reach / gap) {
			if !yield((math.Ceil((around-reach)/gap) + float64(i)) * gap) {
				return
			}
		}
	}
}

// floorFromSide is the floor from the side, with a mark every half metre.
func floorFromSide(focus vec) []outline {
	const reach = 8
	lines := []outline{{From: vec{X: focus.X - reach}, To: vec{X: focus.X + reach}}}
	for x := range marks(focus.X, reach, 0.5) {
		lines = append(lines, outline{From: vec{X: x}, To: xz(x-0.1, -0.1)})
	}
	return lines
}

// floorFromAbove is the floor from above, with a dash along x on each square metre.
func floorFromAbove(focus vec) (lines []outline) {
	for x := range marks(focus.X, 4, 1) {
		for y := range marks(focus.Y, 3, 1) {
			lines = append(lines, outline{From: xyz(x-0.06, y, 0), To: xyz(x+0.06, y, 0)})
		}
	}
	return lines
}

// table returns the edge of a level rectangle, given two opposite corners.
func table(a, c vec) func(vec) []outline {
	b, d := xyz(a.X, c.Y, a.Z), xyz(c.X, a.Y, a.Z)
	return func(vec) []outline {
		return []outline{{From: a, To: b}, {From: b, To: c}, {From: c, To: d}, {From: d, To: a}}
	}
}

// outline is where a geom is in the world, as the capsule nearest to it in shape.
type outline struct {
	Body     int
	From, To vec
	Radius   float64
}

func outlinesOf(geoms []physics.Placed) (outlines []outline) {
	for _, g := range geoms {
		half := g.HalfLength
		if g.Shape == physics.Cylinder {
			half = max(0, half-g.Radius)
		}
		outlines = append(outlines, outline{g.Body, g.At.Locate(vec{Z: -half}), g.At.Locate(vec{Z: half}), g.Radius})
	}
	return outlines
}
