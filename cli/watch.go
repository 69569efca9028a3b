package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
	"github.com/ppotui/ppotui/tui"
)

type watchOptions struct {
	Dirs []string `arg:"positional" placeholder:"LOGDIR"`
	Once bool     `arg:"--once"`
	asciiOption
}

func (watchOptions) help() flagHelp {
	return flagHelp{"once": "Print one frame and exit; COLUMNS and LINES set its size off a terminal"}
}

func (a app) watch(c command, args []string) error {
	var o watchOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	if len(o.Dirs) == 0 {
		o.Dirs = []string{rundir.Root}
	}
	if dir, isStudy := supervisor.Locate(o.Dirs[0]); isStudy && len(o.Dirs) == 1 {
		return a.watchStudy(dir, &o)
	}
	watcher, err := history.NewWatcher(logDirs(o.Dirs))
	if err != nil {
		return err
	}
	if o.Once {
		runs, _, _ := watcher.Poll()
		_, _, problems := watcher.Poll() // A file that is still cut is not just being written.
		for _, problem := range problems {
			a.warn(problem)
		}
		return tui.PrintFrame(runs, o.terminal(a))
	}
	if !a.onTerminal() {
		return errWatchNeedsTerminal
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	updates := make(chan tui.Update)
	go poll(ctx, watcher, updates)
	return tui.Watch(ctx, updates, o.terminal(a))
}

var errWatchNeedsTerminal = usage.Errorf("watch needs a terminal; add --once to print one frame")

// watchStudy shows the means of a sweep or a tuning.
func (a app) watchStudy(dir string, o *watchOptions) error {
	options := tui.SweepOptions{Terminal: o.terminal(a), Grouped: true, ReadOnly: true}
	if !o.Once && !a.onTerminal() {
		return errWatchNeedsTerminal
	}
	s, err := observeStudy(dir)
	if err != nil {
		return err
	}
	if o.Once {
		return tui.PrintSweep(s.screen(), options)
	}
	_, err = showStudy(s, options, false)
	return err
}

func poll(ctx context.Context, watcher *history.Watcher, updates chan<- tui.Update) {
	var known []string
	for {
		runs, changed, problems := watcher.Poll()
		if changed || !slices.Equal(problems, known) {
			known = problems
			select {
			case updates <- tui.Update{Watched: runs, Problems: problems}:
			case <-ctx.Done():
			}
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return
		}
	}
}

// logDirs lets a run under runs/ go by its name alone.
func logDirs(typed []string) []string {
	dirs := slices.Clone(typed)
	for i, dir := range dirs {
		if _, err := os.Stat(dir); err != nil {
			if run, err := session.Locate(dir); err == nil {
				dirs[i] = run
			}
		}
	}
	return dirs
}
