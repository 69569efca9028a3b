package screen

import (
	"charm.land/lipgloss/v2"
	uv "github.com/charmbracelet/ultraviolet"
)

// Area is a rectangle of a screen, with its own coordinates.
type Area struct {
	screen *Screen
	x, y   int // of its top left corner on the screen
	W, H   int
}

// ASCII reports whether the screen shows only ASCII characters.
func (a Area) ASCII() bool { return a.screen.ascii }

// Sub returns the part of a rectangle that lies within the area.
func (a Area) Sub(x, y, w, h int) Area {
	left := min(max(x, 0), a.W)
	top := min(max(y, 0), a.H)
	right := max(min(x+w, a.W), left)
	bottom := max(min(y+h, a.H), top)
	return Area{screen: a.screen, x: a.x + left, y: a.y + top, W: right - left, H: bottom - top}
}

// Row returns one line.
func (a Area) Row(y int) Area { return a.Sub(0, y, a.W, 1) }

// Column returns one column.
func (a Area) Column(x int) Area { return a.Sub(x, 0, 1, a.H) }

// Pad returns the area less some columns on each side.
func (a Area) Pad(columns int) Area { return a.Sub(columns, 0, a.W-2*columns, a.H) }

// SplitX returns the first w columns, and the rest.
func (a Area) SplitX(w int) (left, right Area) { return a.Sub(0, 0, w, a.H), a.Sub(w, 0, a.W, a.H) }

// SplitY returns the first h lines, and the rest.
func (a Area) SplitY(h int) (top, bottom Area) { return a.Sub(0, 0, a.W, h), a.Sub(0, h, a.W, a.H) }

// Tile returns one cell of an even grid over the area.
func (a Area) Tile(column, row, columns, rows int) Area {
	left, right := column*a.W/columns, (column+1)*a.W/columns
	top, bottom := row*a.H/rows, (row+1)*a.H/rows
	return a.Sub(left, top, right-left, bottom-top)
}

// Center returns a rectangle in the middle.
func (a Area) Center(w, h int) Area {
	w, h = min(w, a.W), min(h, a.H)
	return a.Sub((a.W-w)/2, (a.H-h)/2, w, h)
}

// put draws a clean character of a known width, unless any of it lies outside the area.
func (a Area) put(x, y int, character string, width int, style *Style) {
	if x >= 0 && x+width <= a.W && y >= 0 && y < a.H {
		a.screen.canvas.SetCell(a.x+x, a.y+y, &uv.Cell{Content: character, Width: width, Style: style.cell})
	}
}

// Set draws a symbol that is one column wide.
func (a Area) Set(x, y int, symbol string, style *Style) {
	if a.screen.ascii {
		symbol = toASCII(symbol)
	}
	a.put(x, y, symbol, 1, style)
}

// Fill draws a symbol in every cell.
func (a Area) Fill(symbol string, style *Style) {
	for y := range a.H {
		for x := range a.W {
			a.Set(x, y, symbol, style)
		}
	}
}

// Clear blanks the area, and returns it.
func (a Area) Clear() Area {
	a.Fill(" ", Default.Normal)
	return a
}

// Restyle gives what has been drawn in the area another style.
func (a Area) Restyle(style *Style) {
	for y := range a.H {
		for x := range a.W {
			if cell := a.screen.canvas.CellAt(a.x+x, a.y+y); cell.Width > 0 {
				cell.Style = style.cell
			}
		}
	}
}

// Box draws a border with a title in it, and returns the inside.
func (a Area) Box(style *Style, title ...Span) Area {
	border := lipgloss.RoundedBorder()
	if a.screen.ascii {
		border = lipgloss.ASCIIBorder()
	}
	right, bottom := a.W-1, a.H-1
	a.Row(0).Fill(border.Top, style)
	a.Row(bottom).Fill(border.Bottom, style)
	a.Column(0).Fill(border.Left, style)
	a.Column(right).Fill(border.Right, style)
	a.Set(0, 0, border.TopLeft, style)
	a.Set(right, 0, border.TopRight, style)
	a.Set(0, bottom, border.BottomLeft, style)
	a.Set(right, bottom, border.BottomRight, style)
	if len(title) > 0 {
		top := a.Row(0).Pad(1)
		end := top.Print(1, 0, title...)
		top.Column(0).Clear()
		top.Column(end).Clear()
	}
	return a.Sub(1, 1, a.W-2, a.H-2)
}
