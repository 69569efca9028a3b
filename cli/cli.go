// Package cli is ppotui's command line. A program that registers environments of
// its own with package envs, and then calls [Main], is the whole product.
package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/mpi"
	"github.com/ppotui/ppotui/train/session"
)

// Main runs the command in [os.Args] and exits: with status 0 when it is done,
// 2 after bad input, and 1 after any other failure.
func Main() {
	mpi.Exit(app{os.Stdin, os.Stdout, os.Stderr}.main(os.Args[1:]))
}

// app holds the standard streams, which tests replace.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

type command struct {
	name, synopsis, about string
	group                 group
	run                   func(a app, c command, args []string) error
	// syntax describes what run parses, for the help and the completions.
	syntax syntax
	// more is help that the options do not give.
	more string
	// examples are command lines, less the program's name.
	examples []string
}

// commands lists the subcommands. The first, training, needs no name.
func commands() []command {
	return []command{{
		name: "train", synopsis: "--env ID [settings]", about: "Train a policy",
		group: trainGroup, run: app.train, syntax: syntaxOf[trainOptions]().withSettings(),
		examples: []string{
			"--env Hopper-v5",
			"--env Walker2d-v5 --preset cleanrl --seed 3 --lr 1e-4",
			"--env gym:LunarLander-v3 --total-timesteps 2M --detach",
			"--env gym:jobs.py:Jobs --wrapper 'shaping.py:Bonus(weight=0.1)'",
			"--env pettingzoo:pettingzoo.classic.tictactoe_v3",
			"--config runs/hopper/config.yaml --ui json",
		},
	}, {
		name: "resume", synopsis: "resume RUN|CHECKPOINT [settings]", about: "Go on with a run, or fork it",
		group: trainGroup, run: app.resume, syntax: syntaxOf[resumeOptions]().withChangeableSettings(),
		examples: []string{
			"resume runs/hopper --total-timesteps 5M",
			"resume runs/hopper/checkpoints/best.safetensors --run-dir runs/fork",
		},
	}, {
		name: "sweep", synopsis: "sweep --env ID [settings] | DIR", about: "Rank settings over many seeds",
		group: trainGroup, run: app.sweep, syntax: syntaxOf[sweepOptions]().withSettings(), more: sweepHelp,
		examples: []string{
			"sweep --env Hopper-v5 --seeds 5",
			"sweep --env Hopper-v5 --vary lr=1e-4,3e-4 --vary 'hidden=[64,64],[256]'",
			"sweep --env Hopper-v5 --vary lr=log:1e-5:1e-3 --trials 20",
			"sweep runs/my-sweep --seeds 10 --total-timesteps 3M --detach",
		},
	}, {
		name: "report", synopsis: "report [NAME=]DIR... --out FOLDER", about: "Make a paper's figures and tables",
		group: followGroup, run: app.report, syntax: syntaxOf[reportOptions](), more: reportHelp,
		examples: []string{
			"report runs --out paper",
			"report Ours=runs/sweep CleanRL=../cleanrl/runs --out paper",
			"report logs --metric return --metric env/success_rate --out paper",
		},
	}, {
		name: "tune", synopsis: "tune --env ID [settings] | DIR", about: "Search for better settings in a given time",
		group: trainGroup, run: app.tune, syntax: syntaxOf[tuneOptions]().withSettings(), more: tuneHelp,
		examples: []string{
			"tune --env gym:LunarLander-v3 --budget 10m",
			"tune --env Hopper-v5 --gamma 0.99 --vary lr=log:1e-4:3e-3",
			"tune runs/my-tuning --budget 30m",
		},
	}, {
		name: "eval", synopsis: "eval RUN|CHECKPOINT", about: "Evaluate a policy",
		group: policyGroup, run: app.eval, syntax: syntaxOf[evalOptions](),
		examples: []string{
			"eval runs/hopper --episodes 50 --json",
			"eval runs/hopper --episodes 1 --video hopper.gif",
			"eval runs/hopper --env-arg mass_scale=1.5",
		},
	}, {
		name: "export", synopsis: "export RUN|CHECKPOINT --onnx FILE", about: "Write a policy as an ONNX model",
		group: policyGroup, run: app.export, syntax: syntaxOf[exportOptions](),
		examples: []string{"export runs/hopper --onnx hopper.onnx"},
	}, {
		name: "import", synopsis: "import FILE --env ID", about: "Make a run of a Stable-Baselines3 model",
		group: policyGroup, run: app.importModel, syntax: syntaxOf[importOptions]().withListedSettings(importSettings),
		more: importHelp,
		examples: []string{
			"import ppo_hopper.zip --env Hopper-v5 --run-dir runs/hopper",
			"import model.zip --vec-normalize stats.pkl --env gym:jobs.py:Jobs",
		},
	}, {
		name: "ls", synopsis: "ls [DIR...]", about: "List runs",
		group: followGroup, run: app.ls, syntax: syntaxOf[lsOptions](),
		examples: []string{"ls", "ls runs --json"},
	}, {
		name: "attach", synopsis: "attach [RUN]", about: "Show a run or a sweep; by default the latest",
		group: followGroup, run: app.attach, syntax: syntaxOf[attachOptions](),
		examples: []string{"attach", "attach runs/hopper --read-only --compare runs/fork"},
	}, {
		name: "ctl", synopsis: "ctl RUN ACTION", about: "Steer a run from a script",
		group: followGroup, run: app.ctl, syntax: syntaxOf[ctlOptions]().withArguments(ctlArguments), more: ctlHelp(),
		examples: []string{
			"ctl runs/hopper status",
			"ctl runs/hopper set learning-rate=1e-4 ent-coef=0.01",
			"ctl runs/hopper rollback best",
		},
	}, {
		name: "watch", synopsis: "watch [LOGDIR...]", about: "Chart any TensorBoard logs, live",
		group: followGroup, run: app.watch, syntax: syntaxOf[watchOptions](),
		examples: []string{"watch runs ../cleanrl/runs", "watch runs/hopper --once"},
	}, {
		name: "envs", synopsis: "envs [verify ID]", about: "List the environments, or compare one with Gymnasium",
		group: setUpGroup, run: app.envs, syntax: syntaxOf[envsOptions]().withArguments(envsArguments), more: envsHelp,
		examples: []string{"envs", "envs verify Hopper-v5 --policy runs/hopper"},
	}, {
		name: "doctor", synopsis: "doctor", about: "Check this machine's devices",
		group: setUpGroup, run: app.doctor, syntax: syntaxOf[doctorOptions](),
		examples: []string{"doctor --python .venv/bin/python", "doctor --gpu-report gpu.txt"},
	}, {
		name: "bench", synopsis: "bench", about: "Time an update on each device",
		group: setUpGroup, run: app.bench, syntax: syntaxOf[benchOptions](),
		examples: []string{"bench --sizes 2", "bench --presets"},
	}, {
		name: "completion", synopsis: "completion bash|zsh|fish", about: "Print a shell's completions",
		group: setUpGroup, run: app.completion, syntax: syntaxOf[completionOptions](), more: completionHelp,
		examples: []string{"completion fish > ~/.config/fish/completions/ppotui.fish"},
	}}
}

