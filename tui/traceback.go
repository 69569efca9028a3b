package tui

import (
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// headline returns a text without its traceback.
func headline(text string) string {
	message, _ := traceback.Split(text)
	return message
}

// tracebackLines wraps a text's traceback, if it has one, to an area. It keeps
// as much as there is room for of the end, which is nearest to the cause.
func tracebackLines(area screen.Area, text string, room int) (wrapped []string) {
	_, lines := traceback.Split(text)
	for _, line := range lines {
		wrapped = append(wrapped, area.Wrapped(line)...)
	}
	room = max(room, 1)
	if len(wrapped) > room {
		wrapped = wrapped[len(wrapped)-room:]
		wrapped[0] = "…"
	}
	return wrapped
}

// drawTraceback draws lines from line y, and returns the line after them.
func drawTraceback(area screen.Area, y int, lines []string) int {
	for i, line := range lines {
		area.Print(0, y+i, muted.Text(line))
	}
	return y + len(lines)
}
