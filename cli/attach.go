package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/tui"
)

// screenOptions are the flags of every command that shows a run.
type screenOptions struct {
	Compare []string `arg:"--compare,separate" placeholder:"RUN" help:"Lay an earlier run's curves under this one's; any TensorBoard directory will do"`
	asciiOption
}

type asciiOption struct {
	ASCII bool `arg:"--ascii" help:"Draw with ASCII only, as happens anyway when the locale is not UTF-8"`
}

func (o asciiOption) terminal(a app) tui.Terminal {
	return tui.Terminal{In: a.stdin, Out: a.stdout, ASCII: o.ASCII || !tui.LocaleIsUTF8(os.Getenv)}
}

// compared reads the runs of --compare.
func (o *screenOptions) compared() ([]*history.Run, error) {
	if len(o.Compare) == 0 {
		return nil, nil
	}
	watcher, err := history.NewWatcher(logDirs(o.Compare))
	if err != nil {
		return nil, fmt.Errorf("--compare: %w", err)
	}
	runs, _, _ := watcher.Poll()
	return runs, nil
}

type attachOptions struct {
	Run      string `arg:"positional" placeholder:"RUN"`
	ReadOnly bool   `arg:"--read-only" help:"Look, with no way to steer or stop the run"`
	screenOptions
}

func (a app) attach(c command, args []string) error {
	var o attachOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	dir, err := chooseRun(o.Run)
	if err != nil {
		return err
	}
	compared, err := o.compared()
	if err != nil {
		return err
	}
	if !a.onTerminal() {
		if _, err := glance(dir); err != nil {
			return err
		}
		return usage.Errorf("attach needs a terminal (with ssh, add -t); from a script, use `ppotui ctl %s status`", format.ShellPath(dir))
	}
	return a.view(dir, tui.Options{Terminal: o.terminal(a), ReadOnly: o.ReadOnly, Compared: compared}, nil)
}

// chooseRun returns the run that was typed. With none it takes the latest that
// is live, or failing that the latest of all, and prefers those under runs/.
func chooseRun(typed string) (string, error) {
	if typed != "" {
		return locateRun(typed)
	}
	runs := rundir.Known()
	if len(runs) == 0 {
		return "", usage.Errorf("there is no run to attach to; start one with ppotui --env ID, or name its directory")
	}
	rank := func(run string) (rank int) {
		if held, _ := rundir.Held(run); held {
			rank += 2
		}
		if filepath.IsLocal(run) {
			rank++
		}
		return rank
	}
	return slices.MaxFunc(runs, func(a, b string) int {
		return cmp.Or(rank(a)-rank(b), rundir.Modified(a).Compare(rundir.Modified(b)))
	}), nil
}

func locateRun(typed string) (string, error) {
	dir, file, err := rundir.Locate(typed)
	if err == nil && file != "" {
		err = usage.Errorf("%s is a file; name a run's directory", typed)
	}
	return dir, err
}

// view shows a run until the user leaves. started is its trainer, if this
// process has just started it.
func (a app) view(dir string, options tui.Options, started *detached) error {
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
	l := &link{
		given: dir, role: remote.Role{Watch: true, ReadOnly: options.ReadOnly},
		receive: func(delta history.Delta) { deliver(tui.Update{Delta: delta}) },
		lost:    func(err error) { deliver(tui.Update{Lost: err}) },
	}
	first, err := l.open()
	if started != nil {
		_ = started.keep.Close() // The connection holds the trainer now.
	}
	if err != nil {
		return err
	}
	options.ReadOnly = options.ReadOnly || first.Status.Host != ""
	defer l.close()
	defer leave() // before the link closes, since a delivery may hold it
	go func() {
		select {
		case s := <-signals:
			if l.heed(s); s == syscall.SIGINT && !options.ReadOnly {
				time.Sleep(time.Second) // The screen leaves by itself on hearing of the stop.
			}
			leave()
		case <-ctx.Done():
		}
	}()

	last, err := tui.Cockpit(ctx, first, updates, l, options)
	leave()
	l.close()
	return a.sayGoodbye(l.dir(), last, err, options.ASCII)
}

// heed does what a signal to a viewer asks of its trainer. SIGINT saves and
// stops it. After SIGTERM it saves and goes on, and a hang-up leaves it alone.
func (l *link) heed(s os.Signal) {
	const patience = 5 * time.Second
	op := protocol.Checkpoint
	if s == syscall.SIGINT {
		op = protocol.Stop
	}
	l.mu.Lock()
	client := l.client
	l.mu.Unlock()
	if client != nil && s != syscall.SIGHUP && !l.role.ReadOnly {
		select {
		case <-client.Send(protocol.Command{Op: op}):
		case <-time.After(patience):
		}
	}
}

// sayGoodbye prints what became of the run, and what to type next.
func (a app) sayGoodbye(dir string, last *history.Run, err error, ascii bool) error {
	path := format.ShellPath(dir)
	if errors.Is(err, remote.ErrLost) {
		if stat, statErr := os.Stat(filepath.Join(dir, rundir.LogFile)); statErr == nil && stat.Size() > 0 {
			err = fmt.Errorf("%w (see its %s)", err, rundir.LogFile)
		}
		return fmt.Errorf("%w; `ppotui resume %s` goes on from the last checkpoint", err, path)
	}
	if err != nil {
		return fmt.Errorf("%w; the run is not affected, and `ppotui attach %s` shows it again", err, path)
	}

	done := last.Done
	if done == nil && last.Status.State == protocol.Finished {
		awaitRelease(dir, time.Second) // It ends once its last viewer has gone.
		done = last.Status.Summary()
	}
	text := fmt.Sprintf("detached; the run is %s, at step %s\n\n%s", last.Status.State, format.Count(last.Status.Step), detachedHints(dir))
	if host := last.Status.Host; host != "" {
		text = fmt.Sprintf("detached; the run is %s on %s, at step %s; steer it from there\n", last.Status.State, format.Printable(host), format.Count(last.Status.Step))
	}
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
		awaitRelease(dir, 5*time.Second)
	}
	return nil
}

func detachedHints(dir string) string {
	return fmt.Sprintf("  ppotui attach %[1]s\n  ppotui ctl %[1]s stop\n  tensorboard --logdir %[1]s\n", format.ShellPath(dir))
}

// awaitRelease waits for a trainer that is ending to let go of its run.
func awaitRelease(dir string, patience time.Duration) {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(10 * time.Millisecond) {
		if held, _ := rundir.Held(dir); !held {
			return
		}
	}
}
