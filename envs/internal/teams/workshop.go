package teams

import (
	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

const (
	objectRadius, stationRadius = 10.0, 15.0
	// armLength is the widest gap across which an agent can grasp or activate a thing.
	armLength = 6.0

	// These are the most steps between two activations that count together.
	landmarksWindow, forcedLandmarksWindow = 300, 2
	doubleWindow                           = 10
)

// The stations, all of which stand in every workshop.
const (
	landmarkA = iota
	landmarkB
	machine
	dropOff
	stationCount
)

var stationLooks = [stationCount]prop{
	landmarkA: {shape: disc, ink: blue}, landmarkB: {shape: disc, ink: blue},
	machine: {shape: square, ink: magenta}, dropOff: {shape: triangle, ink: cyan},
}

// workshop is one world of CoopCrafting. Its agents are counted from 0, whichever of the team they are.
type workshop struct {
	Tree [maxStages]stage
	// Done is how many stages are complete.
	Done     uint8
	Forced   bool
	Stations [stationCount]r2.Vec
	Objects  [2]object
	// Activated holds the step at which each agent last activated each of this stage's
	// targets, or 0. They are the two landmarks, or else the first is the stage's input.
	Activated [2]activations
}

type object struct {
	Look look
	At   r2.Vec
	// Carrier is the agent that holds it, if it is Held.
	Held    bool
	Carrier uint8
}

type activations [maxAgents]int64

// since returns a bit for each agent that has activated the target at or after a step.
func (a *activations) since(step int64) (agents uint8) {
	for i, at := range a {
		if at > 0 && at >= step {
			agents |= 1 << i
		}
	}
	return agents
}

// several says whether more than one bit is set.
func several(agents uint8) bool { return agents&(agents-1) != 0 }

func (o *object) prop() prop {
	if o.Look == 0 {
		return prop{}
	}
	return prop{at: o.At, radius: objectRadius, reach: objectRadius + agentRadius + armLength, shape: o.Look.shape(), ink: o.Look.ink()}
}

func (o *object) heldBy(agent int) bool { return o.Held && int(o.Carrier) == agent }

func (w *workshop) station(k int) prop {
	p := stationLooks[k]
	p.at, p.radius, p.reach = w.Stations[k], stationRadius, stationRadius+agentRadius+armLength
	return p
}

// lighters returns a bit for each agent whose activation of a landmark still counts.
func (w *workshop) lighters(landmark int, now int64) uint8 {
	switch {
	case w.Done > 0 || w.Tree[0].Kind != twoLandmarks:
		return 0
	case w.Forced:
		return w.Activated[landmark].since(now - forcedLandmarksWindow)
	default:
		return w.Activated[landmark].since(now - landmarksWindow)
	}
}

// props returns the stations and then the objects.
func (w *workshop) props(now int64) (props [stationCount + 2]prop) {
	for k := range stationCount {
		props[k] = w.station(k)
		if k <= landmarkB && w.lighters(k, now) != 0 {
			props[k].ink = litInk
		}
	}
	for k := range w.Objects {
		props[stationCount+k] = w.Objects[k].prop()
	}
	return props
}

// carry lets an agent keep, take or drop an object. It holds one at most, on its front edge.
func (w *workshop) carry(f *floor, agent int, at pose, grasping bool) {
	var chosen *object
	for k := range w.Objects {
		o := &w.Objects[k]
		if o.heldBy(agent) {
			chosen = o
			break
		}
		if !o.Held && o.prop().reachedFrom(at.At) && (chosen == nil || nearer(o.At, chosen.At, at.At)) {
			chosen = o
		}
	}
	if chosen == nil {
		return
	}
	if chosen.Held, chosen.Carrier = grasping, uint8(agent); grasping {
		chosen.At, _ = f.confine(r2.Add(at.At, r2.Scale(agentRadius, at.Facing)), objectRadius)
	}
}

// nearer says whether a is nearer to a point than b is.
func nearer(a, b, point r2.Vec) bool { return r2.Norm2(r2.Sub(a, point)) < r2.Norm2(r2.Sub(b, point)) }

// activate records who activates a target at this step, and says whether anyone does.
func (a *activations) activate(target prop, agents []agent, actions []envs.Action, now int64) (anyone bool) {
	for i := range agents {
		if actions[i].Continuous[activate] > 0 && target.reachedFrom(agents[i].Pose.At) {
			a[i], anyone = now, true
		}
	}
	return anyone
}

// work applies the rule of the present stage, and says whether and where it was completed.
func (c *coopCrafting) work(w *workshop, agents []agent, actions []envs.Action) (where r2.Vec, done bool) {
	s, input, now := &w.Tree[w.Done], w.Objects[0].prop(), c.Steps
	switch s.Kind {
	case twoLandmarks:
		for k := range w.Activated {
			if w.Activated[k].activate(w.station(k), agents, actions, now) {
				where = w.Stations[k]
			}
		}
		a, b := w.lighters(landmarkA, now), w.lighters(landmarkB, now)
		return where, a != 0 && b != 0 && (!w.Forced || several(a|b))
	case doubleActivate:
		w.Activated[0].activate(input, agents, actions, now)
		by := w.Activated[0].since(now - doubleWindow)
		return input.at, by != 0 && (!w.Forced || several(by))
	case lemonHunt:
		return input.at, c.hunt(w, agents, actions)
	case crafting:
		return input.at, w.Objects[1].prop().touches(input.at, objectRadius)
	case machining:
		return input.at, w.station(machine).touches(input.at, objectRadius)
	default:
		return input.at, w.station(dropOff).touches(input.at, objectRadius)
	}
}

// hunt turns an activated input into a lemon somewhere else, and says when that is touched.
func (c *coopCrafting) hunt(w *workshop, agents []agent, actions []envs.Action) bool {
	o, lemon := &w.Objects[0], w.Tree[w.Done].Lemon
	if o.Look != lemon {
		if w.Activated[0].activate(o.prop(), agents, actions, c.Steps) {
			*o = object{Look: lemon, At: c.ground.anySpot(o.At, agents, c.rng)}
		}
		return false
	}
	for i := range agents {
		// Of two agents that activated it at once, either may touch it.
		others := w.Activated[0].since(0) &^ (1 << i)
		if (!w.Forced || others != 0) && o.prop().touches(agents[i].Pose.At, agentRadius) {
			return true
		}
	}
	return false
}

// supply replaces the objects. The first appears on the spot nearest to a point, and the second on any other.
func (c *coopCrafting) supply(w *workshop, looks [2]look, near r2.Vec, agents []agent) {
	w.Objects, w.Activated = [2]object{}, [2]activations{}
	if looks[0] != 0 {
		w.Objects[0] = object{Look: looks[0], At: c.ground.nearestSpot(near, agents)}
	}
	if looks[1] != 0 {
		w.Objects[1] = object{Look: looks[1], At: c.ground.anySpot(w.Objects[0].At, agents, c.rng)}
	}
}
