package format

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
	"charm.land/lipgloss/v2/table"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Widths are in a terminal's columns.
const (
	columnGap     = 2
	usualMinWidth = 12
	ellipsis      = "..."
)

// Overflow says how a column gives way when its table is too wide.
type Overflow int

const (
	// Hide leaves the column out. It suits numbers, which mislead when they are cut.
	Hide Overflow = iota
	// Wrap continues a cell on further lines.
	Wrap
	// Elide replaces the middle of a cell with dots. It suits paths.
	Elide
)

// Column describes one column of a [Table].
type Column struct {
	Title      string
	AlignRight bool
	Overflow   Overflow
	// MinWidth is how far Wrap or Elide shortens the column before the next one gives way. 0 means 12.
	MinWidth int
	// Priority orders the columns that give way: the lowest first, and among equals the rightmost.
	Priority int
}

// Table is rows of text in aligned columns. It has a heading if any column has a title.
type Table struct {
	Columns []Column
	rows    [][]string
}

// Add appends a row with a cell for each column. Cells may hold any text.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

// Print writes the table, fitted to the output if that is a terminal.
func (t *Table) Print(out io.Writer) error {
	_, err := io.WriteString(out, t.Render(TerminalWidth(out)))
	return err
}

// TerminalWidth returns the width of an output, or 0 if it is not a terminal.
func TerminalWidth(out io.Writer) int {
	file, ok := out.(*os.File)
	if !ok {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return width
}

// Render returns the table in lines no wider than width, or in full if width is 0.
// A last line names any columns that were left out.
func (t *Table) Render(width int) string {
	rows := t.printableRows()
	if len(rows) == 0 {
		return ""
	}
	widths := t.naturalWidths(rows)
	if width > 0 {
		widths = t.fit(widths, width)
	}
	text := t.layOut(rows, widths)

	var hidden []string
	for i, column := range t.Columns {
		if widths[i] == 0 && column.Title != "" {
			hidden = append(hidden, Printable(column.Title))
		}
	}
	if len(hidden) > 0 {
		text += wrap("(no room for "+strings.Join(hidden, ", ")+")", width) + "\n"
	}
	return text
}

// printableRows returns the heading and the rows, with nothing that could steer a terminal.
func (t *Table) printableRows() [][]string {
	var titles []string
	for _, column := range t.Columns {
		titles = append(titles, column.Title)
	}
	rows := t.rows
	if strings.Join(titles, "") != "" {
		rows = slices.Concat([][]string{titles}, rows)
	}

	printable := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			printable[i] = append(printable[i], Printable(cell))
		}
	}
	return printable
}

func (t *Table) naturalWidths(rows [][]string) []int {
	widths := make([]int, len(t.Columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell), 1)
		}
	}
	return widths
}

// fit returns the columns' widths within a limit. A column that is left out gets 0.
func (t *Table) fit(natural []int, limit int) []int {
	// shown indexes the columns that are still in the table, in the order that they give way.
	var shown []int
	for i := range slices.Backward(t.Columns) {
		shown = append(shown, i)
	}
	slices.SortStableFunc(shown, func(a, b int) int { return t.Columns[a].Priority - t.Columns[b].Priority })

	for len(shown) > 1 {
		widths := make([]int, len(natural))
		excess := columnGap*(len(shown)-1) - limit
		for _, i := range shown {
			widths[i] = natural[i]
			excess += natural[i]
		}

		// Columns are shortened up to the first that cannot be. If that is not enough, it is left out.
		firstWhole := slices.IndexFunc(shown, func(i int) bool { return t.Columns[i].Overflow == Hide })
		shortened := shown
		if firstWhole >= 0 {
			shortened = shown[:firstWhole]
		}
		for _, i := range shortened {
			spare := widths[i] - cmp.Or(t.Columns[i].MinWidth, usualMinWidth)
			cut := max(min(excess, spare), 0)
			widths[i] -= cut
			excess -= cut
		}
		if excess <= 0 {
			return widths
		}
		leftOut := max(firstWhole, 0)
		shown = slices.Delete(shown, leftOut, leftOut+1)
	}

	widths := make([]int, len(natural))
	last := shown[0]
	widths[last] = min(natural[last], limit)
	return widths
}

// layOut aligns the columns whose widths are not 0.
func (t *Table) layOut(rows [][]string, widths []int) string {
	var styles []lipgloss.Style
	for i, column := range t.Columns {
		if widths[i] == 0 {
			continue
		}
		style := lipgloss.NewStyle().PaddingRight(columnGap)
		if column.AlignRight {
			style = style.Align(lipgloss.Right)
		}
		styles = append(styles, style)
	}
	grid := table.New().StyleFunc(func(_, column int) lipgloss.Style { return styles[column] })
	grid.BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderColumn(false)

	for _, row := range rows {
		var cells []string
		for i, cell := range row {
			if widths[i] > 0 {
				cells = append(cells, t.Columns[i].shorten(cell, widths[i]))
			}
		}
		grid.Row(cells...)
	}

	var text strings.Builder
	for line := range strings.SplitSeq(grid.Render(), "\n") {
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

func (c Column) shorten(cell string, width int) string {
	switch {
	case ansi.StringWidth(cell) <= width:
		return cell
	case c.Overflow == Elide && width > len(ellipsis):
		return elide(cell, width)
	}
	return wrap(cell, width)
}

// wrap breaks lines between words where it can.
func wrap(text string, width int) string {
	return ansi.Hardwrap(ansi.Wrap(text, width, ""), width, false)
}

// elide keeps more of the end than of the start, since paths differ most at their ends.
func elide(text string, width int) string {
	room := width - len(ellipsis)
	start := ansi.Truncate(text, room/3, "")
	room -= ansi.StringWidth(start)

	// A cut that falls within a wide character keeps all of it, so it may take one more.
	end := text
	for cut := ansi.StringWidth(text) - room; ansi.StringWidth(end) > room; cut++ {
		end = ansi.TruncateLeft(text, cut, "")
	}
	return start + ellipsis + end
}
