package gym

import (
	"os"
	"regexp"
	"strings"

	"github.com/ppotui/ppotui/envs/task"
)

const (
	// Prefix starts the id of an environment that runs in Python.
	Prefix = "gym:"
	// ModuleDirArg is the one env-arg that is not the environment's. It names a
	// directory in which to look for modules, after the working directory.
	ModuleDirArg = "module_dir"
)

// Runs reports whether an id is that of an environment in Python.
func Runs(id string) bool { return strings.HasPrefix(id, Prefix) }

// known matches the ids of Gymnasium 0.29 to 1.3, and those that have a namespace
// or a module, as Atari's and other packages' do.
var known = regexp.MustCompile(`^(` + strings.Join([]string{
	`CartPole-v[01]`, `(Acrobot|Pendulum|FrozenLake(8x8)?|Blackjack)-v1`, `MountainCar(Continuous)?-v0`,
	`CliffWalking(Slippery)?-v[01]`, `Taxi-v[34]`,
	`(LunarLander(Continuous)?|CarRacing)-v[23]`, `BipedalWalker(Hardcore)?-v3`,
	`(Ant|HalfCheetah|Hopper|Humanoid|Swimmer|Walker2d)-v[2-5]`,
	`(HumanoidStandup|Inverted(Double)?Pendulum|Pusher|Reacher)-v[245]`,
	`\w+NoFrameskip-v[04]`, `[\w.]+[/:][\w/.-]+-v\d+`,
}, "|") + `)$`)

// Knows reports whether an id without [Prefix] looks like one of Gymnasium's.
func Knows(id string) bool { return known.MatchString(id) }

var atariID = regexp.MustCompile(`:ALE/|(NoFrameskip|Deterministic)-v[04]$`)

// traits returns the presets and the path arguments of an id that starts with [Prefix].
func traits(id string) task.Traits {
	t := task.Traits{
		Files:          map[string]task.FileKind{"xml_file": task.MJCF},
		DirArg:         ModuleDirArg,
		UsesWorkingDir: func() bool { return moduleIsInWorkingDir(id) },
	}
	switch {
	case atariID.MatchString(id):
		t.TunedForImages = task.Preset{Base: "atari", Settings: "num-envs=16"}
	case id == Prefix+"LunarLander-v3":
		t.Tuned.Settings = "total-timesteps=1M num-envs=16 num-minibatches=16 gamma=0.999 gae-lambda=0.98"
	}
	return t
}

// moduleIsInWorkingDir reports whether an id of the form gym:MODULE:ID names a
// module or a package in the working directory.
func moduleIsInWorkingDir(id string) bool {
	module, _, found := strings.Cut(strings.TrimPrefix(id, Prefix), ":")
	if !found {
		return false
	}
	top, _, _ := strings.Cut(module, ".")
	if _, err := os.Stat(top + ".py"); err == nil {
		return true
	}
	stat, err := os.Stat(top)
	return err == nil && stat.IsDir()
}
