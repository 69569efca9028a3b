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

	"github.com/ppotui/ppotui/internal/tasks/racing/rosmap"
)

// Track does not change once it is built, so any number of cars may share it.
type Track struct {
	// Centreline is a closed, evenly spaced line that runs anticlockwise.
	Centreline []Pose
	// Fingerprint tells apart tracks whose walls differ.
	Fingerprint uint64

	// resolution is a cell's side in metres.
	resolution float64
	// reach is 0 in a wall. Elsewhere it is 1 more than the whole number of
	// cells that can be travelled from anywhere in the cell, in any direction.
	reach grid[uint16]
	// nearby is the index of a centreline point that is close without crossing a wall.
	nearby grid[uint16]
}

// Pose is a position, and the unit vector of a heading.
type Pose struct {
	At, Facing r2.Vec
}

// New builds the track that holds the free pixel nearest the world's (0, 0).
// Its centreline passes no gap narrower than width metres.
func New(m *rosmap.Map, width float64) (*Track, error) {
	start, ok := nearestFree(m)
	if !ok {
		return nil, errors.New("no pixel is free; check negate, mode and free_thresh")
	}
	free, start := freeSpace(m, start)
	t := &Track{Fingerprint: fingerprint(free, m.Resolution), resolution: m.Resolution, reach: reaches(free)}
	loop, err := t.findLoop(free, start, width)
	if err != nil {
		return nil, err
	}
	t.Centreline = t.smooth(loop, width)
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

// clearance returns a lower bound on the metres from a cell's centre to a wall.
func (t *Track) clearance(cell int) float64 {
	return (float64(t.reach.cells[cell]) - 0.5) * t.resolution
}

// nearestFree returns the index of the free pixel nearest the world's (0, 0).
func nearestFree(m *rosmap.Map) (index int, ok bool) {
	zeroX, zeroY := m.WorldZero()
	least := math.Inf(1)
	for y := range m.Height {
		dy := float64(y) + 0.5 - zeroY
		for x, free := range m.Free[y*m.Width:][:m.Width] {
			if dx := float64(x) + 0.5 - zeroX; free && dx*dx+dy*dy < least {
				index, ok, least = y*m.Width+x, true, dx*dx+dy*dy
			}
		}
	}
	return index, ok
}

// freeSpace marks the pixels that are joined to start, in the smallest grid that
// has a border of walls. It returns start's cell in that grid.
func freeSpace(m *rosmap.Map, start int) (grid[mark], int) {
	const unjoined = road + 1
	whole := newGrid[mark](m.Width+2, m.Height+2)
	for y := range m.Height {
		row := whole.row(y + 1)[1:]
		for x, free := range m.Free[y*m.Width:][:m.Width] {
			if free {
				row[x] = unjoined
			}
		}
	}
	x, y := start%m.Width+1, start/m.Width+1
	_, box := fill(whole, y*whole.width+x, road, bySides)

	box = box.Inset(-1)
	free := newGrid[mark](box.Dx(), box.Dy())
	for y := range free.height {
		row := free.row(y)
		for x, value := range whole.row(box.Min.Y + y)[box.Min.X:box.Max.X] {
			if value == road {
				row[x] = road
			}
		}
	}
	return free, (y-box.Min.Y)*free.width + x - box.Min.X
}

func fingerprint(free grid[mark], resolution float64) uint64 {
	hash := sha256.New()
	hash.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(resolution)))
	hash.Write(binary.LittleEndian.AppendUint64(nil, uint64(free.width)))
	hash.Write(free.cells)
	return binary.LittleEndian.Uint64(hash.Sum(nil))
}