// errHelped ends a command that has printed its help, or whose picker was left.
var errHelped = errors.New("help was asked for")

func (a app) main(args []string) (status int) {
	err := a.dispatch(args)
	if err == nil || errors.Is(err, errHelped) {
		return 0
	}
	a.fail(err)
	switch {
	case usage.Is(err):
		return 2
	case errors.Is(err, session.ErrInterrupted):
		return session.StatusInterrupted
	}
	return 1
}

func (a app) dispatch(args []string) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = traceback.FromPanic(r)
		}
	}()
	defer gym.CloseIdle()
	if session.IsDetached() {
		ctx, stop := stopOnSignals()
		defer stop()
		return session.ServeDetached(ctx)
	}
	if isDetachedStudy() {
		return serveStudy()
	}
	all := commands()
	if len(args) > 0 {
		switch args[0] {
		case "help":
			args = slices.Concat(args[1:], []string{"--help"})
		case versionFlag:
			return a.printVersion()
		case completeRequest:
			return complete(args[1:]).write(a.stdout)
		}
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
	hint := usage.Hint(args[0], append(names, versionFlag), otherwise)
	return usage.Errorf("unknown command %s; %s", literal.Quote(args[0]), hint)
}

func (a app) onTerminal() bool {
	in, inIsFile := a.stdin.(*os.File)
	out, outIsFile := a.stdout.(*os.File)
	return inIsFile && outIsFile && term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd()))
}
