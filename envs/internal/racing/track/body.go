package track

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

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
