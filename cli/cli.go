// Package cli is ppotui's command line. A program that registers environments of
// its own with package envs, and then calls [Main], is the whole product.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/gym"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/mpi"
	"github.com/ppotui/ppotui/internal/usage"
)

// Main runs the command in [os.Args] and exits: with status 0 when it is done,
// 2 after bad input, and 1 after any other failure.
func Main() {
	mpi.Exit(app{os.Stdin, os.Stdout, os.Stderr}.main(os.Args[1:]))
}

// app is the command line's view of the world.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

type command struct {
	name, synopsis, about string
	run                   func(a app, c command, args []string) error
	// more is help that the options do not give.
	more string
}

// commands lists the subcommands. The first, training, needs no name.
func commands() []command {
	return []command{
		{"train", "--env ID [settings]", "Train a policy", app.train, ""},
		{"resume", "resume RUN|CHECKPOINT [settings]", "Go on with a run, or fork it", app.resume, ""},
		{"eval", "eval RUN|CHECKPOINT", "Evaluate a policy", app.eval, ""},
		{"export", "export RUN|CHECKPOINT --onnx FILE", "Write a policy as an ONNX model", app.export, ""},
		{"ls", "ls [DIR...]", "List runs", app.ls, ""},
		{"attach", "attach [RUN]", "Show a run; by default the latest", app.attach, ""},
		{"ctl", "ctl RUN ACTION", "Steer a run from a script", app.ctl, ctlActions},
		{"watch", "watch [LOGDIR...]", "Chart any TensorBoard logs, live", app.watch, ""},
		{"envs", "envs [verify ID]", "List the environments, or compare one with Gymnasium", app.envs, envsHelp},
		{"doctor", "doctor", "Check this machine's devices", app.doctor, ""},
		{"bench", "bench", "Time an update on each device", app.bench, ""},
	}
}

// errHelped ends a command that has printed its help, or whose picker was left.
var errHelped = errors.New("help was asked for")

func (a app) main(args []string) (status int) {
	err := a.dispatch(args)
	if err == nil || errors.Is(err, errHelped) {
		return 0
	}
	a.fail(err)
	if usage.Is(err) {
		return 2
	}
	return 1
}

func (a app) dispatch(args []string) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	defer gym.CloseIdle()
	if os.Getenv(trainerVariable) != "" {
		return serveDetached()
	}
	all := commands()
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:len(args):len(args)], "--help")
	}
	if len(args) == 0 || strings.HasPrefix(args[0], "-") {
		return all[0].run(a, all[0], args)
	}
	var names []string
	for _, c := range all {
		if c.name == args[0] {
			return c.run(a, c, args[1:])
		}
		names = append(names, c.name)
	}
	otherwise := "train with --env " + cmp.Or(usage.Nearest(args[0], envs.IDs()), "ID") + ", or see ppotui --help"
	return usage.Errorf("unknown command %s; %s", literal.Quote(args[0]), usage.Hint(args[0], names, otherwise))
}

func (a app) onTerminal() bool {
	in, inIsFile := a.stdin.(*os.File)
	out, outIsFile := a.stdout.(*os.File)
	return inIsFile && outIsFile && term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd()))
}
