package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/train/mpi"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/session"
	"github.com/ppotui/ppotui/tui"
)

// ui is the value of --ui.
type ui string

const (
	autoUI  ui = "auto"
	tuiUI   ui = "tui"
	plainUI ui = "plain"
	jsonUI  ui = "json"
)

func (ui) choices() []string {
	return []string{string(autoUI), string(tuiUI), string(plainUI), string(jsonUI)}
}

func (u *ui) UnmarshalText(text []byte) error { return choose(u, string(text)) }

type uiOption struct {
	UI ui `arg:"--ui" placeholder:"MODE"`
}

func (uiOption) help() flagHelp {
	return flagHelp{
		"ui": "auto, tui, plain (lines of text) or json (an object a line); auto is tui on a terminal and plain elsewhere",
	}
}

// launchOptions are the flags of every command that starts a trainer.
type launchOptions struct {
	uiOption
	Paused  bool     `arg:"--paused"`
	Detach  bool     `arg:"--detach"`
	MaxTime duration `arg:"--max-time" placeholder:"TIME"`
	screenOptions
}

func (launchOptions) help() flagHelp {
	return flagHelp{
		"paused":   "Start paused",
		"detach":   "Train in the background with no screen, and print the run's directory",
		"max-time": "Save and stop after this much wall time, such as 3m or 1h30m; resume goes on from there",
	}
}

// wantsScreen reports whether the options and the terminal call for the TUI.
func (a app) wantsScreen(o *launchOptions) bool {
	if o.Detach {
		return false
	}
	if cmp.Or(o.UI, autoUI) == autoUI {
		return a.onTerminal() && os.Getenv("TERM") != "dumb"
	}
	return o.UI == tuiUI
}

// request is what a command line asks for: a job, and how to launch it.
type request struct {
	job     session.Job
	options launchOptions
}

// requestParser reads a command line. It is called once it is known whether this process may print.
type requestParser func(app) (request, error)

// start trains what a command line asks for, with the other ranks if there are any.
func (a app) start(parseLine requestParser) error {
	began := time.Now()
	parseRequest := func(a app) (request, error) {
		r, err := parseLine(a)
		r.job.Paused = r.options.Paused
		if r.options.MaxTime > 0 {
			r.job.Deadline = began.Add(time.Duration(r.options.MaxTime))
		}
		return r, err
	}
	if launch, launched := mpi.Launched(); launched {
		return a.startRank(launch, parseRequest)
	}
	return a.startAlone(parseRequest)
}

func (a app) startAlone(parseRequest requestParser) error {
	r, err := parseRequest(a)
	if err != nil {
		return err
	}
	return a.launch(r.job, &r.options)
}

// launch trains a run: under a screen or with none in a detached process, and
// otherwise in this one.
func (a app) launch(job session.Job, o *launchOptions) error {
	screen := a.wantsScreen(o)
	switch {
	case screen && !a.onTerminal():
		return usage.Errorf("--ui tui needs a terminal (with ssh, add -t); use --ui plain or --detach")
	case !screen && len(o.Compare) > 0:
		return usage.Errorf("--compare needs the screen; give it to `ppotui attach` instead")
	case !screen && !o.Detach:
		return a.trainHere(o.UI, job, nil)
	}
	compared, err := o.compared()
	if err != nil {
		return err
	}
	trainer, err := a.detach(job)
	if err != nil {
		return err
	}
	if screen {
		return a.view(trainer.RunDir, tui.Options{Terminal: o.terminal(a), Compared: compared}, trainer)
	}
	defer trainer.Release()
	status, err := session.Status(trainer.RunDir)
	if err != nil {
		return err
	}
	if o.UI == jsonUI {
		return a.printJSON(newStatusObject(trainer.RunDir, status))
	}
	fmt.Fprintf(a.stderr, "training in the background, as process %d\n\n%s\n", trainer.PID, detachedHints(trainer.RunDir))
	_, err = fmt.Fprintln(a.stdout, format.Printable(trainer.RunDir))
	return err
}

// detach starts a job's trainer in the background. Ctrl+C ends one that is still starting.
func (a app) detach(job session.Job) (*session.Trainer, error) {
	defer a.tellIfSlow(startingTrainer)()
	gym.CloseIdle() // The trainer starts processes of its own.
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	return session.Detach(ctx, job, trainerArgs())
}

// open prepares a job's run in this process.
func (a app) open(ctx context.Context, job session.Job, group *ranks.Group) (*run.Run, error) {
	defer a.tellIfSlow(startingTrainer)()
	if group != nil { // Ranks must end together, and their launcher sees to that.
		return job.Open(group)
	}
	return job.OpenOrExit(ctx)
}

// trainHere trains a job in this process, and prints its events as lines.
func (a app) trainHere(mode ui, job session.Job, group *ranks.Group) error {
	ctx, stop := stopOnSignals()
	defer stop()
	r, err := a.open(ctx, job, group)
	if err != nil {
		return err
	}
	defer r.Close()
	if err := r.Serve(); err != nil {
		a.warn(err.Error() + "; training goes on, but attach and ctl cannot reach it")
	}

	readerGone := func() {
		if ctx.Err() == nil {
			a.warn("nothing reads standard output any more, so the run is saved and stopped")
		}
		stop()
	}
	var sink logging.Sink = logging.NewPlain(a.stdout, a.stderr, readerGone)
	if mode == jsonUI {
		sink = logging.NewJSON(a.stdout, a.stderr, readerGone)
	}
	output := logging.StartPump(&r.Hub, sink)
	done, err := r.Train(ctx, job.Mode())

	// A slow reader still gets every line, but it holds up neither the run nor a signal.
	r.Close()
	signal.Reset(syscall.SIGINT, syscall.SIGTERM)
	outputErr := output.Close(math.MaxInt64)
	if err == nil && outputErr != nil {
		return fmt.Errorf("the run has %s at step %s and is saved in %s, but %w",
			done.State, format.Count(done.Step), done.RunDir, outputErr)
	}
	return err
}
