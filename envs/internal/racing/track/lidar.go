package track

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

//go:generate go run ./gen -out march_amd64.s -stubs march_amd64.go -pkg track

const (
	// raysAtOnce is how many rays advance in turn. A ray's steps wait on each other,
	// so only several rays together keep a core busy.
	raysAtOnce = 128
	// lanes is how many rays fit in a vector register.
	lanes = 4
	// nudge takes a ray over an edge, whatever the rounding.
	nudge = 1e-6
)

// fan is some rays from one point, and the grid that they cross. Lengths are in cells.
type fan struct {
	dx, dy, travelled [raysAtOnce]float64
	// count is a multiple of lanes.
	count          int
	x, y, farthest float64
	// squares is [Track.squares], whose grids have this width and this many cells.
	squares      []uint8
	width, cells int
}

// Scan writes the metres from a pose to the first wall along each of some unit
// vectors, or limit if that is less. The vectors have x ahead and y to the left.
func (t *Track) Scan(ranges []float64, from Pose, beams []r2.Vec, limit float64) {
	if t.reach.cells[t.cellAt(from.At)] == 0 {
		clear(ranges[:len(beams)])
		return
	}
	var f fan
	for first := 0; first < len(beams); first += raysAtOnce {
		some := beams[first:min(first+raysAtOnce, len(beams))]
		f.aim(t, from, some, limit)
		march(&f)
		for i := range some {
			ranges[first+i] = min(f.travelled[i]*t.resolution, limit)
		}
	}
}

// aim starts a ray along each beam, from a pose that is not in a wall.
func (f *fan) aim(t *Track, from Pose, beams []r2.Vec, limit float64) {
	f.x, f.y = from.At.X/t.resolution, from.At.Y/t.resolution
	f.farthest = limit / t.resolution
	f.squares = t.squares
	f.width, f.cells = t.reach.width, len(t.reach.cells)
	f.count = (len(beams) + lanes - 1) / lanes * lanes
	for i := range f.count {
		direction := from.Turn(beams[min(i, len(beams)-1)]) // Spare lanes repeat the last beam.
		f.dx[i], f.dy[i] = tilted(direction.X), tilted(direction.Y)
		f.travelled[i] = 0
	}
}

// tilted returns a part of a direction, kept away from 0. A nudge would never take a ray
// across a line of the grid that it all but follows.
func tilted(part float64) float64 {
	const least = 1e-5
	if math.Abs(part) >= least {
		return part
	}
	return math.Copysign(least, part)
}

// marchPortable takes each ray across one free square after another, until it is in a wall
// or beyond the farthest. So it meets a wall exactly at the wall's edge.
func marchPortable(f *fan) {
	var indices [raysAtOnce]uint8
	active := indices[:f.count]
	for i := range active {
		active[i] = uint8(i)
	}
	for len(active) > 0 {
		round := active
		active = active[:0]
		for _, i := range round {
			dx, dy, travelled := f.dx[i], f.dy[i], f.travelled[i]
			// The conversions forbid a fused multiply-add, which would round unlike the assembly.
			x, y := int(f.x+float64(travelled*dx)), int(f.y+float64(travelled*dy))
			side := int(f.squares[quadrantOf(dx, dy)*f.cells+y*f.width+x])
			if side == 0 || travelled > f.farthest {
				continue
			}
			leavesX := (farEdge(x, side, dx) - f.x) / dx
			leavesY := (farEdge(y, side, dy) - f.y) / dy
			f.travelled[i] = min(leavesX, leavesY) + nudge
			active = append(active, i)
		}
	}
}

// farEdge returns where a square ends along one axis, if it runs in a direction from a cell.
func farEdge(cell, side int, direction float64) float64 {
	if direction < 0 {
		return float64(cell + 1 - side)
	}
	return float64(cell + side)
}
