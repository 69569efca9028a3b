package tui

import (
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// Sweep is how a sweep stands.
type Sweep struct {
	Dir                              string
	Total, Finished, Running, Failed int
	// Share is how much of the work is done. Left is 0 if it is not known.
	Share         float64
	Elapsed, Left time.Duration
	// Runs are single runs, and Means each stand for a combination's seeds.
	Runs, Means []*history.Run
	// Table is the results so far, and Failure says why a run has failed, if one has.
	Table, Failure string
	// Curve is the tag that follows what the sweep ranks by, for the largest chart.
	// Caution says across what the curves do not compare, if there is anything.
	Curve, Caution string
}

// WatchSweep shows a sweep until the user asks to stop it, or ctx ends. grouped
// begins with its means, instead of its runs.
func WatchSweep(ctx context.Context, updates <-chan Update, grouped bool, t Terminal) error {
	m := newModel(updates, t.ASCII)
	m.sweep, m.grouped = new(Sweep), grouped
	return m.pacer.meter(t).run(ctx, m)
}

func inSweep(m *model) bool { return m.sweep != nil }

func (m *model) showSweep(s *Sweep) {
	m.sweep, m.others, m.problems = s, s.Runs, nil
	if m.grouped {
		m.others = s.Means
	}
	for _, problem := range []string{s.Caution, s.Failure} {
		if problem != "" {
			m.problems = append(m.problems, problem)
		}
	}
}

func (m *model) toggleGrouping() {
	m.grouped = !m.grouped
	m.showSweep(m.sweep)
}

func (m *model) drawSweepHeader(header screen.Area) {
	s, line := m.sweep, header.Row(0)
	counts := []screen.Span{
		selected.Text(" ppotui "), strong.Text(" sweep   "), plain.Text(fmt.Sprintf("%d of %d finished", s.Finished, s.Total)),
		muted.Text(" · "), good.Text(fmt.Sprintf("%d running", s.Running)),
	}
	if s.Failed > 0 {
		counts = append(counts, muted.Text(" · "), bad.Text(fmt.Sprintf("%d failed", s.Failed)))
	}
	drawPath(line, line.Print(0, 0, counts...), s.Dir)

	left := muted.Text("-:--")
	if s.Left > 0 {
		left = plain.Text(format.Clock(s.Left))
	}
	drawBar(header.Row(1).Pad(1), s.Share, good, []screen.Span{
		strong.Text(fmt.Sprintf("%4.0f%%", math.Floor(100*s.Share))), plain.Text("  " + format.Clock(s.Elapsed)), muted.Text("  eta "), left,
	})
	m.drawTabs(header.Row(2).Pad(1), 0)
}

// standings is the sweep's table, from some line and column on.
type standings struct{ top, left int }

func (s *standings) update(m *model, msg tea.Msg) tea.Cmd {
	const stride, sides = 8, 4 // The sides are the box and its padding.
	switch key := keyOf(msg); key {
	case "up", "down", "k", "j", "pgup", "pgdown", "home", "end":
		s.top = clamp(s.top+direction(key), 0, strings.Count(m.sweep.Table, "\n")-(m.height-headerHeight-footerHeight-2))
	case "left", "right":
		widest := 0
		for line := range strings.SplitSeq(m.sweep.Table, "\n") {
			widest = max(widest, ansi.StringWidth(line))
		}
		s.left = clamp(s.left+stride*direction(key), 0, widest-(m.width-sides))
	case "t", "esc", "q":
		m.dialog = nil
	}
	return nil
}

func (s *standings) draw(m *model, body screen.Area) {
	inside := body.Box(accent, strong.Text("Final evaluations so far")).Pad(1)
	lines := strings.Split(m.sweep.Table, "\n")
	for y, line := range lines[min(s.top, len(lines)):min(s.top+inside.H, len(lines))] {
		inside.Print(-s.left, y, plain.Text(line))
	}
}

func (*standings) hints() []hint { return []hint{{"↑ ↓ ← →", "scroll"}, {"esc", "back"}} }

type stopSweepQuestion struct{}

func (stopSweepQuestion) update(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "y", "Y", "enter", "ctrl+c":
		return tea.Quit
	case "esc", "n", "q":
		m.dialog = nil
	}
	return nil
}

func (q stopSweepQuestion) draw(_ *model, body screen.Area) {
	drawQuestion(body, "Quit", "Stop the sweep? Its runs are saved, and it can be resumed where it was.", q.hints())
}

func (stopSweepQuestion) hints() []hint { return []hint{{"y", "save and stop"}, {"esc", "cancel"}} }
