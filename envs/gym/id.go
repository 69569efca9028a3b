package gym

import (
	"os"
	"regexp"
	"strings"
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

// ModuleIsHere reports whether an id names a module in the working directory.
func ModuleIsHere(id string) bool {
	module, _, found := strings.Cut(strings.TrimPrefix(id, Prefix), ":")
	if !found || !Runs(id) {
		return false
	}
	top, _, _ := strings.Cut(module, ".")
	_, fileErr := os.Stat(top + ".py")
	stat, dirErr := os.Stat(top)
	return fileErr == nil || dirErr == nil && stat.IsDir()
}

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

var atari = regexp.MustCompile(`:ALE/|(NoFrameskip|Deterministic)-v[04]$`)

// IsAtari reports whether an id says that it is an Atari game's.
func IsAtari(id string) bool { return Runs(id) && atari.MatchString(id) }
