// Package screen is a grid of terminal cells to draw on. Drawing is clipped and
// text is cleaned, so no line can overflow and no text can steer the terminal.
package screen

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Color is an index into the 256-colour palette, or Default.
type Color uint8

// These are mid-tones, which read on dark and on light backgrounds alike. So
// there is no need to ask the terminal for its background.
const (
	Default Color = 0
	Blue    Color = 33
	Green   Color = 35
	Teal    Color = 37
	Purple  Color = 135
	Pink    Color = 169
	Olive   Color = 100
	Amber   Color = 172
	Red     Color = 167
	Grey    Color = 244
)

// Style is how a cell looks.
type Style struct {
	Color                Color
	Bold, Faint, Reverse bool
}

func (s Style) sequence() string {
	style := ansi.Style{}.Reset()
	if s.Color != Default {
		style = style.ForegroundColor(ansi.IndexedColor(s.Color))
	}
	if s.Bold {
		style = style.Bold()
	}
	if s.Faint {
		style = style.Faint()
	}
	if s.Reverse {
		style = style.Reverse(true)
	}
	return style.String()
}

// covered is the second cell of a wide character.
const covered = -1

type cell struct {
	r     rune // 0 is a space
	wide  bool
	style Style
}

// Screen is a whole frame.
type Screen struct {
	width, height int
	ascii         bool
	cells         []cell
}

// New returns a blank screen. An ASCII one replaces all other characters.
func New(width, height int, ascii bool) *Screen {
	return &Screen{width, height, ascii, make([]cell, width*height)}
}

// Area returns the whole screen.
func (s *Screen) Area() Area { return Area{s, 0, 0, s.width, s.height} }

// String returns the lines with their styles, less trailing spaces.
func (s *Screen) String() string {
	var b strings.Builder
	b.Grow(3 * len(s.cells))
	sequences := map[Style]string{{}: ansi.ResetStyle}
	for y := range s.height {
		if y > 0 {
			b.WriteByte('\n')
		}
		row := s.cells[y*s.width : (y+1)*s.width]
		for len(row) > 0 && row[len(row)-1] == (cell{}) {
			row = row[:len(row)-1]
		}
		var style Style
		for x := 0; x < len(row); x++ {
			c := row[x]
			if c.style != style {
				if style = c.style; sequences[style] == "" {
					sequences[style] = style.sequence()
				}
				b.WriteString(sequences[style])
			}
			switch {
			case c.wide && x+1 < len(row) && row[x+1].r == covered:
				b.WriteRune(c.r)
				x++
			case c.wide || c.r <= 0: // Half of a wide character is a space.
				b.WriteByte(' ')
			default:
				b.WriteRune(c.r)
			}
		}
		if style != (Style{}) {
			b.WriteString(ansi.ResetStyle)
		}
	}
	return b.String()
}

// asciiFor returns the stand-in for a character.
func asciiFor(r rune) rune {
	const (
		fancy = "╭╮╰╯┤┬┴┼─━╸│┊●○◆▴▸✓✗↘↑↓←█"
		plain = "++++++++-==|:*o*^>+x\\^v<#"
	)
	if r < 0x80 {
		return r
	}
	i := 0
	for _, f := range fancy {
		if f == r {
			return rune(plain[i])
		}
		i++
	}
	return '?'
}
