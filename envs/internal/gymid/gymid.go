// Package gymid recognises Gymnasium's ids, without Python.
package gymid

import (
	"regexp"
	"strings"
)

// Prefix starts the id of an environment that runs in Python.
const Prefix = "gym:"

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

// Known reports whether an id without [Prefix] looks like one of Gymnasium's.
func Known(id string) bool { return known.MatchString(id) }
