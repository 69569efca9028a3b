package screen

import (
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/internal/format"
)

// clean returns text as it is safe to draw. Marks and joiners are left out, because terminals
// disagree on the width of what they form.
func (a Area) clean(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	text = format.Printable(text)
	if a.screen.ascii {
		return toASCII(format.ASCII(strings.ReplaceAll(text, "← →", "< >")))
	}
	return strings.Map(func(r rune) rune {
		if runeWidth(r) == 0 {
			return -1
		}
		return r
	}, text)
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	return ansi.StringWidth(string(r))
}

// asciiSymbols holds the stand-ins for the symbols that the screen draws.
var asciiSymbols = map[rune]rune{
	'┤': '+', '─': '-', '━': '=', '╸': '=', '│': '|', '┊': ':',
	'●': '*', '○': 'o', '◆': '*', '▴': '^', '▸': '>', '✓': '+', '✗': 'x', '█': '#',
	'↘': '\\', '↑': '^', '↓': 'v', '←': '<', '▼': 'v', '·': '.',
}

// toASCII replaces each other character with its stand-in, or with a question mark.
func toASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		if standIn, ok := asciiSymbols[r]; ok {
			return standIn
		}
		return '?'
	}, text)
}
