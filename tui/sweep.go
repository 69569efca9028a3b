package tui

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// Sweep is how a sweep or a tuning stands.
type Sweep struct {
	// Command is the one that trains it. Phase, if not empty, says what it is doing while it trains.
	Command, Dir, Phase string
	State               protocol.State
	// These count runs. Total is 0 if it is not known.
	Total, Finished, Pruned, Running, Failed int
	// Share is how much of the work is done. Left is 0 if it is not known.
	Share         float64
	Elapsed, Left time.Duration
	// Runs are single runs, and Means each stand for a combination's seeds. Without any means, the runs are shown.
	Runs, Means []*history.Run
	// Table is the results so far, and Failure says why a run has failed, if one has.
	Table, Failure string
	// Curve is the tag that follows what the sweep ranks by, for the largest chart.
	// Caution, if not empty, says why some of the curves cannot be compared.
	Curve, Caution string
}

// SweepOptions say how [WatchSweep] shows a sweep.
type SweepOptions struct {
	Terminal
	// Grouped begins with its means, instead of its runs.
	Grouped  bool
	ReadOnly bool
}

// WatchSweep shows a sweep until the user leaves or ctx ends. It reports whether the user asked to stop the sweep.
func WatchSweep(ctx context.Context, first *Sweep, updates <-chan Update, o SweepOptions) (stop bool, err error) {
	m := newSweepModel(first, updates, o)
	err = m.pacer.meter(o.Terminal).run(ctx, m)
	return m.stopping, err
}

// PrintSweep prints what [WatchSweep] would show first.
func PrintSweep(s *Sweep, o SweepOptions) error { return newSweepModel(s, nil, o).print(o.Terminal) }

func newSweepModel(first *Sweep, updates <-chan Update, o SweepOptions) *model {
	m := newModel(updates, o.ASCII)
	m.grouped = o.Grouped
	m.readOnly = o.ReadOnly
	m.showSweep(first)
	return m
}

func (m *model) showSweep(s *Sweep) {
	m.sweep = s
	m.others = s.Runs
	if m.showsMeans() {
		m.others = s.Means
	}
	m.problems = nil
	for _, problem := range []string{s.Caution, s.Failure} {
		if problem != "" {
			m.problems = append(m.problems, problem)
		}
	}
}

func (m *model) showsMeans() bool { return m.grouped && len(m.sweep.Means) > 0 }

func (m *model) toggleGrouping() {
	m.grouped = !m.grouped
	m.showSweep(m.sweep)
}

func (m *model) drawSweepCounts(line screen.Area) {
	s := m.sweep
	state := stateSpan(s.State)
	if s.State == protocol.Training {
		state = good.Text("● " + cmp.Or(s.Phase, string(s.State)))
	}
	finished := fmt.Sprintf("%d finished", s.Finished)
	if s.Total > 0 {
		finished = fmt.Sprintf("%d of %d finished", s.Finished, s.Total)
	}
	counts := []screen.Span{logo, strong.Text(" " + s.Command + "   "), state, plain.Text("   " + finished)}
	if s.Pruned > 0 {
		counts = append(counts, muted.Text(" · "), plain.Text(fmt.Sprintf("%d pruned", s.Pruned)))
	}
	if s.Running > 0 {
		counts = append(counts, muted.Text(" · "), good.Text(fmt.Sprintf("%d running", s.Running)))
	}
	if s.Failed > 0 {
		counts = append(counts, muted.Text(" · "), bad.Text(fmt.Sprintf("%d failed", s.Failed)))
	}
	x := line.Print(0, 0, counts...)
	drawPath(line, x, s.Dir)
}

func (m *model) drawSweepProgress(line screen.Area) {
	s := m.sweep
	figures := []screen.Span{
		strong.Text(fmt.Sprintf("%4.0f%%", math.Floor(100*s.Share))),
		plain.Text("  " + format.Clock(s.Elapsed)),
	}
	if s.Left > 0 {
		figures = append(figures, muted.Text("  eta "), plain.Text(format.Clock(s.Left)))
	} else if s.State == protocol.Training {
		figures = append(figures, muted.Text("  eta -:--"))
	}
	drawBar(line, s.Share, stateSpan(s.State).Style, figures)
}
