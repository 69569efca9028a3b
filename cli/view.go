package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
	"github.com/ppotui/ppotui/tui"
)

// view shows a run until the user leaves. started is its trainer, if this
// process has just started it.
func (a app) view(dir string, options tui.Options, started *session.Trainer) error {
	python.Mute()
	ctx, leave := context.WithCancel(context.Background())
	defer leave()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)

	updates := make(chan tui.Update, 16)
	deliver := func(u tui.Update) {
		select {
		case updates <- u:
		case <-ctx.Done():
		}
	}
	client, first, err := session.Attach(dir, session.Options{
		Role:        remote.Role{Watch: true, ReadOnly: options.ReadOnly},
		OnChange:    func(delta history.Delta) { deliver(tui.Update{Delta: delta}) },
		OnLost:      func(err error) { deliver(tui.Update{Lost: err}) },
		TrainerArgs: trainerArgs(),
	})
	if started != nil {
		started.Release() // The connection keeps it from exiting now.
	}
	if err != nil {
		return err
	}
	options.ReadOnly = options.ReadOnly || first.Status.Host != ""
	defer client.Close()
	defer leave() // A delivery that is under way would keep the client from closing.
	go func() {
		select {
		case s := <-signals:
			forwardSignal(s, client, options.ReadOnly)
			leave()
		case <-ctx.Done():
		}
	}()

	last, err := tui.Attach(ctx, first, updates, client, options)
	leave()
	client.Close()
	if err != nil {
		return explainViewError(client.Dir(), err)
	}
	return a.printOutcome(client.Dir(), last, options.ASCII)
}

// forwardSignal does what a signal to a viewer asks of its trainer. SIGINT saves and
// stops it. After SIGTERM it saves and goes on, and a hang-up leaves it alone.
func forwardSignal(s os.Signal, client *session.Client, readOnly bool) {
	const timeout = 5 * time.Second
	switch {
	case readOnly:
	case s == syscall.SIGINT:
		client.SendIfLive(protocol.Command{Op: protocol.Stop}, timeout)
		time.Sleep(time.Second) // The screen leaves by itself on hearing of the stop.
	case s == syscall.SIGTERM:
		client.SendIfLive(protocol.Command{Op: protocol.Checkpoint}, timeout)
	}
}

// explainViewError adds what to type next to the error that a screen ended with.
func explainViewError(dir string, err error) error {
	path := format.ShellPath(dir)
	if !errors.Is(err, remote.ErrLost) {
		return fmt.Errorf("%w; the run is not affected, and `ppotui attach %s` shows it again", err, path)
	}
	log, statErr := os.Stat(filepath.Join(dir, rundir.LogFile))
	if statErr == nil && log.Size() > 0 {
		err = fmt.Errorf("%w (see its %s)", err, rundir.LogFile)
	}
	return fmt.Errorf("%w; `ppotui resume %s` goes on from the last checkpoint", err, path)
}

// printOutcome prints what became of a run whose screen has been left, and what to type next.
func (a app) printOutcome(dir string, last *history.Run, ascii bool) error {
	done := last.Done
	if done == nil && last.Status.State == protocol.Finished {
		session.AwaitExit(context.Background(), dir, time.Second) // It ends once its last viewer has gone.
		done = last.Status.Summary()
	}
	text := describeDetached(dir, last.Status)
	if done != nil {
		summary := *done
		summary.RunDir = dir // The trainer's path is from its own working directory.
		text = logging.Summary(&summary)
	}
	if ascii {
		text = format.ASCII(text)
	}
	fmt.Fprint(a.stdout, text)

	if done != nil && done.Error != "" {
		return errors.New(done.Error)
	}
	if done != nil && done.State == protocol.Stopped {
		session.AwaitExit(context.Background(), dir, 5*time.Second)
	}
	return nil
}

func describeDetached(dir string, s *protocol.Status) string {
	step := format.Count(s.Step)
	if s.Host != "" {
		host := format.Printable(s.Host)
		return fmt.Sprintf("detached; the run is %s on %s, at step %s; steer it from there\n", s.State, host, step)
	}
	return fmt.Sprintf("detached; the run is %s, at step %s\n\n%s", s.State, step, detachedHints(dir))
}

func detachedHints(dir string) string {
	const hints = "  ppotui attach %[1]s\n  ppotui ctl %[1]s stop\n  tensorboard --logdir %[1]s\n"
	return fmt.Sprintf(hints, format.ShellPath(dir))
}
