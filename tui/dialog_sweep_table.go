package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

// sweepTable shows a sweep's results, scrolled to some line and column.
type sweepTable struct{ top, left int }

func (m *model) openSweepTable() { m.dialog = new(sweepTable) }

func (s *sweepTable) update(m *model, msg tea.Msg) tea.Cmd {
	const columnsPerKey, bordersAndPadding = 8, 4
	key := keyOf(msg)
	switch {
	case slices.Contains(scrollKeys, key):
		hiddenLines := strings.Count(m.sweep.Table, "\n") - m.boxedPageHeight()
		s.top = clamp(s.top+direction(key), 0, hiddenLines)
	case key == "left" || key == "right":
		hiddenColumns := lipgloss.Width(m.sweep.Table) - (m.width - bordersAndPadding)
		s.left = clamp(s.left+columnsPerKey*direction(key), 0, hiddenColumns)
	case key == "t" || key == "esc" || key == "q":
		m.dialog = nil
	}
	return nil
}

func (s *sweepTable) draw(m *model, body screen.Area) {
	inside := body.Clear().Box(accent, strong.Text("Final evaluations so far")).Pad(1)
	lines := strings.Split(m.sweep.Table, "\n")
	lines = lines[min(s.top, len(lines)):]
	for y, line := range lines[:min(inside.H, len(lines))] {
		inside.Print(-s.left, y, plain.Text(line))
	}
}

func (*sweepTable) hints() []hint { return []hint{{"↑ ↓ ← →", "scroll"}, {"esc", "back"}} }
