package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/tui"
)

// runSweep trains a sweep while it is shown, and then tells the results.
func (a app) runSweep(s *sweep.Sweep, o *sweepOptions, console *sweep.Console, screen bool) error {
	ctx, stop := stopOnSignals()
	defer stop()
	if o.MaxTime > 0 {
		defer time.AfterFunc(time.Duration(o.MaxTime), stop).Stop()
	}
	usualJobs := s.Plan.Jobs(runtime.GOMAXPROCS(0))
	jobs := int(o.Jobs.or(int64(usualJobs)))
	first := s.Progress()
	waiting := first.Count(sweep.Waiting)
	if s.Plan.OneAtATime() && min(jobs, waiting) > 1 {
		jobs = 1
		a.warn("one run trains at a time, since one-instance is on; " +
			"if the environment allows several instances, start the sweep with --no-one-instance")
	}

	training, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		s.Train(ctx, jobs)
	}()
	var showErr error
	switch {
	case waiting == 0:
	case screen:
		showErr = showSweep(ctx, training, s, o.terminal(a))
		if training.Err() == nil {
			fmt.Fprintln(a.stderr, "saving the runs; press Ctrl+C to end them at once")
		}
	default:
		showErr = printSweep(training, s, console, first, min(jobs, waiting))
	}
	stop()
	<-training.Done()

	last := s.Progress()
	csvErr := s.WriteCSV(last)
	printErr := console.Done(last) // The results are printed even if they cannot be stored.
	if err := cmp.Or(csvErr, showErr, printErr); err != nil {
		return err
	}
	for _, warning := range last.Warnings() {
		a.warn(warning)
	}
	if failed := last.Count(sweep.Failed); failed > 0 {
		return fmt.Errorf("%d of %d runs failed; `ppotui sweep %s` tries them again",
			failed, len(last.Runs), format.ShellPath(s.Dir()))
	}
	return nil
}

// printSweep prints a sweep's progress until training ends, or the output fails.
func printSweep(training context.Context, s *sweep.Sweep, out *sweep.Console, first *sweep.Progress, jobs int) error {
	if err := out.Start(first, jobs); err != nil {
		return err
	}
	for {
		ended := sleep(training, time.Second/4)
		if err := out.Update(s.Progress()); err != nil || ended {
			return err
		}
	}
}

// sleep waits for a while, or reports that ctx has ended.
func sleep(ctx context.Context, d time.Duration) (ended bool) {
	select {
	case <-time.After(d):
		return false
	case <-ctx.Done():
		return true
	}
}

// showSweep shows the screen until the user leaves it, or either context ends.
func showSweep(ctx, training context.Context, s *sweep.Sweep, terminal tui.Terminal) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	defer context.AfterFunc(training, leave)()
	updates := make(chan tui.Update)
	go func() {
		var viewer sweepViewer
		for ctx.Err() == nil {
			select {
			case updates <- tui.Update{Sweep: viewer.describe(s.Progress())}:
			case <-ctx.Done():
			}
			sleep(ctx, time.Second/2)
		}
	}()
	return tui.WatchSweep(ctx, updates, len(s.Plan.Combinations) > 1, terminal)
}

// sweepViewer keeps what is slow to work out again from one frame of a sweep's screen to the next.
type sweepViewer struct {
	curves sweep.Curves
	// table is the results as they were when tableEnded runs had ended. Only an ending changes them.
	table      string
	tableEnded int
}

func (v *sweepViewer) describe(p *sweep.Progress) *tui.Sweep {
	if ended := p.Ended(); v.table == "" || ended != v.tableEnded {
		v.table = p.Table()
		v.tableEnded = ended
	}
	view := &tui.Sweep{
		Dir: p.Dir, Total: len(p.Runs),
		Finished: p.Count(sweep.Finished), Running: p.Count(sweep.Running), Failed: p.Count(sweep.Failed),
		Share: p.Share, Elapsed: p.Elapsed, Left: p.Left, Table: v.table,
		Curve: p.Plan.RankBy.Curve(), Caution: p.Plan.Caution(),
	}
	view.Runs, view.Means = v.curves.Poll(p)
	for i := range p.Runs {
		if r := &p.Runs[i]; r.State == sweep.Failed {
			view.Failure = r.String()
		}
	}
	return view
}
