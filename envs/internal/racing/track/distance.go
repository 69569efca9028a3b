package track

import "math"

// distanceTransform computes [Track.reach]. The gap between two cells' squares is the
// distance between their centres once one has grown by a cell all round. So this
// is the Euclidean distance transform of the grown walls, by the method of
// Meijster, Roerdink and Hesselink (2000): along the columns, then the rows.
func distanceTransform(free grid[mark]) grid[uint16] {
	reach := newGrid[uint16](free.width, free.height)
	for y := 1; y < free.height-1; y++ {
		row, below := reach.row(y), reach.row(y-1)
		for x, value := range free.row(y) {
			if value == road {
				row[x] = below[x] + 1
			}
		}
	}
	for y := free.height - 2; y > 0; y-- {
		row := reach.row(y)
		for x, above := range reach.row(y + 1) {
			row[x] = min(row[x], above+1)
		}
	}

	// A column x is the parabola (u-x)² + rise[x] over u. Their lower envelope is
	// made of the parabolas in owners, each lowest from its place in starts.
	rise := make([]int, free.width)
	owners := make([]int, free.width)
	starts := make([]int, free.width)
	parabola := func(x, u int) int { return (u-x)*(u-x) + rise[x] }
	for y := 1; y < free.height-1; y++ {
		row := reach.row(y)
		top := 0
		for x := 1; x < free.width-1; x++ {
			gap := max(int(min(row[x-1], row[x], row[x+1]))-1, 0)
			rise[x] = gap * gap
			for top > 0 && parabola(owners[top], starts[top]) > parabola(x, starts[top]) {
				top--
			}
			last := owners[top]
			crossing := float64(x*x-last*last+rise[x]-rise[last]) / float64(2*(x-last))
			if start := 1 + int(crossing); start < free.width {
				top++
				owners[top], starts[top] = x, start
			}
		}
		for x := free.width - 2; x > 0; x-- {
			for starts[top] > x {
				top--
			}
			if row[x] > 0 {
				row[x] = 1 + uint16(math.Sqrt(float64(parabola(owners[top], x))))
			}
		}
	}
	return reach
}
