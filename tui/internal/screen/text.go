package screen

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const ellipsis = "…"

// TextWidth returns the columns that text takes.
func (a Area) TextWidth(text string) (width int) {
	for _, r := range a.clean(text) {
		width += runeWidth(r)
	}
	return width
}

// Width returns the columns that spans take.
func (a Area) Width(spans ...Span) (width int) {
	for _, span := range spans {
		width += a.TextWidth(span.Text)
	}
	return width
}

// Print draws spans on a line, ending in an ellipsis if they do not fit. It
// returns the column after them.
func (a Area) Print(x, y int, spans ...Span) int {
	if x+a.Width(spans...) <= a.W || a.W-x <= a.TextWidth(ellipsis) {
		return a.printClipped(x, y, spans...)
	}
	beforeEllipsis, _ := a.SplitX(a.W - a.TextWidth(ellipsis))
	x = beforeEllipsis.printClipped(x, y, spans...)
	return a.printClipped(x, y, spans[len(spans)-1].Style.Text(ellipsis))
}

func (a Area) printClipped(x, y int, spans ...Span) int {
	for _, span := range spans {
		text := a.clean(span.Text)
		for i, r := range text {
			width := runeWidth(r)
			if x+width > a.W {
				return x
			}
			a.put(x, y, text[i:i+utf8.RuneLen(r)], width, span.Style)
			x += width
		}
	}
	return x
}

// PrintRight draws spans against the right edge, and returns their first column.
func (a Area) PrintRight(y int, spans ...Span) int {
	x := max(a.W-a.Width(spans...), 0)
	a.Print(x, y, spans...)
	return x
}

// PrintCenter draws spans in the middle of a line.
func (a Area) PrintCenter(y int, spans ...Span) {
	a.Print(max((a.W-a.Width(spans...))/2, 0), y, spans...)
}

// Tail returns as much of the end of text as fits a width, after an ellipsis.
func (a Area) Tail(text string, width int) string {
	if a.TextWidth(text) <= width {
		return text
	}
	text = a.clean(text)
	room := width - a.TextWidth(ellipsis)
	start := len(text)
	for start > 0 {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		room -= runeWidth(r)
		if room < 0 {
			break
		}
		start -= size
	}
	return ellipsis + text[start:]
}

// Shorten cuts the middle out of text that does not fit a width.
func (a Area) Shorten(text string, width int) string {
	if a.TextWidth(text) <= width {
		return text
	}
	head := ansi.Truncate(a.clean(text), width*2/3, "")
	return head + a.Tail(text, width-a.TextWidth(head))
}

// Wrapped returns the lines of a paragraph.
func (a Area) Wrapped(text string) []string {
	return strings.Split(ansi.Wrap(a.clean(text), max(a.W, 1), ""), "\n")
}

// Lines returns how many lines a paragraph takes.
func (a Area) Lines(text string) int { return len(a.Wrapped(text)) }

// Wrap draws a paragraph from line y, and returns the line after it. What does
// not fit is cut off with an ellipsis.
func (a Area) Wrap(y int, span Span) int {
	lines := a.Wrapped(span.Text)
	for i, line := range lines {
		if y >= a.H {
			break
		}
		if y == a.H-1 {
			line = strings.Join(lines[i:], " ")
		}
		a.Print(0, y, span.Style.Text(line))
		y++
	}
	return y
}
