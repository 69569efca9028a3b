// Package track turns an occupancy map into a racing track: walls that rays and
// bodies can be tested against, and a centreline that measures progress.
//
// Positions are in metres from the lower left corner of the track, along the
// image's own axes. The map's origin only says which free space is the track.
package track

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"math"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs/internal/racing/rosmap"
)

// Track does not change once it is built, so any number of cars may share it.
type Track struct {
	// Centreline is a closed, evenly spaced line that runs anticlockwise.
	Centreline []Pose
	// Length is the centreline's, in metres.
	Length float64
	// Fingerprint tells apart tracks whose walls differ.
	Fingerprint uint64

	// resolution is a cell's side in metres.
	resolution float64
	// reach is 0 in a wall. Elsewhere it is 1 more than the whole number of
	// cells that can be travelled from anywhere in the cell, in any direction.
	reach grid[uint16]
	// squares has a grid for each quadrant, one after another. A cell holds the side of the
	// largest free square that has the cell for a corner and lies in that quadrant, up to 255.
	squares []uint8
	// nearby is the index of a centreline point that is close without crossing a wall.
	nearby grid[uint16]
}

// Pose is a position, and the unit vector of a heading.
type Pose struct {
	At, Facing r2.Vec
}

var errNothingFree = errors.New("no pixel is free; check negate, mode and free_thresh")

// New takes a map as it is written, and builds the track that holds the free pixel
// nearest the world's (0, 0). Its centreline passes no gap narrower than width metres.
func New(m *rosmap.Map, width float64) (*Track, error) {
	start, ok := nearestFree(m)
	if !ok {
		return nil, errNothingFree
	}
	return buildFrom(bordered(m), start, m.Resolution, width)
}

// buildFrom builds the track that holds a cell of the whole map, which it overwrites.
func buildFrom(whole grid[mark], start int, resolution, width float64) (*Track, error) {
	free, start := freeSpace(whole, start)
	t := &Track{Fingerprint: fingerprint(free, resolution), resolution: resolution, reach: distanceTransform(free)}
	t.squares = freeSquares(free)
	loop, err := t.findLoop(free, start, width)
	if err != nil {
		return nil, err
	}
	t.Centreline = t.smooth(loop, width)
	for i, pose := range t.Centreline {
		next := t.Centreline[(i+1)%len(t.Centreline)]
		t.Length += r2.Norm(r2.Sub(next.At, pose.At))
	}
	t.nearby = t.spreadIndices()
	return t, nil
}

// Size returns the corner of the track opposite (0, 0).
func (t *Track) Size() r2.Vec {
	return r2.Scale(t.resolution, r2.Vec{X: float64(t.reach.width), Y: float64(t.reach.height)})
}

// cellAt returns the cell that holds a position, or a wall if it is off the grid.
func (t *Track) cellAt(p r2.Vec) int {
	x, y := p.X/t.resolution, p.Y/t.resolution
	if x >= 0 && y >= 0 && x < float64(t.reach.width) && y < float64(t.reach.height) {
		return int(y)*t.reach.width + int(x)
	}
	return 0
}

// Clearance returns the metres from a position to the nearest wall. It errs low, by about a cell.
func (t *Track) Clearance(p r2.Vec) float64 { return max(t.clearance(t.cellAt(p)), 0) }

// clearance returns a lower bound on the metres from a cell's centre to a wall.
func (t *Track) clearance(cell int) float64 {
	return clearance(t.reach.cells[cell], t.resolution)
}

func clearance(reach uint16, resolution float64) float64 {
	return (float64(reach) - 0.5) * resolution
}

// nearestFree returns the free pixel nearest the world's (0, 0), as a cell of the [bordered] map.
func nearestFree(m *rosmap.Map) (cell int, ok bool) {
	zeroX, zeroY := m.WorldZero()
	least := math.Inf(1)
	for y := range m.Height {
		dy := float64(y) + 0.5 - zeroY
		for x, free := range m.Free[y*m.Width:][:m.Width] {
			dx := float64(x) + 0.5 - zeroX
			if free && dx*dx+dy*dy < least {
				least = dx*dx + dy*dy
				cell, ok = (y+1)*(m.Width+2)+x+1, true
			}
		}
	}
	return cell, ok
}

// bordered returns a map's free pixels as road, with a wall one cell thick round them.
func bordered(m *rosmap.Map) grid[mark] {
	whole := newGrid[mark](m.Width+2, m.Height+2)
	for y := range m.Height {
		row := whole.row(y + 1)[1:]
		for x, free := range m.Free[y*m.Width:][:m.Width] {
			if free {
				row[x] = road
			}
		}
	}
	return whole
}

// freeSpace returns the road that is joined to start, in the smallest grid that
// has a border of walls, and start's cell in that grid. It overwrites whole.
func freeSpace(whole grid[mark], start int) (grid[mark], int) {
	const joined = road + 1
	_, box := floodFill(whole, start, joined, bySides)
	box = box.Inset(-1)
	free := crop(whole, box, joined)
	at := whole.point(start).Sub(box.Min)
	return free, at.Y*free.width + at.X
}

func fingerprint(free grid[mark], resolution float64) uint64 {
	hash := sha256.New()
	hash.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(resolution)))
	hash.Write(binary.LittleEndian.AppendUint64(nil, uint64(free.width)))
	hash.Write(free.cells)
	return binary.LittleEndian.Uint64(hash.Sum(nil))
}
