package policy

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs"
)

// actualMemory is the time, in seconds, over which a command's actual value is averaged. It is
// about a stride, within which a walking robot's speed swings widely.
const actualMemory = 0.4

// driver gives a viewer's commands to the environment of its playback.
type driver struct {
	// env is nil if the environment takes no commands.
	env envs.Driven
	// commands are the environment's, with their actual values averaged.
	commands []envs.Command
	isDriven bool
}

func newDriver(env envs.Env) *driver {
	driven, _ := env.(envs.Driven)
	return &driver{env: driven}
}

// drive holds the commands at some values, each within its limit. Without a value for
// each, it leaves them to the task.
func (d *driver) drive(asked []float64) {
	wasDriven := d.isDriven
	d.isDriven = len(asked) > 0 && len(asked) == len(d.commands) && !slices.ContainsFunc(asked, math.IsNaN)
	switch {
	case d.isDriven:
		asked = slices.Clone(asked)
		for i, command := range d.commands {
			asked[i] = min(max(asked[i], -command.Limit), command.Limit)
		}
		d.env.Drive(asked)
	case wasDriven:
		d.env.Drive(nil)
	}
}

// restart reads the commands at the start of an episode.
func (d *driver) restart() {
	if d.env != nil {
		d.commands = slices.Clone(d.env.Commands())
	}
}

// observe reads the commands after a step of some seconds.
func (d *driver) observe(seconds float64) {
	if d.env == nil {
		return
	}
	kept := math.Exp(-seconds / actualMemory)
	for i, command := range d.env.Commands() {
		command.Actual = kept*d.commands[i].Actual + (1-kept)*command.Actual
		d.commands[i] = command
	}
}
