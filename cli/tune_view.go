package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/tui"
)

// runTuning trains a tuning: under a screen or with none in a detached process, and otherwise in this one.
func (a app) runTuning(t *tune.Tuning, o *tuneOptions, console *tune.Console) error {
	first := t.Progress()
	done := first.Phase == tune.Done
	job := studyJob{Dir: t.Dir(), Jobs: o.jobs(&first.Plan)}
	if !done && first.Plan.OneAtATime() && o.Jobs.or(2) > 1 {
		a.warn(oneAtATimeWarning)
	}
	if o.Detach || o.wantsScreen(a) && !done {
		job.Secrets = first.Plan.Secrets()
		t.Close()
		return a.detachStudy(job, &o.studyOptions)
	}

	err := job.trainHere(t, func(training context.Context) error {
		if done {
			<-training.Done()
			return nil
		}
		if err := console.Start(first, job.Jobs); err != nil {
			return err
		}
		for {
			ended := sleep(training, time.Second/2)
			if err := console.Update(t.Progress()); err != nil || ended {
				return err
			}
		}
	})
	return a.concludeTuning(t.Progress(), console, err)
}

// concludeTuning tells the results of a pass over a tuning, even if that ended with an error.
func (a app) concludeTuning(last *tune.Progress, console *tune.Console, passErr error) error {
	printErr := console.Done(last)
	for _, warning := range last.Warnings() {
		a.warn(warning)
	}
	if passErr == nil && last.Problem != "" {
		return errors.New(last.Problem)
	}
	return cmp.Or(passErr, printErr)
}

// tuneStudy is a tuning as a [study].
type tuneStudy struct {
	dir    string
	now    *tune.Progress
	curves tune.Curves
	// confirmation is nil until the finalists' sweep is there.
	confirmation *sweepStudy
}

func (s *tuneStudy) poll() (err error) {
	s.now, err = tune.Read(s.dir)
	if err != nil {
		return err
	}
	dir := s.now.ConfirmationDir()
	if !rundir.IsSweep(dir) {
		s.confirmation = nil
		return nil
	}
	if s.confirmation == nil {
		s.confirmation = &sweepStudy{observer: sweep.NewObserver(dir)}
	}
	return s.confirmation.poll()
}

func (s *tuneStudy) summary() studySummary {
	p := s.now
	return studySummary{
		env: p.Plan.Env(), state: p.Standing(), bestReturn: p.BestReturn(), compares: true,
		progress: fmt.Sprintf("%.0f%% of %s", math.Floor(100*p.Share()), format.Clock(p.Plan.Budget)),
	}
}

func (s *tuneStudy) statusObject() any { return s.now.StatusObject() }

func (s *tuneStudy) conclude(a app) error {
	return a.concludeTuning(s.now, &tune.Console{Printer: a.printer(plainUI)}, nil)
}

// screen shows single trials, and once they train the finalists' means.
func (s *tuneStudy) screen() *tui.Sweep {
	p := s.now
	view := &tui.Sweep{
		Command: "tune", Dir: p.Dir, Phase: string(p.Phase), State: p.Standing(),
		Finished: p.Count(sweep.Finished), Pruned: p.Count(tune.Pruned) + p.Count(tune.TimedOut),
		Running: p.Count(sweep.Running), Failed: p.Count(sweep.Failed),
		Share: p.Share(), Elapsed: p.Spent, Table: p.Table(), Failure: p.Failure(),
		Curve: p.Plan.Curve(), Runs: s.curves.Poll(p),
	}
	if p.Live {
		view.Left = p.Plan.Budget - p.Spent
	}
	if s.confirmation != nil {
		view.Means = s.confirmation.screen().Means
	}
	return view
}
