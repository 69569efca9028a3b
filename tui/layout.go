package tui

import (
	"fmt"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

const (
	leastWidth, leastHeight = 64, 18
	headerHeight            = 3
	footerHeight            = 2
)

// draw returns a whole frame: the header, the page with any dialog over it, and the footer.
func (m *model) draw() string {
	m.screen.Clear()
	area := m.screen.Area()
	if isTooSmall(area) {
		drawTooSmall(area)
		if m.dialog != nil {
			drawHints(area.Row(area.H-1), m.dialog.hints())
		}
		return m.screen.String()
	}

	body := m.drawHeader(area)
	if !m.printed {
		var footer screen.Area
		body, footer = body.SplitY(body.H - footerHeight)
		m.drawFooter(footer.Pad(1))
	}
	m.drawPage(body)
	if m.dialog != nil {
		m.dialog.draw(m, body)
	}
	return m.screen.String()
}

func (m *model) drawPage(body screen.Area) {
	if m.charts.zoomed {
		if tags := m.tags(); len(tags) > 0 {
			m.drawChart(body, tags[clamp(m.charts.selected, 0, len(tags)-1)], false)
			return
		}
	}
	switch m.page {
	case overviewPage:
		m.drawOverview(body)
	case metricsPage:
		m.drawMetrics(body)
	case policyPage:
		m.drawPolicy(body)
	case checkpointsPage:
		m.drawCheckpoints(body)
	case journalPage:
		m.drawJournal(body)
	}
}

// boxedPageHeight returns the lines inside a box that fills the page.
func (m *model) boxedPageHeight() int { return m.height - headerHeight - footerHeight - 2 }

func isTooSmall(area screen.Area) bool { return area.W < leastWidth || area.H < leastHeight }

func drawTooSmall(area screen.Area) {
	const text = "The window is too small: %d×%d. ppotui needs %d×%d, and shows all at 80×24."
	area.Wrap(0, caution.Text(fmt.Sprintf(text, area.W, area.H, leastWidth, leastHeight)))
}
