// Package screen divides a Lip Gloss canvas into areas to draw in. Drawing is clipped and
// text is cleaned, so no line can overflow and no text can steer the terminal.
package screen

import "charm.land/lipgloss/v2"

// Screen is a whole frame.
type Screen struct {
	canvas *lipgloss.Canvas
	ascii  bool
}

// New returns a blank screen. An ASCII one replaces all other characters.
func New(width, height int, ascii bool) *Screen {
	return &Screen{canvas: lipgloss.NewCanvas(width, height), ascii: ascii}
}

// Clear blanks the screen, so that the next frame need not allocate one.
func (s *Screen) Clear() { s.canvas.Clear() }

// Area returns the whole screen.
func (s *Screen) Area() Area {
	return Area{screen: s, W: s.canvas.Width(), H: s.canvas.Height()}
}

// String returns the lines with their styles, less trailing spaces.
func (s *Screen) String() string { return s.canvas.Render() }
