package model

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// Grid is a picture within the vector. It is an array of Planes × Height × Width × Depth
// from Start, so its channels may come first, last or both.
type Grid struct{ Start, Planes, Height, Width, Depth int }

// Size returns the number of its values.
func (g Grid) Size() int { return g.Height * g.Width * g.Channels() }

// Channels returns the number of values in each cell.
func (g Grid) Channels() int { return g.Planes * g.Depth }

// element returns where the vector has one channel of a cell. Cells count in reading order.
func (g Grid) element(cell, channel int) int {
	plane, depth := channel/g.Depth, channel%g.Depth
	return g.Start + (plane*g.Height*g.Width+cell)*g.Depth + depth
}

// channelOf returns the channel of an element of the vector.
func (g Grid) channelOf(input int) int {
	offset := input - g.Start
	plane := offset / (g.Height * g.Width * g.Depth)
	return plane*g.Depth + offset%g.Depth
}

// windows returns the windows of convolutions with these numbers of filters. Each suits the
// size of its input. They leave no cell out, so the first may want more rows and columns
// than the grid has.
func (g Grid) windows(filters []int) []device.Window {
	windows := make([]device.Window, len(filters))
	height, width, channels := g.Height, g.Width, g.Channels()
	for i := range windows {
		side, stride := fitWindow(min(height, width))
		windows[i] = device.Window{Channels: channels, Side: side, Stride: stride}
		height = (height-side+stride-1)/stride + 1
		width = (width-side+stride-1)/stride + 1
		channels = filters[i]
	}
	for i, w := range slices.Backward(windows) {
		height = (height-1)*w.Stride + w.Side
		width = (width-1)*w.Stride + w.Side
		windows[i].Height, windows[i].Width = height, width
	}
	return windows
}

// fitWindow returns the window for an input whose shorter side has some cells.
func fitWindow(cells int) (side, stride int) {
	switch {
	case cells >= 36:
		return 8, 4
	case cells >= 12:
		return 4, 2
	case cells >= 5:
		return 3, 1
	}
	return min(2, cells), 1
}

// Columns returns the elements of the vector that make the input of the grid's first window,
// with channels last. Where that is larger than the grid, the last row and column repeat.
func (g Grid) Columns(first device.Window) []int32 {
	columns := make([]int32, 0, first.ImageSize())
	for y := range first.Height {
		for x := range first.Width {
			cell := min(y, g.Height-1)*g.Width + min(x, g.Width-1)
			for channel := range g.Channels() {
				columns = append(columns, int32(g.element(cell, channel)))
			}
		}
	}
	return columns
}

// PlainInputs returns the number of the vector's elements that are in no grid.
func (s Spec) PlainInputs() int {
	count := s.Inputs
	for _, grid := range s.Grids {
		count -= grid.Size()
	}
	return count
}

// PlainColumns lists the vector's elements that are in no grid.
func (s Spec) PlainColumns() (columns []int32) {
	for input := range s.Inputs {
		if s.gridOf(input) < 0 {
			columns = append(columns, int32(input))
		}
	}
	return columns
}

// gridOf returns the index of the grid that holds an element of the vector, or -1.
func (s Spec) gridOf(input int) int {
	return slices.IndexFunc(s.Grids, func(g Grid) bool { return g.Start <= input && input < g.Start+g.Size() })
}
