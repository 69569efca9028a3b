package screen

import (
	"image"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	"github.com/charmbracelet/x/ansi"
)

// Column is how a column of a table is laid out. The zero value is aligned left, and as wide
// as its widest cell.
type Column struct {
	// Width, unless it is 0, fixes the width. Longer cells lose their middle.
	Width int
	Align lipgloss.Position
	// Gap is the spaces before the next column.
	Gap int
}

// Table draws a line for each row, with a span for each column. A line that is too long ends
// in an ellipsis.
func (a Area) Table(columns []Column, rows [][]Span) {
	rows = rows[:min(len(rows), a.H)]
	t := table.New().Wrap(false).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderColumn(false)
	t.StyleFunc(func(row, column int) lipgloss.Style {
		layout := columns[column]
		style := rows[row][column].Style.gloss.Align(layout.Align).PaddingRight(layout.Gap)
		if layout.Width > 0 {
			style = style.Width(layout.Width + layout.Gap)
		}
		return style
	})
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, span := range row {
			cells[i] = a.clean(span.Text)
			if width := columns[i].Width; width > 0 {
				shortened := a.clean(a.Shorten(span.Text, width))
				cells[i] = ansi.Truncate(shortened, width, "") // The ellipsis alone may be too wide.
			}
		}
		t.Row(cells...)
	}
	for y, line := range strings.Split(t.Render(), "\n") {
		a.Row(y).drawRendered(line)
	}
}

// drawRendered draws a line that Lip Gloss has rendered from clean text.
func (a Area) drawRendered(line string) {
	cutMark := a.clean(ellipsis)
	if onlyPadding := strings.TrimSpace(ansi.Strip(ansi.TruncateLeft(line, a.W, ""))) == ""; onlyPadding {
		cutMark = ""
	}
	bounds := image.Rect(a.x, a.y, a.x+a.W, a.y+a.H)
	lipgloss.NewLayer(ansi.Truncate(line, a.W, cutMark)).Draw(a.screen.canvas, bounds)
}
