package track

import (
	"image"
	"math"

	"github.com/ppotui/ppotui/envs/internal/racing/rosmap"
)

// frameWidth is the most metres that a frame round an image keeps the car's centre from its corners.
const frameWidth = 1.0

// region is a patch of a map within which the car's centre can move. Sizes are in cells.
type region struct {
	// cell is any one of its cells.
	cell int
	// box bounds it, and island bounds the largest obstacle that it goes round, if any.
	box, island image.Rectangle
	// distance is from the world's (0, 0).
	distance  float64
	holdsZero bool
	// isOpen means that it runs into a corner of the image, and nearCorner that only a frame may be in the way.
	isOpen, nearCorner bool
}

func (r *region) hasLoop() bool { return !r.island.Empty() }

// findRegions returns the regions of a reading of m, for a car that is width metres wide.
func findRegions(cells grid[mark], m *rosmap.Map, width float64) []*region {
	const current, done = road + 1, road + 2
	passable := newGrid[mark](cells.width, cells.height)
	for cell, reach := range distanceTransform(cells).cells {
		if clearance(reach, m.Resolution) >= width/2 {
			passable.cells[cell] = road
		}
	}
	var regions []*region
	for seed := range seeds(passable, road) {
		_, box := floodFill(passable, seed, current, bySides)
		if float64(box.Dx()*box.Dy())*m.Resolution*m.Resolution > speckArea {
			r := &region{cell: seed, box: box}
			r.measure(crop(passable, box.Inset(-1), current), m, width)
			regions = append(regions, r)
		}
		floodFill(passable, seed, done, bySides)
	}
	return regions
}

// measure completes a region from its shape, which is its box with a border of one cell.
func (r *region) measure(shape grid[mark], m *rosmap.Map, width float64) {
	offset := r.box.Min.Sub(image.Pt(1, 1))
	_, island := largestIsland(shape, m.Resolution)
	r.island = island.Add(offset)

	zeroX, zeroY := m.WorldZero()
	leastSquare, cornerGap := math.Inf(1), math.MaxInt
	for y := range shape.height {
		for x, value := range shape.row(y) {
			if value != road {
				continue
			}
			// The map's cells have a border that its pixels lack.
			column, row := x+offset.X-1, y+offset.Y-1
			dx, dy := float64(column)+0.5-zeroX, float64(row)+0.5-zeroY
			leastSquare = min(leastSquare, dx*dx+dy*dy)
			toSide, toEnd := min(column, m.Width-1-column), min(row, m.Height-1-row)
			cornerGap = min(cornerGap, max(toSide, toEnd))
		}
	}
	r.distance = math.Sqrt(leastSquare)
	r.holdsZero = r.distance < 1
	// It is open if one cell nearer the corner, the image's edges alone would stop the car.
	r.isOpen = clearance(uint16(cornerGap), m.Resolution) < width/2
	r.nearCorner = r.isOpen || float64(cornerGap)*m.Resolution <= frameWidth
}

// span returns a box's diagonal.
func span(box image.Rectangle) float64 {
	return math.Hypot(float64(box.Dx()), float64(box.Dy()))
}

// isMuchLarger reports whether one box is of another order of size than the other.
func isMuchLarger(large, small image.Rectangle) bool {
	return span(large) > 4*span(small)
}
