package robots

import (
	"iter"
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/view"
)

// framing is how a task is shown: a camera without perspective, a backdrop and colours.
type framing struct {
	// With both angles 0 it looks along y, with x to the right. The azimuth takes
	// it round towards +x, and the elevation upwards.
	azimuth, elevation float64
	// min and max bound the picture. If follows is set, they are from the point of
	// the floor under the first geom.
	min, max envs.Point
	follows  bool
	// backdrop returns what is drawn first, around that point.
	backdrop func(focus vec) []line
	// colors has one for each body. The last also serves for any more.
	colors []envs.Color
}

// line is a thin line of a backdrop.
type line struct{ From, To vec }

func (f *framing) draw(scene *envs.Scene, geoms []physics.Placed) {
	var focus vec
	if f.follows && len(geoms) > 0 {
		focus = geoms[0].At.Pos
		focus.Z = 0
	}
	camera := view.Camera{Azimuth: f.azimuth, Elevation: f.elevation, Min: f.min, Max: f.max}
	canvas := camera.Aim(scene, focus)
	for _, l := range f.backdrop(focus) {
		canvas.Line(l.From, l.To, envs.Grey)
	}
	solids := make([]view.Solid, len(geoms))
	for i, geom := range geoms {
		solids[i] = view.Solid{Placed: geom, Color: f.colors[min(geom.Body, len(f.colors)-1)]}
	}
	canvas.Solids(solids)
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
func floorFromSide(focus vec) []line {
	const reach = 8
	lines := []line{{From: vec{X: focus.X - reach}, To: vec{X: focus.X + reach}}}
	for x := range marks(focus.X, reach, 0.5) {
		lines = append(lines, line{From: vec{X: x}, To: xz(x-0.1, -0.1)})
	}
	return lines
}

// floorFromAbove is the floor from above, with a dash along x on each square metre.
func floorFromAbove(focus vec) (lines []line) {
	for x := range marks(focus.X, 4, 1) {
		for y := range marks(focus.Y, 3, 1) {
			lines = append(lines, line{From: xyz(x-0.06, y, 0), To: xyz(x+0.06, y, 0)})
		}
	}
	return lines
}

// table returns the edge of a level rectangle, given two opposite corners.
func table(a, c vec) func(vec) []line {
	b, d := xyz(a.X, c.Y, a.Z), xyz(c.X, a.Y, a.Z)
	return func(vec) []line {
		return []line{{From: a, To: b}, {From: b, To: c}, {From: c, To: d}, {From: d, To: a}}
	}
}
