package track

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"
)

const (
	// spacing is the metres between centreline points, unless there would be too many.
	spacing = 0.1
	// smoothings blur the line over about half a metre each way.
	smoothings = 50
	// noIndex is in [Track.nearby] where there is a wall.
	noIndex = math.MaxUint16
)

// smooth turns a loop of cells into the centreline. No point is moved to where a
// car of that width would not fit.
func (t *Track) smooth(loop []int, width float64) []Pose {
	points := make([]r2.Vec, len(loop))
	for i, cell := range loop {
		at := t.reach.point(cell)
		points[i] = r2.Scale(t.resolution, r2.Vec{X: float64(at.X) + 0.5, Y: float64(at.Y) + 0.5})
	}
	area := 0.0
	for i, p := range points {
		area += r2.Cross(p, points[(i+1)%len(points)])
	}
	if area < 0 {
		slices.Reverse(points)
	}

	points = resample(points)
	for range smoothings {
		old := slices.Clone(points)
		for i, p := range old {
			before, after := neighbours(old, i)
			p = r2.Add(r2.Scale(0.5, p), r2.Scale(0.25, r2.Add(before, after)))
			if !t.Touches(Pose{p, r2.Vec{X: 1}}, width, width) {
				points[i] = p
			}
		}
	}
	points = resample(points)

	line := make([]Pose, len(points))
	for i, p := range points {
		before, after := neighbours(points, i)
		line[i] = Pose{p, r2.Unit(r2.Sub(after, before))}
	}
	return line
}

func neighbours(loop []r2.Vec, i int) (before, after r2.Vec) {
	return loop[(i+len(loop)-1)%len(loop)], loop[(i+1)%len(loop)]
}

// resample returns evenly spaced points along a closed line.
func resample(loop []r2.Vec) []r2.Vec {
	edge := func(i int) r2.Vec { return r2.Sub(loop[(i+1)%len(loop)], loop[i]) }
	length := 0.0
	for i := range loop {
		length += r2.Norm(edge(i))
	}
	points := make([]r2.Vec, min(int(math.Ceil(length/spacing)), noIndex))
	i, along := 0, 0.0
	for n := range points {
		for along >= r2.Norm(edge(i)) {
			along -= r2.Norm(edge(i))
			i++
		}
		points[n] = r2.Add(loop[i], r2.Scale(along, r2.Unit(edge(i))))
		along += length / float64(len(points))
	}
	return points
}

// spreadIndices computes [Track.nearby].
func (t *Track) spreadIndices() grid[uint16] {
	nearby := grid[uint16]{t.reach.width, t.reach.height, slices.Repeat([]uint16{noIndex}, len(t.reach.cells))}
	var front []int
	for i, pose := range t.Centreline {
		if cell := t.cellAt(pose.At); t.reach.cells[cell] > 0 {
			nearby.cells[cell] = uint16(i)
			front = append(front, cell)
		}
	}
	breadthFirst(nearby.sides(), front, func(from, to int) bool {
		if nearby.cells[to] != noIndex || t.reach.cells[to] == 0 {
			return false
		}
		nearby.cells[to] = nearby.cells[from]
		return true
	})
	return nearby
}

// Place is where a pose is, by the point of the centreline that it is level with.
type Place struct {
	// Fraction is how far round the lap that point is, from 0 to 1.
	Fraction float64
	Deviation
}

// Deviation is how a pose differs from the centreline's.
type Deviation struct {
	// Offset is the distance in metres.
	Offset float64
	// Misalignment is 1 − cos of the angle between their headings.
	Misalignment float64
}

// Locate returns a pose's place. Inside a wall, ok is false.
func (t *Track) Locate(pose Pose) (place Place, ok bool) {
	i, part, ok := t.levelWith(pose.At)
	if !ok {
		return Place{}, false
	}
	n := len(t.Centreline)
	before, after := t.Centreline[i], t.Centreline[(i+1)%n]
	between := func(a, b r2.Vec) r2.Vec { return r2.Add(a, r2.Scale(part, r2.Sub(b, a))) }
	place.Fraction = (float64(i) + part) / float64(n)
	place.Offset = r2.Norm(r2.Sub(pose.At, between(before.At, after.At)))
	place.Misalignment = 1 - r2.Dot(pose.Facing, between(before.Facing, after.Facing))
	return place, true
}

// levelWith returns the point of the centreline that a position is level with, as an
// index and a part of the way to the next. Inside a wall, ok is false.
func (t *Track) levelWith(p r2.Vec) (index int, part float64, ok bool) {
	i := int(t.nearby.cells[t.cellAt(p)])
	n := len(t.Centreline)
	if i == noIndex {
		return 0, 0, false
	}
	// lead is how far p is ahead of a point of the centreline.
	lead := func(i int) float64 {
		pose := &t.Centreline[i%n]
		return r2.Dot(r2.Sub(p, pose.At), pose.Facing)
	}
	// Each pass moves the same way, until p is between the normals at i and i+1.
	for range n {
		past, short := lead(i), lead(i+1)
		switch {
		case past < 0:
			i = (i + n - 1) % n
		case short >= 0:
			i = (i + 1) % n
		default:
			return i, past / (past - short), true
		}
	}
	return i, 0, true
}
