package locomotion

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// command is a velocity along the trunk's x and y, and a rate of turn about its z.
type command struct{ forward, sideways, turn float64 }

// stands reports whether the command is too slow to step for.
func (t *task) stands() bool {
	const least = 0.2 // of the limits
	c, limits := t.command, t.commandLimits
	return math.Abs(c.forward) <= least*limits.forward &&
		math.Abs(c.sideways) <= least*limits.sideways &&
		math.Abs(c.turn) <= least*limits.turn
}

// nextCommand draws a command. Each part is often 0, as it is in a driver's hands.
func (t *task) nextCommand() {
	t.untilCommand = t.drawWait(t.commandInterval)
	if t.driven {
		return
	}
	part := func(chance, limit float64) float64 {
		if t.rng.Float64() >= chance {
			return 0
		}
		return t.uniform(limit)
	}
	limits := t.commandLimits
	t.command = command{part(0.7, limits.forward), part(0.5, limits.sideways), part(0.55, limits.turn)}
	if t.stands() {
		t.command = command{}
	}
}

func (t *task) advanceCommand() {
	t.untilCommand -= controlPeriod
	if t.untilCommand <= 0 {
		t.nextCommand()
	}
}

func (t *task) Commands() []envs.Command {
	asked, limits, actual := t.command, t.commandLimits, t.motion.level
	return []envs.Command{
		{Name: "forward", Unit: "m/s", Limit: limits.forward, Asked: asked.forward, Actual: actual.linear.X},
		{Name: "sideways", Unit: "m/s", Limit: limits.sideways, Asked: asked.sideways, Actual: actual.linear.Y},
		{Name: "turn", Unit: "rad/s", Limit: limits.turn, Asked: asked.turn, Actual: actual.angular.Z},
	}
}

func (t *task) Drive(asked []float64) {
	if t.driven && asked == nil {
		t.untilCommand = 0
	}
	t.driven = asked != nil
	if t.driven {
		t.command = command{asked[0], asked[1], asked[2]}
	}
}
