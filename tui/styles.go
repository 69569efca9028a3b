package tui

import "github.com/ppotui/ppotui/tui/internal/screen"

// The styles, by what they mean.
var (
	plain    = screen.Default.Normal
	strong   = screen.Default.Bold
	muted    = screen.Grey.Normal
	border   = screen.Grey.Faint
	accent   = screen.Blue.Bold
	selected = screen.Blue.Inverse
	good     = screen.Green.Normal
	caution  = screen.Amber.Normal
	bad      = screen.Red.Bold
)

// spans returns a span in one style for each text.
func spans(style *screen.Style, texts ...string) []screen.Span {
	all := make([]screen.Span, len(texts))
	for i, text := range texts {
		all[i] = style.Text(text)
	}
	return all
}
