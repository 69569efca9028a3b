package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

const (
	leastWidth, leastHeight = 64, 18
	headerHeight            = 3
	footerHeight            = 2
)

var (
	plain    = screen.Style{}
	strong   = screen.Style{Bold: true}
	muted    = screen.Style{Color: screen.Grey}
	border   = screen.Style{Color: screen.Grey, Faint: true}
	accent   = screen.Style{Color: screen.Blue, Bold: true}
	selected = screen.Style{Color: screen.Blue, Bold: true, Reverse: true}
	good     = screen.Style{Color: screen.Green}
	caution  = screen.Style{Color: screen.Amber}
	bad      = screen.Style{Color: screen.Red, Bold: true}
)

// drawTooSmall reports whether the window is, and then says so.
func drawTooSmall(area screen.Area) bool {
	if area.W >= leastWidth && area.H >= leastHeight {
		return false
	}
	area.Wrap(0, caution.Text(fmt.Sprintf("The window is too small: %d×%d. ppotui needs %d×%d, and shows all at 80×24.", area.W, area.H, leastWidth, leastHeight)))
	return true
}

func (m *model) draw() string {
	s := screen.New(m.width, m.height, m.ascii)
	area := s.Area()
	if drawTooSmall(area) {
		if m.dialog != nil {
			drawHints(area.Row(area.H-1), m.dialog.hints())
		}
		return s.String()
	}

	header, rest := area.SplitY(headerHeight)
	switch {
	case m.sweep != nil:
		m.drawSweepHeader(header)
	case m.run == nil:
		header, rest = area.SplitY(1)
		m.drawTabs(header.Pad(1), header.Print(0, 0, selected.Text(" ppotui "), strong.Text(" watch ")))
	default:
		m.drawIdentity(header.Row(0))
		m.drawProgress(header.Row(1).Pad(1))
		m.drawTabs(header.Row(2).Pad(1), 0)
	}
	body, footer := rest.SplitY(rest.H - footerHeight)
	if m.still {
		body = rest
	}
	m.drawPage(body)
	if m.dialog != nil {
		m.dialog.draw(m, body)
	}
	if !m.still {
		footer.Pad(1).Print(0, 0, m.message()...)
		drawHints(footer.Row(1).Pad(1), m.hints())
	}
	return s.String()
}

func (m *model) drawPage(body screen.Area) {
	switch {
	case m.charts.zoomed && len(m.tags()) > 0:
		m.drawChart(body, m.tags()[clamp(m.charts.selected, 0, len(m.tags())-1)], false)
	case m.page == overviewPage:
		m.drawOverview(body)
	case m.page == metricsPage:
		m.drawMetrics(body)
	case m.page == policyPage:
		m.drawPolicy(body)
	case m.page == checkpointsPage:
		m.drawCheckpoints(body)
	case m.page == journalPage:
		m.drawJournal(body)
	}
}

// message returns the line above the keys.
func (m *model) message() []screen.Span {
	_, editing := m.dialog.(*editor)
	switch {
	case len(m.pending) > 0:
		return []screen.Span{caution.Text(m.pending[len(m.pending)-1].doing)}
	case m.now().Before(m.notice.until) && !editing:
		return []screen.Span{m.notice.Span}
	case len(m.problems) > 0:
		return []screen.Span{caution.Text("! " + strings.Join(m.problems, "; "))}
	case m.run == nil:
		return nil
	case m.run.Status.State == protocol.Crashed:
		return []screen.Span{bad.Text("the trainer crashed or was killed; "), plain.Text("it can go on from step " + format.Count(m.run.Status.Step))}
	case m.run.Status.State == protocol.Finished && m.run.Status.Evaluation != nil:
		e := m.run.Status.Evaluation
		return []screen.Span{
			good.Text("finished: "), plain.Text("the final evaluation's return is "), strong.Text(format.Number(e.Get(protocol.TagEvalReturn))),
			plain.Text(" ± " + format.Number(e.Get(protocol.TagEvalStd))),
		}
	case len(m.run.Journal) > 0:
		e := &m.run.Journal[len(m.run.Journal)-1]
		return []screen.Span{muted.Text(format.Clock(e.Trained) + "  "), noteStyle(e).Text(headline(e.Text))}
	}
	return nil
}

// hints returns the keys that matter most just now. The last two always show.
func (m *model) hints() []hint {
	if m.dialog != nil {
		return m.dialog.hints()
	}
	var steering, viewing []hint
	switch {
	case m.sweep != nil:
		steering = []hint{{"t", "table"}, {"g", "runs or means"}}
	case m.run == nil:
	case m.readOnly:
		steering = []hint{{"d", "detach"}}
	case m.page == checkpointsPage:
		steering = []hint{{"↑ ↓", "select"}, {"e", "evaluate"}, {"r", "roll back"}, {"c", "checkpoint"}}
	case m.complete():
		steering = []hint{{"+", "train longer"}, {"e", "evaluate"}, {"c", "checkpoint"}}
	case m.headingForPause():
		steering = []hint{{"space", "continue"}, {"n", "step"}, {"h", "edit"}, {"c", "checkpoint"}, {"e", "eval"}, {"d", "detach"}}
	default:
		steering = []hint{{"space", "pause"}, {"h", "edit"}, {"c", "checkpoint"}, {"e", "evaluate"}, {"d", "detach"}}
	}
	if onCharts(m) {
		viewing = []hint{{"s", "smooth"}, {"l", "log"}, {"x", "time"}, {"← →", "values"}, {"enter", "zoom"}, {"/", "filter"}}
	} else if m.page == journalPage {
		viewing = []hint{{"↑ ↓", "scroll"}, {"/", "filter"}}
	}
	if m.page == metricsPage { // Its own keys come first.
		slices.Reverse(viewing)
		steering, viewing = viewing, steering
	}
	return append(append(steering, viewing...), hint{"q", "quit"}, hint{"?", "help"})
}

// drawHints leaves out hints from the end until they fit, but never the last two.
func drawHints(line screen.Area, hints []hint) {
	for {
		var spans []screen.Span
		for i, h := range hints {
			if i > 0 {
				spans = append(spans, plain.Text("  "))
			}
			spans = append(spans, accent.Text(h.key), muted.Text(" "+h.does))
		}
		if n := len(hints); n > 2 && line.Width(spans...) > line.W {
			hints = append(hints[:n-3:n-3], hints[n-2:]...)
			continue
		}
		line.Print(0, 0, spans...)
		return
	}
}
