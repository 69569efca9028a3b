package screen

import (
	"charm.land/lipgloss/v2"
	uv "github.com/charmbracelet/ultraviolet"
)

// Style is a Lip Gloss style, together with the form that it takes in a cell of the canvas.
// A chart sets thousands of cells, which is too many to render one by one.
type Style struct {
	gloss lipgloss.Style
	cell  uv.Style
}

// NewStyle takes the colours and the text attributes of a Lip Gloss style.
func NewStyle(gloss lipgloss.Style) *Style {
	sample := lipgloss.NewCanvas(1, 1).Compose(lipgloss.NewLayer(gloss.Render("x")))
	return &Style{gloss: gloss, cell: sample.CellAt(0, 0).Style}
}

// Span is some text in one style.
type Span struct {
	Text  string
	Style *Style
}

// Text returns a span in the style.
func (s *Style) Text(text string) Span { return Span{Text: text, Style: s} }

// Color is the styles of one foreground colour.
type Color struct {
	Normal, Bold, Faint *Style
	// Inverse is bold text on a bar of the colour.
	Inverse *Style
}

// The colours are mid-tones of the 256-colour palette, which read on dark and on light
// backgrounds alike. So there is no need to ask the terminal for its background.
var (
	Default = newColor(lipgloss.NewStyle())
	Blue    = paletteColor(33)
	Green   = paletteColor(35)
	Teal    = paletteColor(37)
	Purple  = paletteColor(135)
	Pink    = paletteColor(169)
	Olive   = paletteColor(100)
	Amber   = paletteColor(172)
	Red     = paletteColor(167)
	Grey    = paletteColor(244)
)

func paletteColor(index lipgloss.ANSIColor) Color {
	return newColor(lipgloss.NewStyle().Foreground(index))
}

func newColor(base lipgloss.Style) Color {
	return Color{
		Normal:  NewStyle(base),
		Bold:    NewStyle(base.Bold(true)),
		Faint:   NewStyle(base.Faint(true)),
		Inverse: NewStyle(base.Bold(true).Reverse(true)),
	}
}
