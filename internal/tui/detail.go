package tui

import (
	"strings"

	"github.com/ppotui/ppotui/internal/tui/screen"
)

// A failure may come with lines of detail below its first, such as a Python
// traceback, whose last line names the cause.

// headline returns the one line that stands for a text.
func headline(text string) string {
	first, detail, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if last := strings.TrimSpace(detail[strings.LastIndex(detail, "\n")+1:]); !strings.Contains(first, last) {
		return first + " … " + last
	}
	return first
}

// detailLines wraps a text's detail to an area, and keeps as much of its end as
// there is room for.
func detailLines(area screen.Area, text string, room int) (lines []string) {
	_, detail, _ := strings.Cut(strings.TrimSpace(text), "\n")
	for line := range strings.Lines(detail) {
		lines = append(lines, area.Wrapped(plain.Text(strings.TrimRight(line, "\r\n")))...)
	}
	if room = max(room, 1); len(lines) > room {
		lines = lines[len(lines)-room:]
		lines[0] = "…"
	}
	return lines
}

// drawDetail draws the lines of a text's detail from line y, and returns the line after them.
func drawDetail(area screen.Area, y int, lines []string) int {
	for i, line := range lines {
		area.Print(0, y+i, muted.Text(line))
	}
	return y + len(lines)
}
