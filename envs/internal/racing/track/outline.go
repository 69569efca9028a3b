package track

import "gonum.org/v1/gonum/spatial/r2"

// tolerance, in metres, is enough to straighten a staircase of 5 cm pixels.
const tolerance = 0.075

// Segment is a straight piece of wall.
type Segment struct {
	From, To r2.Vec
}

// Outline returns the walls' edges, to within [tolerance].
func (t *Track) Outline() []Segment {
	// longestRun bounds the work of simplifying, which can be quadratic.
	const longestRun = 512
	var outline []Segment
	var corners []r2.Vec
	// Every edge of the road has a piece with a wall to the south.
	traced := make([]bool, len(t.reach.cells))
	for cell, reach := range t.reach.cells {
		if reach == 0 || t.reach.cells[cell-t.reach.width] > 0 || traced[cell] {
			continue
		}
		corners = t.trace(corners[:0], cell, traced)
		// Two halves at least, so that even a speck is drawn.
		last := len(corners) - 1
		run := min(longestRun, last/2)
		for first := 0; first < last; first += run {
			outline = simplify(outline, corners[first:min(first+run, last)+1])
		}
	}
	return outline
}

// trace follows the road's edge with the wall on its right, from the south side
// of a cell until it is back there. It appends each corner, and the first again.
func (t *Track) trace(corners []r2.Vec, start int, traced []bool) []r2.Vec {
	const east = 0
	sides, width := t.reach.sides(), t.reach.width
	// ends has the corner of a cell at which the walk along it ends, for each heading.
	ends := [4]r2.Vec{{X: 1}, {X: 1, Y: 1}, {Y: 1}, {}}
	cell, heading := start, east
	for cell != start || heading != east || len(corners) == 0 {
		traced[cell] = traced[cell] || heading == east
		corner := r2.Add(r2.Vec{X: float64(cell % width), Y: float64(cell / width)}, ends[heading])
		ahead := cell + sides[heading]
		right := (heading + 3) % 4
		switch {
		case t.reach.cells[ahead] == 0:
			heading = (heading + 1) % 4
		case t.reach.cells[ahead+sides[right]] > 0:
			cell, heading = ahead+sides[right], right
		default:
			cell = ahead
			continue
		}
		corners = append(corners, r2.Scale(t.resolution, corner))
	}
	return append(corners, corners[0])
}

// simplify appends segments that stay within tolerance of a line, by the method
// of Douglas and Peucker (1973).
func simplify(outline []Segment, line []r2.Vec) []Segment {
	chord := Segment{line[0], line[len(line)-1]}
	worst, split := tolerance, 0
	for i, p := range line {
		if distance := chord.Distance(p); distance > worst {
			worst, split = distance, i
		}
	}
	if split == 0 {
		return append(outline, chord)
	}
	outline = simplify(outline, line[:split+1])
	return simplify(outline, line[split:])
}

// Distance returns how far a point is from the segment.
func (s Segment) Distance(p r2.Vec) float64 {
	along, offset := r2.Sub(s.To, s.From), r2.Sub(p, s.From)
	share := min(max(r2.Dot(offset, along)/max(r2.Norm2(along), 1e-12), 0), 1)
	return r2.Norm(r2.Sub(offset, r2.Scale(share, along)))
}
