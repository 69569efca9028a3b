package format

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Table lines up rows of equally many cells, two spaces apart. It measures a cell
// as a terminal does, where text/tabwriter takes a wide character for one column.
func Table(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		if widths == nil {
			widths = make([]int, len(row))
		}
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	var table strings.Builder
	for _, row := range rows {
		last := len(row) - 1
		for i, cell := range row[:last] {
			table.WriteString(cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)+2))
		}
		table.WriteString(row[last] + "\n")
	}
	return table.String()
}
