package tui

import (
	"context"
	"fmt"
	"math"
	"time"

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
	// Caution, if not empty, says why some of the curves cannot be compared.
	Curve, Caution string
}

// WatchSweep shows a sweep until the user asks to stop it, or ctx ends. grouped
// begins with its means, instead of its runs.
func WatchSweep(ctx context.Context, updates <-chan Update, grouped bool, t Terminal) error {
	m := newModel(updates, t.ASCII)
	m.sweep = new(Sweep)
	m.grouped = grouped
	return m.pacer.meter(t).run(ctx, m)
}

func (m *model) showSweep(s *Sweep) {
	m.sweep = s
	m.others = s.Runs
	if m.grouped {
		m.others = s.Means
	}
	m.problems = nil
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

func (m *model) drawSweepCounts(line screen.Area) {
	s := m.sweep
	counts := []screen.Span{
		logo, strong.Text(" sweep   "), plain.Text(fmt.Sprintf("%d of %d finished", s.Finished, s.Total)),
		muted.Text(" · "), good.Text(fmt.Sprintf("%d running", s.Running)),
	}
	if s.Failed > 0 {
		counts = append(counts, muted.Text(" · "), bad.Text(fmt.Sprintf("%d failed", s.Failed)))
	}
	x := line.Print(0, 0, counts...)
	drawPath(line, x, s.Dir)
}

func (m *model) drawSweepProgress(line screen.Area) {
	s := m.sweep
	left := muted.Text("-:--")
	if s.Left > 0 {
		left = plain.Text(format.Clock(s.Left))
	}
	drawBar(line, s.Share, good, []screen.Span{
		strong.Text(fmt.Sprintf("%4.0f%%", math.Floor(100*s.Share))),
		plain.Text("  " + format.Clock(s.Elapsed)),
		muted.Text("  eta "), left,
	})
}
