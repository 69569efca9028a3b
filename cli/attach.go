package cli

import (
	"fmt"
	"os"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
	"github.com/ppotui/ppotui/tui"
)

// screenOptions are the flags of every command that shows a run.
type screenOptions struct {
	Compare []string `arg:"--compare,separate" placeholder:"RUN"`
	asciiOption
}

func (screenOptions) help() flagHelp {
	return flagHelp{"compare": "Lay an earlier run's curves under this one's; any TensorBoard directory will do"}
}

type asciiOption struct {
	ASCII bool `arg:"--ascii"`
}

func (asciiOption) help() flagHelp {
	return flagHelp{"ascii": "Draw with ASCII only, as happens anyway when the locale is not UTF-8"}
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
	ReadOnly bool   `arg:"--read-only"`
	screenOptions
}

func (attachOptions) help() flagHelp {
	return flagHelp{"read-only": "Look, with no way to steer or stop the run"}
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
	if rundir.IsStudy(dir) {
		return a.attachStudy(dir, &o)
	}
	compared, err := o.compared()
	if err != nil {
		return err
	}
	if !a.onTerminal() {
		if _, err := session.Status(dir); err != nil {
			return err
		}
		return errAttachNeedsTerminal(dir)
	}
	return a.view(dir, tui.Options{Terminal: o.terminal(a), ReadOnly: o.ReadOnly, Compared: compared}, nil)
}

func (a app) attachStudy(dir string, o *attachOptions) error {
	if len(o.Compare) > 0 {
		return usage.Errorf("--compare is for a single run; name one of the runs in %s", dir)
	}
	if !a.onTerminal() {
		return errAttachNeedsTerminal(dir)
	}
	return a.viewStudy(dir, tui.SweepOptions{Terminal: o.terminal(a), ReadOnly: o.ReadOnly}, false)
}

func errAttachNeedsTerminal(dir string) error {
	return usage.Errorf("attach needs a terminal (with ssh, add -t); from a script, use `ppotui ctl %s status`",
		format.ShellPath(dir))
}

// chooseRun returns the run or the study that was typed. By default it is the latest run, or that run's study.
func chooseRun(typed string) (string, error) {
	if study, found := supervisor.Locate(typed); found {
		return study, nil
	}
	if typed != "" {
		return session.Locate(typed)
	}
	latest, err := session.Latest()
	if err != nil {
		return "", err
	}
	if study, found := supervisor.Owner(latest); found {
		return study, nil
	}
	return latest, nil
}
