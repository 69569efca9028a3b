package track

import "math"

const (
	// noiseArea is the most square metres that a fleck of noise covers: 4 pixels of 5 cm.
	noiseArea = 0.0101
	// dashGap is the widest gap, in metres, between the dashes of a broken wall.
	dashGap = 0.1
	// shortestWall is the least span, in metres, of a row of dashes that is a wall.
	shortestWall = 1.0
)

// withoutNoise returns a map's cells with its tiny obstacles made road. Those that
// lie close by a wall or in a long row stay, since they may be what closes it.
func withoutNoise(cells grid[mark], resolution float64) grid[mark] {
	const seen, inWall = road + 1, road + 2
	var flecks []int
	patches := cells.clone()
	for seed := range seeds(patches, wall) {
		area, _ := floodFill(patches, seed, seen, byCorners)
		if float64(area)*resolution*resolution <= noiseArea && seed != 0 { // Cell 0 is the border's.
			flecks = append(flecks, seed)
		}
	}
	if len(flecks) == 0 {
		return cells
	}

	cleared := cells.clone()
	groups := thickened(cells, int(math.Ceil(dashGap/2/resolution)))
	for _, seed := range flecks {
		if groups.cells[seed] == wall {
			_, box := floodFill(groups, seed, seen, byCorners)
			if span(box)*resolution >= shortestWall {
				floodFill(groups, seed, inWall, byCorners)
			}
		}
		if groups.cells[seed] != inWall {
			floodFill(cleared, seed, road, byCorners)
		}
	}
	return cleared
}

// thickened returns a grid with its walls grown by some cells all round.
func thickened(g grid[mark], by int) grid[mark] {
	grown := g.clone()
	for cell, reach := range distanceTransform(g).cells {
		if int(reach) <= by {
			grown.cells[cell] = wall
		}
	}
	return grown
}
