package track

import (
	"container/heap"
	"fmt"
	"image"
	"math"
	"slices"
)

const (
	// speckArea is the most square metres that a speck keeps the car's centre out of.
	speckArea = 0.25
	// ampleClearance is the clearance in metres below which a way counts as longer than it
	// is, so that the loop does not squeeze between a speck and a wall.
	ampleClearance = 0.5
)

// findLoop returns the cells of a short way round the largest obstacle, midway
// between the walls. It overwrites g.
func (t *Track) findLoop(g grid[mark], start int, width float64) ([]int, error) {
	t.keepPassable(g, start, width)
	island, box := largestIsland(g, t.resolution)
	if box.Empty() {
		return nil, fmt.Errorf("it has no loop: in the free space nearest the world's (0, 0), "+
			"no way as wide as the car (%v m) goes round an obstacle; check origin, resolution and negate", width)
	}
	thin(g, t.reach)

	s := newSkeleton(t, g, island)
	// The first loop must pass a cell that may be out of the way. Each later one
	// starts from the far side of the last.
	eastOfIsland := island + slices.IndexFunc(g.cells[island:], func(m mark) bool { return m != wall })
	loop, length := s.shortestLoop(eastOfIsland)
	for range 4 {
		next, nextLength := s.shortestLoop(loop[len(loop)/2])
		if nextLength > length-0.5 {
			break
		}
		loop, length = next, nextLength
	}
	return loop, nil
}

// keepPassable leaves as road only where the car's centre can get to, from the
// nearest place to start that it fits. That also seals cracks in the walls.
func (t *Track) keepPassable(g grid[mark], start int, width float64) {
	const seen, passable, reached = road + 1, road + 2, road + 3
	for cell, value := range g.cells {
		if value == road && t.clearance(cell) >= width/2 {
			g.cells[cell] = passable
		}
	}
	breadthFirst(g.sides(), []int{start}, func(_, to int) bool {
		switch {
		case g.cells[start] == passable: // The search is over.
		case g.cells[to] == passable:
			start = to
		case g.cells[to] == road:
			g.cells[to] = seen
			return true
		}
		return false
	})
	if g.cells[start] == passable {
		floodFill(g, start, reached, bySides)
	}
	for cell, value := range g.cells {
		g.cells[cell] = wall
		if value == reached {
			g.cells[cell] = road
		}
	}
}

// largestIsland returns a cell and the bounds of the largest obstacle that the
// road encloses. The bounds are empty if there is none but specks.
func largestIsland(g grid[mark], resolution float64) (cell int, box image.Rectangle) {
	const counted = road + 1
	g = g.clone()
	floodFill(g, 0, counted, byCorners)
	largest := 0
	for seed := range seeds(g, wall) {
		area, bounds := floodFill(g, seed, counted, byCorners)
		if area > largest && float64(area)*resolution*resolution > speckArea {
			largest = area
			cell, box = seed, bounds
		}
	}
	return cell, box
}

// skeleton is the thinned road as a graph. A cut runs east from just above the
// island's cell, and a walk goes round the island if it crosses the cut an odd
// number of times. So each cell has two nodes: 2i for even, and 2i+1 for odd.
type skeleton struct {
	track  *Track
	island int
	cells  []int
	// index is 1 more than a cell's place in cells, or 0.
	index grid[int32]
}

func newSkeleton(t *Track, g grid[mark], island int) *skeleton {
	s := &skeleton{track: t, island: island, index: newGrid[int32](g.width, g.height)}
	for cell, value := range g.cells {
		if value != wall {
			s.cells = append(s.cells, cell)
			s.index.cells[cell] = int32(len(s.cells))
		}
	}
	return s
}

// crossings returns 1 if the step between two neighbours crosses the cut, or else 0.
func (s *skeleton) crossings(a, b int) int {
	w := s.index.width
	lowRow, highRow := min(a, b)/w, max(a, b)/w
	isEast := max(a%w, b%w) > s.island%w
	if lowRow == s.island/w && highRow != lowRow && isEast {
		return 1
	}
	return 0
}

// shortestLoop finds the shortest walk from a cell round the island and back, by
// Dijkstra's algorithm. Its length is in cells.
func (s *skeleton) shortestLoop(start int) (loop []int, length float64) {
	source := 2 * int(s.index.cells[start]-1)
	ring := s.index.ring()
	lengths := slices.Repeat([]float64{math.Inf(1)}, 2*len(s.cells))
	previous := make([]int32, 2*len(s.cells))
	lengths[source] = 0
	open := frontier{{source, 0}}
	for open[0].node != source+1 {
		at := heap.Pop(&open).(visit)
		if at.length > lengths[at.node] {
			continue
		}
		cell := s.cells[at.node/2]
		cellCost := max(1, ampleClearance/s.track.clearance(cell))
		for i, step := range ring {
			place := int(s.index.cells[cell+step])
			stride := cellCost
			if place == 0 {
				continue
			}
			if i%2 == 1 {
				if reach := s.track.reach.cells; reach[cell+ring[i-1]] == 0 || reach[cell+ring[(i+1)%8]] == 0 {
					continue // The diagonal would graze a wall.
				}
				stride *= math.Sqrt2
			}
			node := 2*(place-1) + (at.node+s.crossings(cell, cell+step))%2
			if at.length+stride < lengths[node] {
				lengths[node] = at.length + stride
				previous[node] = int32(at.node)
				heap.Push(&open, visit{node, lengths[node]})
			}
		}
	}
	for node := source + 1; node != source; node = int(previous[node]) {
		loop = append(loop, s.cells[node/2])
	}
	return loop, lengths[source+1]
}

type visit struct {
	node   int
	length float64
}

// frontier is a [heap.Interface] with the shortest walk on top.
type frontier []visit

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].length < f[j].length }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(v any)        { *f = append(*f, v.(visit)) }

func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}
