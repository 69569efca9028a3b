package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/tui"
)

// runSweep trains a sweep: under a screen or with none in a detached process, and otherwise in this one.
func (a app) runSweep(s *sweep.Sweep, o *sweepOptions, console *sweep.Console) error {
	job := studyJob{Dir: s.Dir(), Jobs: int(o.Jobs.or(int64(s.Plan.Jobs(runtime.GOMAXPROCS(0)))))}
	if o.MaxTime > 0 {
		job.Deadline = time.Now().Add(time.Duration(o.MaxTime))
	}
	first := s.Progress()
	waiting := first.Count(sweep.Waiting)
	if s.Plan.OneAtATime() && min(job.Jobs, waiting) > 1 {
		job.Jobs = 1
		a.warn(oneAtATimeWarning)
	}
	if o.Detach || o.wantsScreen(a) && waiting > 0 {
		job.Secrets = s.Plan.Secrets()
		s.Close()
		return a.detachStudy(job, &o.studyOptions)
	}

	err := job.trainHere(s, func(training context.Context) error {
		if waiting == 0 {
			<-training.Done()
			return nil
		}
		return printSweep(training, s, console, first, min(job.Jobs, waiting))
	})
	return a.concludeSweep(s.Progress(), console, err)
}

// concludeSweep tells the results of a pass over a sweep, even if that ended with an error.
func (a app) concludeSweep(last *sweep.Progress, console *sweep.Console, passErr error) error {
	printErr := console.Done(last)
	if err := cmp.Or(passErr, printErr); err != nil {
		return err
	}
	for _, warning := range last.Warnings() {
		a.warn(warning)
	}
	if failed := last.Count(sweep.Failed); failed > 0 {
		return fmt.Errorf("%d of %d runs failed; `ppotui sweep %s` tries them again",
			failed, len(last.Runs), format.ShellPath(last.Dir))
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

// sweepStudy is a sweep as a [study].
type sweepStudy struct {
	observer *sweep.Observer
	now      *sweep.Progress

	// These are slow to work out again from one frame to the next. table is the results as they
	// were when tableEnded runs had ended, since only an ending changes them.
	curves     sweep.Curves
	table      string
	tableEnded int
}

func (s *sweepStudy) poll() error {
	now, err := s.observer.Poll()
	if err != nil {
		return err
	}
	if s.now == nil || now.Plan != s.now.Plan {
		*s = sweepStudy{observer: s.observer}
	}
	s.now = now
	return nil
}

func (s *sweepStudy) summary() studySummary {
	p := s.now
	return studySummary{
		env: cmp.Or(p.Plan.SharedEnv(), "several"), state: p.Standing(), bestReturn: p.BestReturn(),
		progress: fmt.Sprintf("%.0f%% of %s", math.Floor(100*p.Share), format.Plural(len(p.Runs), "run")),
		compares: len(p.Plan.Combinations) > 1,
	}
}

func (s *sweepStudy) statusObject() any { return s.now.StatusObject() }

func (s *sweepStudy) conclude(a app) error {
	var problem error
	if s.now.Problem != "" {
		problem = errors.New(s.now.Problem)
	}
	return a.concludeSweep(s.now, &sweep.Console{Printer: a.printer(plainUI)}, problem)
}

func (s *sweepStudy) screen() *tui.Sweep {
	p := s.now
	if ended := p.Ended(); s.table == "" || ended != s.tableEnded {
		s.table = p.Table()
		s.tableEnded = ended
	}
	view := &tui.Sweep{
		Command: "sweep", Dir: p.Dir, State: p.Standing(), Total: len(p.Runs),
		Finished: p.Count(sweep.Finished), Running: p.Count(sweep.Running), Failed: p.Count(sweep.Failed),
		Share: p.Share, Elapsed: p.Elapsed, Left: p.Left, Table: s.table,
		Curve: p.Plan.RankBy.Curve(), Caution: p.Plan.Caution(),
	}
	view.Runs, view.Means = s.curves.Poll(p)
	for i := range p.Runs {
		if r := &p.Runs[i]; r.State == sweep.Failed {
			view.Failure = r.String()
		}
	}
	return view
}
