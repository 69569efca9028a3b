package teams

import (
	"math"

	"gonum.org/v1/gonum/spatial/r2"
)

// travel sets the action that heads for a point in four rooms, by way of the doors.
func (g *game) travel(agent int, to r2.Vec) {
	const beyond = 20 // how far past a door to aim
	at, half := g.Agents[agent].Pose.At, g.floor.half
	switch {
	case at.X*to.X < 0:
		to = r2.Vec{X: math.Copysign(beyond, to.X), Y: math.Copysign(half.Y/2, at.Y)}
	case at.Y*to.Y < 0:
		to = r2.Vec{X: math.Copysign(half.X/2, at.X), Y: math.Copysign(beyond, to.Y)}
	}
	g.walk(agent, to)
}

// solve sets the actions that work at a workshop's present stage. It reads the hidden tree, and
// changes nothing. The lead and the helper may be the same agent.
func (g *game) solve(w *workshop, lead, helper int) {
	use := func(agent, action int, target r2.Vec) {
		g.travel(agent, target)
		g.actions[agent].Continuous[action] = 1
	}
	s, input := w.Tree[w.Done], w.Objects[0]
	switch s.Kind {
	case twoLandmarks:
		use(lead, activate, w.Stations[landmarkA])
		if helper != lead || w.Activated[landmarkA].since(0) != 0 {
			use(helper, activate, w.Stations[landmarkB])
		}
	case doubleActivate:
		use(lead, activate, input.At)
		use(helper, activate, input.At)
	case lemonHunt:
		if input.Appearance == s.Lemon {
			g.travel(helper, input.At)
		} else {
			use(lead, activate, input.At)
		}
	default:
		target := input.At
		if input.Held {
			destinations := map[subtask]r2.Vec{
				crafting: w.Objects[1].At, machining: w.Stations[machine], dropping: w.Stations[dropOff],
			}
			target = destinations[s.Kind]
		}
		use(lead, grasp, target)
	}
}

// playSolver plays an episode until every world is finished or the time is up. A second agent
// helps with forced cooperation if it may, and otherwise stands still.
func (g *game) playSolver(mayHelp bool) {
	c := g.env.(*coopCrafting)
	for !g.over() {
		g.rest()
		busy := false
		for k := range g.worldsInUse() {
			if w := &c.worlds[k]; int(w.Done) < c.stages {
				busy = true
				g.solve(w, k, k+int(indicator(w.Forced && mayHelp)))
			}
		}
		if !busy {
			return
		}
		g.step()
	}
}
