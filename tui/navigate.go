package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/ppotui/ppotui/internal/protocol"
)

// direction returns how far a key moves, and which way.
func direction(key string) int {
	const far, all = 10, 1 << 20
	switch key {
	case "up", "k", "left", "shift+tab":
		return -1
	case "pgup", "shift+left":
		return -far
	case "pgdown", "shift+right":
		return far
	case "home":
		return -all
	case "end":
		return all
	}
	return 1
}

func (m *model) turnToNumber(key string) tea.Cmd { return m.turnTo(page(key[0] - '1')) }

func (m *model) turnToNeighbor(key string) tea.Cmd {
	pages := m.pages()
	return m.turnTo(page((int(m.page) + direction(key) + pages) % pages))
}

func (m *model) scroll(by int) {
	switch m.page {
	case overviewPage, metricsPage:
		m.charts.selected = clamp(m.charts.selected+by, 0, len(m.tags())-1)
	case checkpointsPage:
		m.checkpoints.move(by)
	case journalPage:
		m.journalBack = clamp(m.journalBack-by, 0, m.mostJournalBack())
	case policyPage:
	}
}

// back drops the cursor, or else leaves full screen, or else clears the filter and the selection.
func (m *model) back() {
	switch {
	case m.charts.cursor != noCursor:
		m.charts.cursor = noCursor
	case m.charts.zoomed:
		m.charts.zoomed = false
	default:
		m.filter = ""
		m.charts.selected = noSelection
	}
}

// pages returns how many pages this viewer has.
func (m *model) pages() int {
	if m.run == nil {
		return int(metricsPage) + 1
	}
	return len(pageNames)
}

func (m *model) turnTo(p page) tea.Cmd {
	if p == m.page || int(p) >= m.pages() {
		return nil
	}
	previous := m.page
	m.page = p
	m.putGameAside()
	m.frame = nil
	m.notches = nil
	m.journalBack = 0
	m.charts.selected = noSelection
	m.charts.zoomed = false

	var cmds []tea.Cmd
	if previous == policyPage {
		cmds = append(cmds, m.send(protocol.Command{Op: protocol.StopPlaying}, ""))
	}
	if p == policyPage {
		cmds = append(cmds, m.send(protocol.Command{Op: protocol.Play, Match: m.match.asked}, ""))
	}
	if p == checkpointsPage {
		cmds = append(cmds, m.listCheckpoints)
	}
	return tea.Batch(cmds...)
}
