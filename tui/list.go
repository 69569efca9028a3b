package tui

import "github.com/ppotui/ppotui/tui/internal/screen"

// listIndent is the columns that a list leaves for its pointer.
const listIndent = 2

// drawList draws a table with one row selected, and scrolls it to keep that row in view.
func drawList(area screen.Area, columns []screen.Column, rows [][]screen.Span, selectedRow int) {
	if len(rows) == 0 {
		return
	}
	first := scrollTo(selectedRow, len(rows), area.H)
	_, table := area.SplitX(listIndent)
	table.Table(columns, rows[first:])
	line := area.Row(selectedRow - first)
	line.Set(0, 0, "▸", selected)
	line.Restyle(selected)
}

// scrollTo returns the first of some rows to show, so that one is near the middle.
func scrollTo(row, rows, height int) int { return clamp(row-height/2, 0, rows-height) }

// clamp returns low if the range is empty.
func clamp(x, low, high int) int { return max(min(x, high), low) }
