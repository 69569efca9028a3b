package tui

import (
	"charm.land/bubbles/v2/textinput"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

func newInput() textinput.Model {
	input := textinput.New()
	input.CharLimit = 40
	input.KeyMap.Paste.SetEnabled(false) // It would read the server's clipboard; the terminal's own paste works.
	input.SetVirtualCursor(false)
	input.Focus()
	return input
}

// inputSpans returns an input's text with its cursor.
func inputSpans(input *textinput.Model) []screen.Span {
	text := []rune(input.Value() + " ")
	at := input.Position()
	return []screen.Span{
		strong.Text(string(text[:at])),
		screen.Default.Inverse.Text(string(text[at])),
		strong.Text(string(text[at+1:])),
	}
}
