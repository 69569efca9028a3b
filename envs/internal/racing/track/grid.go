package track

import (
	"bytes"
	"image"
	"iter"
	"slices"
)

// grid holds rows from the bottom up. A cell is an index into cells.
type grid[T any] struct {
	width, height int
	cells         []T
}

func newGrid[T any](width, height int) grid[T] {
	return grid[T]{width, height, make([]T, width*height)}
}

func (g grid[T]) row(y int) []T { return g.cells[y*g.width:][:g.width] }

func (g grid[T]) point(cell int) image.Point { return image.Pt(cell%g.width, cell/g.width) }

func (g grid[T]) clone() grid[T] { return grid[T]{g.width, g.height, slices.Clone(g.cells)} }

// sides returns the steps to the cells that share a side, anticlockwise from the east.
func (g grid[T]) sides() [4]int { return [4]int{1, g.width, -1, -g.width} }

// ring returns the steps to all eight neighbours, anticlockwise from the east.
func (g grid[T]) ring() [8]int {
	w := g.width
	return [8]int{1, w + 1, w, w - 1, -1, -w - 1, -w, -w + 1}
}

// mark is what a cell is. The values after road are for each step's own use.
type mark = byte

const (
	wall mark = iota
	road
)

// Road is joined by its sides alone, and walls by their corners too, so a
// diagonal wall of one pixel does not leak.
const (
	bySides   = 0
	byCorners = 1
)

// floodFill gives a new mark to the patch of like cells round seed, a run of a row at
// a time, and returns the patch's area and bounds.
func floodFill(g grid[mark], seed int, to mark, joined int) (area int, box image.Rectangle) {
	from := g.cells[seed]
	stack := []int{seed}
	for len(stack) > 0 {
		cell := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if g.cells[cell] != from {
			continue
		}
		y := cell / g.width
		row := g.row(y)
		left, right := cell%g.width, cell%g.width
		for ; left > 0 && row[left-1] == from; left-- {
			row[left-1] = to
		}
		for ; right < g.width && row[right] == from; right++ {
			row[right] = to
		}
		area += right - left
		box = box.Union(image.Rect(left, y, right, y+1))

		left, right = max(left-joined, 0), min(right+joined, g.width)
		for _, y := range [...]int{y - 1, y + 1} {
			if y < 0 || y == g.height {
				continue
			}
			inRun := false
			for x, value := range g.row(y)[left:right] {
				if value == from && !inRun {
					stack = append(stack, y*g.width+left+x)
				}
				inRun = value == from
			}
		}
	}
	return area, box
}

// seeds yields each cell that still has a mark when it is reached. So a loop
// that fills from each gets one cell of each patch.
func seeds(g grid[mark], of mark) iter.Seq[int] {
	return func(yield func(int) bool) {
		for cell := 0; ; cell++ {
			skip := bytes.IndexByte(g.cells[cell:], of)
			cell += skip
			if skip < 0 || !yield(cell) {
				return
			}
		}
	}
}

// crop returns a part of a grid, with one mark as road and all others as wall.
func crop(g grid[mark], box image.Rectangle, keep mark) grid[mark] {
	part := newGrid[mark](box.Dx(), box.Dy())
	for y := range part.height {
		row := part.row(y)
		for x, value := range g.row(box.Min.Y + y)[box.Min.X:box.Max.X] {
			if value == keep {
				row[x] = road
			}
		}
	}
	return part
}

// breadthFirst walks outwards from some cells, a side at a time. It goes on from each
// cell that enter accepts, which must accept none twice and none on the border.
func breadthFirst(sides [4]int, front []int, enter func(from, to int) bool) {
	var next []int
	for len(front) > 0 {
		for _, from := range front {
			for _, side := range sides {
				if enter(from, from+side) {
					next = append(next, from+side)
				}
			}
		}
		front, next = next, front[:0]
	}
}
