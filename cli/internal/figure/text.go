package figure

import (
	"cmp"
	"fmt"
	"strings"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// lineSpacing is the distance between baselines, over the text's size.
const lineSpacing = 1.15

// typesetter is a [text.Handler] that draws any character. It writes what a format can hold as
// text, and fills the outlines of the rest.
type typesetter struct {
	text.Plain
	fonts  *Fonts
	format Format
}

func (t *typesetter) restyle(style *text.Style, size vg.Length) {
	style.Font = font.From(sans, size)
	style.Handler = t
}

// drawable spells out, as [U+4E2D], each character that can be neither written nor outlined.
func (t *typesetter) drawable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if t.format.encode(r) == "" && t.fonts.glyph(r) == nil {
			fmt.Fprintf(&b, "[%U]", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func (t *typesetter) width(s string, size vg.Length) (width vg.Length) {
	for _, r := range s {
		if g := t.fonts.glyph(r); g != nil {
			width += g.advance * size
		} else {
			width += size // It is left to the viewer's fonts.
		}
	}
	return width
}

// room returns the width to keep free for a text.
func (t *typesetter) room(s string, size vg.Length) vg.Length {
	return t.width(s, size) * (1 + t.format.slack)
}

// wrap makes a text drawable, and breaks it into lines that fit a width: between words where it can.
func (t *typesetter) wrap(s string, size, width vg.Length) string {
	var lines []string
	line := ""
	for _, r := range t.drawable(s) {
		if line != "" && t.room(line+string(r), size) > width {
			end := cmp.Or(strings.LastIndex(line, " ")+1, strings.LastIndexAny(line, "/_-")+1)
			if end == 0 || r == ' ' {
				end = len(line)
			}
			lines = append(lines, strings.TrimSpace(line[:end]))
			line = line[end:]
		}
		line = strings.TrimLeft(line+string(r), " ")
	}
	return strings.Join(append(lines, line), "\n")
}

// Box implements [text.Handler].
func (t *typesetter) Box(s string, f font.Font) (width, height, depth vg.Length) {
	extents := t.Extents(f)
	return t.room(s, f.Size), extents.Ascent, extents.Descent
}

// Draw implements [text.Handler]. As gonum/plot expects, the bottom of a text is its last baseline.
func (t *typesetter) Draw(canvas vg.Canvas, s string, style text.Style, at vg.Point) {
	canvas.Push()
	defer canvas.Pop()
	canvas.SetColor(style.Color)
	canvas.Translate(at)
	if style.Rotation != 0 {
		canvas.Rotate(style.Rotation)
	}
	size := style.Font.Size
	lines := t.Lines(s)
	bottom := style.Height(s) * vg.Length(style.YAlign)
	for i, line := range lines {
		x := t.width(line, size) * vg.Length(style.XAlign)
		y := bottom + vg.Length(len(lines)-1-i)*lineSpacing*size
		t.drawLine(canvas, line, size, vg.Point{X: x, Y: y})
	}
}

func (t *typesetter) drawLine(canvas vg.Canvas, line string, size vg.Length, pen vg.Point) {
	// Characters that the format can hold wait, to be written together.
	waiting, start := "", pen
	write := func() {
		if waiting != "" {
			canvas.FillString(t.Fonts.Lookup(sans, size), start, waiting)
		}
		waiting = ""
	}
	for _, r := range line {
		encoded := t.format.encode(r)
		if waiting == "" {
			start = pen
		}
		waiting += encoded
		if encoded == "" {
			write()
			fillGlyph(canvas, t.fonts.glyph(r), size, pen)
		}
		pen.X += t.width(string(r), size)
	}
	write()
}

func fillGlyph(canvas vg.Canvas, g *glyph, size vg.Length, at vg.Point) {
	if len(g.outline) == 0 {
		return
	}
	placed := make(vg.Path, len(g.outline))
	for i, part := range g.outline {
		placed[i] = vg.PathComp{Type: part.Type, Pos: at.Add(part.Pos.Scale(size))}
		for _, control := range part.Control {
			placed[i].Control = append(placed[i].Control, at.Add(control.Scale(size)))
		}
	}
	canvas.Fill(placed)
}
