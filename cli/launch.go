package cli

import (
	"cmp"
	"context"
	"encoding/json"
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
	UI ui `arg:"--ui" placeholder:"MODE" help:"auto, tui, plain (lines of text) or json (an object a line); auto is tui on a terminal and plain elsewhere"`
}

// launchOptions are the flags of every command that starts a trainer.
type launchOptions struct {
	uiOption
	Paused  bool     `arg:"--paused" help:"Start paused"`
	Detach  bool     `arg:"--detach" help:"Train in the background with no screen, and print the run's directory"`
	MaxTime duration `arg:"--max-time" placeholder:"TIME" help:"Save and stop after this much wall time, such as 3m or 1h30m; resume goes on from there"`
	screenOptions
}

// apply gives a job the options that are the trainer's, for a command that began at a time.
func (o *launchOptions) apply(j *job, began time.Time) {
	j.Paused = o.Paused
	if o.MaxTime > 0 {
		j.Deadline = began.Add(time.Duration(o.MaxTime))
	}
}

// wantsScreen reports whether the options and the terminal call for the TUI.
func (a app) wantsScreen(o *launchOptions) bool {
	return !o.Detach && (o.UI == tuiUI || cmp.Or(o.UI, autoUI) == autoUI && a.onTerminal() && os.Getenv("TERM") != "dumb")
}

// jobReader reads a command line's job, and how to launch it.
type jobReader func(app, *launchOptions) (job, error)

// start trains the job, with the other ranks if there are any.
func (a app) start(readLine jobReader) error {
	began := time.Now()
	read := func(a app, o *launchOptions) (job, error) {
		j, err := readLine(a, o)
		o.apply(&j, began)
		return j, err
	}
	if launch, launched := mpi.Launched(); launched {
		return a.startRank(launch, read)
	}
	return a.startAlone(read)
}

func (a app) startAlone(read jobReader) error {
	var o launchOptions
	j, err := read(a, &o)
	if err != nil {
		return err
	}
	return a.launch(&o, j)
}

// launch trains a run: under a screen or with none in a detached process, and
// otherwise in this one.
func (a app) launch(o *launchOptions, j job) error {
	screen := a.wantsScreen(o)
	switch {
	case screen && !a.onTerminal():
		return usage.Errorf("--ui tui needs a terminal (with ssh, add -t); use --ui plain or --detach")
	case !screen && len(o.Compare) > 0:
		return usage.Errorf("--compare needs the screen; give it to `ppotui attach` instead")
	case !screen && !o.Detach:
		return a.trainHere(o.UI, j, nil)
	}
	compared, err := o.compared()
	if err != nil {
		return err
	}
	gym.CloseIdle() // The trainer starts processes of its own.
	trainer, err := detach(j)
	if err != nil {
		return err
	}
	if screen {
		return a.view(trainer.runDir, tui.Options{Terminal: o.terminal(a), Compared: compared}, trainer)
	}
	defer trainer.keep.Close()
	brief, err := glance(trainer.runDir)
	if err != nil {
		return err
	}
	if o.UI == jsonUI {
		return json.NewEncoder(a.stdout).Encode(newStatusObject(trainer.runDir, brief))
	}
	fmt.Fprintf(a.stderr, "training in the background, as process %d\n\n%s\n", trainer.pid, detachedHints(trainer.runDir))
	_, err = fmt.Fprintln(a.stdout, format.Printable(trainer.runDir))
	return err
}

func (a app) trainHere(mode ui, j job, group *ranks.Group) error {
	ctx, stop := stopOnSignals()
	defer stop()
	r, err := j.open(group)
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
	done, err := r.Train(ctx, run.Mode{Paused: j.Paused, Deadline: j.Deadline})

	// A slow reader still gets every line, but it holds up neither the run nor a signal.
	r.Close()
	signal.Reset(syscall.SIGINT, syscall.SIGTERM)
	if outputErr := output.Close(math.MaxInt64); err == nil && outputErr != nil {
		return fmt.Errorf("the run has %s at step %s and is saved in %s, but %w", done.State, format.Count(done.Step), done.RunDir, outputErr)
	}
	return err
}

// stopOnSignals returns a context that SIGINT, SIGTERM or SIGHUP cancels. A
// further SIGINT then ends the process at once, as it usually does.
func stopOnSignals() (context.Context, context.CancelFunc) {
	stopping := []os.Signal{syscall.SIGINT, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup has asked otherwise.
		stopping = append(stopping, syscall.SIGHUP)
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, stopping...)
	signal.Ignore(syscall.SIGPIPE) // A write to a closed pipe then fails, and the run is saved.
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		select {
		case <-signals:
			cancel()
		case <-ctx.Done():
		}
		signal.Reset(syscall.SIGINT)
	}()
	return ctx, cancel
}
