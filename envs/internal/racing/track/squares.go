package track

import "math"

// The quadrant that a ray heads into is the sum of those of these that are true of it.
const (
	westwards  = 1
	southwards = 2
	quadrants  = 4
)

func quadrantOf(dx, dy float64) (quadrant int) {
	if dx < 0 {
		quadrant += westwards
	}
	if dy < 0 {
		quadrant += southwards
	}
	return quadrant
}

// padding lets the last square be read as the first byte of four.
const padding = 3

// freeSquares computes [Track.squares].
func freeSquares(free grid[mark]) []uint8 {
	count := len(free.cells)
	squares := make([]uint8, quadrants*count+padding)
	for quadrant := range quadrants {
		sides := squares[quadrant*count:][:count]
		stepX, stepY := 1, free.width
		if quadrant&westwards != 0 {
			stepX = -stepX
		}
		if quadrant&southwards != 0 {
			stepY = -stepY
		}
		// A cell's square follows from those of the three cells beyond it, so they come first.
		for row := range free.height {
			first := againstStep(row, free.height, stepY) * free.width
			for column := range free.width {
				cell := first + againstStep(column, free.width, stepX)
				if free.cells[cell] == road {
					sides[cell] = 1 + min(sides[cell+stepX], sides[cell+stepY], sides[cell+stepX+stepY], math.MaxUint8-1)
				}
			}
		}
	}
	return squares
}

// againstStep returns the i-th of n indices, counted in the direction opposite to step.
func againstStep(i, n, step int) int {
	if step > 0 {
		return n - 1 - i
	}
	return i
}
