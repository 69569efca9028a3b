package track

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// ray is a beam on its way, in cells. It leaves column x after (x+toX)·perX, and row y likewise.
type ray struct {
	dx, dy, toX, toY, perX, perY, travelled float64
}

// raysAtOnce is how many rays advance in turn. A ray's steps wait on each other,
// so only several rays together keep a core busy.
const raysAtOnce = 128

// Scan writes the metres from a pose to the first wall along each of some unit
// vectors, or limit if that is less. The vectors have x ahead and y to the left.
func (t *Track) Scan(ranges []float64, from Pose, beams []r2.Vec, limit float64) {
	if t.reach.cells[t.cellAt(from.At)] == 0 {
		clear(ranges[:len(beams)])
		return
	}
	for first := 0; first < len(beams); first += raysAtOnce {
		t.march(ranges[first:], from, beams[first:min(first+raysAtOnce, len(beams))], limit)
	}
}

// march takes each ray to the far side of its cell, and then as far as the cell's
// reach allows. So it meets a wall exactly at the wall's edge.
func (t *Track) march(ranges []float64, from Pose, beams []r2.Vec, limit float64) {
	// nudge takes a ray over an edge, whatever the rounding.
	const nudge = 1e-6
	x0, y0 := from.At.X/t.resolution, from.At.Y/t.resolution
	var rays [raysAtOnce]ray
	var active [raysAtOnce]uint8
	for i, beam := range beams {
		r := &rays[i]
		direction := from.Turn(beam)
		r.dx, r.toX, r.perX = axisTerms(x0, direction.X)
		r.dy, r.toY, r.perY = axisTerms(y0, direction.Y)
		active[i] = uint8(i)
	}

	reach, width := t.reach.cells, t.reach.width
	farthest := limit / t.resolution
	count := len(beams)
	for count > 0 {
		round := active[:count]
		count = 0
		for _, i := range round {
			r := &rays[i%raysAtOnce]
			x, y := int(x0+r.travelled*r.dx), int(y0+r.travelled*r.dy)
			cells := reach[y*width+x]
			if cells == 0 || r.travelled > farthest {
				continue
			}
			leaves := min((float64(x)+r.toX)*r.perX, (float64(y)+r.toY)*r.perY)
			r.travelled = leaves + float64(cells) + (nudge - 1)
			active[count%raysAtOnce] = i
			count++
		}
	}
	for i := range beams {
		ranges[i] = min(rays[i].travelled*t.resolution, limit)
	}
}

// axisTerms returns a [ray]'s terms along one axis. A ray that all but follows a line
// of the grid is tilted a little, or a nudge would never take it across.
func axisTerms(start, direction float64) (d, to, per float64) {
	const least = 1e-5
	if math.Abs(direction) < least {
		direction = math.Copysign(least, direction)
	}
	if direction > 0 {
		start--
	}
	return direction, -start, 1 / direction
}

// Turn takes a vector from the pose's axes, x ahead and y to the left, to the track's.
func (p Pose) Turn(v r2.Vec) r2.Vec {
	return r2.Vec{X: p.Facing.X*v.X - p.Facing.Y*v.Y, Y: p.Facing.Y*v.X + p.Facing.X*v.Y}
}

// Touches reports whether a rectangle, centred on a pose, overlaps a wall.
func (t *Track) Touches(pose Pose, length, width float64) bool {
	// All is in cells, and sizes are halves.
	long, wide := length/2/t.resolution, width/2/t.resolution
	reach := float64(t.reach.cells[t.cellAt(pose.At)])
	if reach == 0 {
		return true
	}
	if (reach-1)*(reach-1) > long*long+wide*wide {
		return false
	}

	// Two rectangles overlap unless one of their four axes separates them. The
	// bounds of the loops see to the grid's two.
	centre := r2.Scale(1/t.resolution, pose.At)
	cos, sin := math.Abs(pose.Facing.X), math.Abs(pose.Facing.Y)
	spanX, spanY := long*cos+wide*sin, long*sin+wide*cos
	pixel := (cos + sin) / 2
	bottom, top := max(int(centre.Y-spanY), 0), min(int(centre.Y+spanY), t.reach.height-1)
	left, right := max(int(centre.X-spanX), 0), min(int(centre.X+spanX), t.reach.width-1)
	for y := bottom; y <= top; y++ {
		row := t.reach.row(y)
		for x := left; x <= right; x += max(int(row[x]), 1) { // A cell's reach is clear of walls.
			if row[x] != 0 {
				continue
			}
			offset := r2.Sub(r2.Vec{X: float64(x) + 0.5, Y: float64(y) + 0.5}, centre)
			if math.Abs(r2.Dot(offset, pose.Facing)) < long+pixel && math.Abs(r2.Cross(offset, pose.Facing)) < wide+pixel {
				return true
			}
		}
	}
	return false
}
