package cli

import (
	"cmp"
	"context"
	"fmt"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/tui"
)

// study is a sweep or a tuning as its files show it, whichever process trains it.
type study interface {
	// poll reads how it stands now, which the other methods then describe.
	poll() error
	summary() studySummary
	// statusObject is what `ctl status` prints.
	statusObject() any
	screen() *tui.Sweep
	// conclude prints its results, and returns an error if it has failed.
	conclude(a app) error
}

// studySummary is a study in one line.
type studySummary struct {
	env, progress string
	state         protocol.State
	bestReturn    float64
	// compares says that it has more than one choice of settings.
	compares bool
}

// observeStudy returns the study in a directory, as it stands.
func observeStudy(dir string) (study, error) {
	var s study = &sweepStudy{observer: sweep.NewObserver(dir)}
	if rundir.IsTuning(dir) {
		s = &tuneStudy{dir: dir}
	}
	return s, s.poll()
}

// viewStudy shows a study until the user leaves it or its training ends, and then tells what
// became of it. started says that this process has just started it.
func (a app) viewStudy(dir string, options tui.SweepOptions, started bool) error {
	s, err := observeStudy(dir)
	if err != nil {
		return err
	}
	first := s.summary()
	options.Grouped = first.compares
	stop, err := showStudy(s, options, started || first.state == protocol.Training)
	if err != nil {
		return err
	}
	if stop {
		if err := a.stopStudy(dir); err != nil {
			return err
		}
	}
	if err := s.poll(); err != nil {
		return err
	}

	last := s.summary()
	if last.state == protocol.Training {
		_, err := fmt.Fprintf(a.stdout, "detached; it is training, at %s\n\n%s", last.progress, detachedHints(dir))
		return err
	}
	err = s.conclude(a)
	if last.state == protocol.Crashed {
		return fmt.Errorf("its process crashed or was killed; `ppotui %s %s` goes on from there",
			studyCommand(dir), format.ShellPath(dir))
	}
	return err
}

func (a app) stopStudy(dir string) error {
	ctx, release := signal.NotifyContext(context.Background(), syscall.SIGINT)
	defer release()
	fmt.Fprintln(a.stderr, "saving the runs and stopping")
	return supervisor.Stop(ctx, dir)
}

// showStudy shows the screen until the user leaves it, a signal comes or, with untilEnd, training
// ends. It reports whether the study is to stop. As with a run, SIGINT asks that, and a hang-up does not.
func showStudy(s study, options tui.SweepOptions, untilEnd bool) (stop bool, err error) {
	interrupted, releaseInterrupt := signal.NotifyContext(context.Background(), syscall.SIGINT)
	defer releaseInterrupt()
	ctx, leave := signal.NotifyContext(interrupted, syscall.SIGTERM, syscall.SIGHUP)
	defer leave()
	ctx, closeScreen := context.WithCancel(ctx)
	defer closeScreen()

	first := s.screen()
	updates := make(chan tui.Update)
	var pollErr error
	var polling sync.WaitGroup
	polling.Go(func() {
		defer closeScreen()
		pollErr = followStudy(ctx, s, updates, untilEnd)
	})
	stop, err = tui.WatchSweep(ctx, first, updates, options)
	closeScreen()
	polling.Wait()
	stop = stop || interrupted.Err() != nil && !options.ReadOnly
	return stop, cmp.Or(err, pollErr)
}

// followStudy sends a screen its frames until ctx ends or, with untilEnd, training does.
func followStudy(ctx context.Context, s study, updates chan<- tui.Update, untilEnd bool) error {
	for !sleep(ctx, time.Second/2) {
		if err := s.poll(); err != nil {
			return err
		}
		frame := s.screen()
		if untilEnd && frame.State != protocol.Training {
			break
		}
		select {
		case updates <- tui.Update{Sweep: frame}:
		case <-ctx.Done():
		}
	}
	return nil
}
