package screen

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/internal/format"
)

// Area is a rectangle of a screen, with its own coordinates.
type Area struct {
	screen *Screen
	x, y   int
	W, H   int
}

// ASCII reports whether the screen shows nothing else.
func (a Area) ASCII() bool { return a.screen.ascii }

// Sub returns the part of a rectangle that lies within the area.
func (a Area) Sub(x, y, w, h int) Area {
	left, top := min(max(x, 0), a.W), min(max(y, 0), a.H)
	return Area{a.screen, a.x + left, a.y + top, max(min(x+w, a.W)-left, 0), max(min(y+h, a.H)-top, 0)}
}

// Row returns one line.
func (a Area) Row(y int) Area { return a.Sub(0, y, a.W, 1) }

// Pad returns the area less some columns on each side.
func (a Area) Pad(columns int) Area { return a.Sub(columns, 0, a.W-2*columns, a.H) }

// SplitX returns the first w columns, and the rest.
func (a Area) SplitX(w int) (left, right Area) { return a.Sub(0, 0, w, a.H), a.Sub(w, 0, a.W, a.H) }

// SplitY returns the first h lines, and the rest.
func (a Area) SplitY(h int) (top, bottom Area) { return a.Sub(0, 0, a.W, h), a.Sub(0, h, a.W, a.H) }

// Tile returns one cell of an even grid over the area.
func (a Area) Tile(column, row, columns, rows int) Area {
	x, y := column*a.W/columns, row*a.H/rows
	return a.Sub(x, y, (column+1)*a.W/columns-x, (row+1)*a.H/rows-y)
}

// Center returns a rectangle in the middle.
func (a Area) Center(w, h int) Area {
	w, h = min(w, a.W), min(h, a.H)
	return a.Sub((a.W-w)/2, (a.H-h)/2, w, h)
}

func (a Area) put(x, y int, c cell) {
	if x >= 0 && x < a.W && y >= 0 && y < a.H {
		a.screen.cells[(a.y+y)*a.screen.width+a.x+x] = c
	}
}

// Set draws one narrow character.
func (a Area) Set(x, y int, r rune, style Style) {
	if a.screen.ascii {
		r = asciiFor(r)
	}
	if r == ' ' && !style.Reverse {
		r, style = 0, Style{}
	}
	a.put(x, y, cell{r: r, style: style})
}

// Fill draws a character in every cell.
func (a Area) Fill(r rune, style Style) {
	for y := range a.H {
		for x := range a.W {
			a.Set(x, y, r, style)
		}
	}
}

// Span is some text in one style.
type Span struct {
	Text  string
	Style Style
}

// Text returns a span in the style.
func (s Style) Text(text string) Span { return Span{text, s} }

func (a Area) clean(text string) string {
	if text = format.Printable(text); a.screen.ascii {
		return format.ASCII(strings.ReplaceAll(text, "← →", "< >"))
	}
	return text
}

// runeWidth is 0 for marks and joiners, which are left out: terminals disagree
// on the width of what they form.
func (a Area) runeWidth(r rune) int {
	if r < 0x80 || a.screen.ascii {
		return 1
	}
	return ansi.StringWidth(string(r))
}

// Width returns the columns that spans take.
func (a Area) Width(spans ...Span) (width int) {
	for _, span := range spans {
		for _, r := range a.clean(span.Text) {
			width += a.runeWidth(r)
		}
	}
	return width
}

// Print draws spans on a line, ending in an ellipsis if they do not fit. It
// returns the column after them.
func (a Area) Print(x, y int, spans ...Span) int {
	ellipsis := Span{Text: "…"}
	if x+a.Width(spans...) <= a.W || a.W-x <= a.Width(ellipsis) {
		return a.print(x, y, spans)
	}
	x = a.Sub(0, 0, a.W-a.Width(ellipsis), a.H).print(x, y, spans)
	ellipsis.Style = spans[len(spans)-1].Style
	return a.print(x, y, []Span{ellipsis})
}

func (a Area) print(x, y int, spans []Span) int {
	for _, span := range spans {
		for _, r := range a.clean(span.Text) {
			width := a.runeWidth(r)
			switch {
			case x+width > a.W:
				return x
			case width == 1:
				a.Set(x, y, r, span.Style)
			case width == 2:
				a.put(x, y, cell{r, true, span.Style})
				a.put(x+1, y, cell{r: covered, style: span.Style})
			}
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
	if a.Width(Span{Text: text}) <= width {
		return text
	}
	runes := []rune(text)
	runes = runes[max(len(runes)-width, 0):]
	for len(runes) > 0 && a.Width(Span{Text: "…" + string(runes)}) > width {
		runes = runes[1:]
	}
	return "…" + string(runes)
}

// Shorten cuts the middle out of text that does not fit a width.
func (a Area) Shorten(text string, width int) string {
	if a.Width(Span{Text: text}) <= width {
		return text
	}
	head := ansi.Truncate(a.clean(text), width*2/3, "")
	return head + a.Tail(text, width-a.Width(Span{Text: head}))
}

// Wrapped returns the lines of a paragraph.
func (a Area) Wrapped(span Span) []string {
	return strings.Split(ansi.Wrap(a.clean(span.Text), max(a.W, 1), ""), "\n")
}

// Lines returns how many lines a paragraph takes.
func (a Area) Lines(span Span) int { return len(a.Wrapped(span)) }

// Wrap draws a paragraph from line y, and returns the line after it. What does
// not fit is cut off with an ellipsis.
func (a Area) Wrap(y int, span Span) int {
	lines := a.Wrapped(span)
	for i := 0; i < len(lines) && y < a.H; i, y = i+1, y+1 {
		line := lines[i]
		if y == a.H-1 {
			line = strings.Join(lines[i:], " ")
		}
		a.Print(0, y, span.Style.Text(line))
	}
	return y
}

// Box clears the area, draws a border with a title in it, and returns the inside.
func (a Area) Box(border Style, title ...Span) Area {
	a.Fill(' ', Style{})
	a.Row(0).Fill('─', border)
	a.Row(a.H-1).Fill('─', border)
	a.Sub(0, 0, 1, a.H).Fill('│', border)
	a.Sub(a.W-1, 0, 1, a.H).Fill('│', border)
	a.Set(0, 0, '╭', border)
	a.Set(a.W-1, 0, '╮', border)
	a.Set(0, a.H-1, '╰', border)
	a.Set(a.W-1, a.H-1, '╯', border)
	if top := a.Row(0).Pad(1); len(title) > 0 {
		top.Set(0, 0, ' ', border)
		top.Set(top.Print(1, 0, title...), 0, ' ', border)
	}
	return a.Sub(1, 1, a.W-2, a.H-2)
}
