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

var stationEntities = [stationCount]entity{
	landmarkA: {shape: disc, color: blue}, landmarkB: {shape: disc, color: blue},
	machine: {shape: square, color: magenta}, dropOff: {shape: triangle, color: cyan},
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
	Appearance appearance
	At         r2.Vec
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

// severalBits says whether more than one bit is set.
func severalBits(agents uint8) bool { return agents&(agents-1) != 0 }

func (o *object) entity() entity {
	if o.Appearance == 0 {
		return entity{}
	}
	const reach = objectRadius + agentRadius + armLength
	return entity{at: o.At, radius: objectRadius, reach: reach, shape: o.Appearance.shape(), color: o.Appearance.color()}
}

func (o *object) heldBy(agent int) bool { return o.Held && int(o.Carrier) == agent }

func (w *workshop) station(k int) entity {
	p := stationEntities[k]
	p.at = w.Stations[k]
	p.radius = stationRadius
	p.reach = stationRadius + agentRadius + armLength
	return p
}

// activators returns a bit for each agent whose activation of a landmark still counts.
func (w *workshop) activators(landmark int, now int64) uint8 {
	switch {
	case w.Done > 0 || w.Tree[0].Kind != twoLandmarks:
		return 0
	case w.Forced:
		return w.Activated[landmark].since(now - forcedLandmarksWindow)
	default:
		return w.Activated[landmark].since(now - landmarksWindow)
	}
}

// entities returns the stations and then the objects.
func (w *workshop) entities(now int64) (entities [stationCount + 2]entity) {
	for k := range stationCount {
		entities[k] = w.station(k)
		if k <= landmarkB && w.activators(k, now) != 0 {
			entities[k].color = litColor
		}
	}
	for k := range w.Objects {
		entities[stationCount+k] = w.Objects[k].entity()
	}
	return entities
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
		if !o.Held && o.entity().reachedFrom(at.At) && (chosen == nil || nearer(o.At, chosen.At, at.At)) {
			chosen = o
		}
	}
	if chosen == nil {
		return
	}
	chosen.Held = grasping
	chosen.Carrier = uint8(agent)
	if grasping {
		chosen.At, _ = f.confine(r2.Add(at.At, r2.Scale(agentRadius, at.Facing)), objectRadius)
	}
}

// nearer says whether a is nearer to a point than b is.
func nearer(a, b, point r2.Vec) bool { return r2.Norm2(r2.Sub(a, point)) < r2.Norm2(r2.Sub(b, point)) }

// activate records who activates a target at this step, and says whether anyone does.
func (a *activations) activate(target entity, agents []agent, actions []envs.Action, now int64) (anyone bool) {
	for i := range agents {
		if actions[i].Continuous[activate] > 0 && target.reachedFrom(agents[i].Pose.At) {
			a[i] = now
			anyone = true
		}
	}
	return anyone
}

// applyStage applies the rule of the present stage, and says whether and where it was completed.
func (c *coopCrafting) applyStage(w *workshop, agents []agent, actions []envs.Action) (where r2.Vec, done bool) {
	s := &w.Tree[w.Done]
	input := w.Objects[0].entity()
	now := c.Steps
	switch s.Kind {
	case twoLandmarks:
		for k := range w.Activated {
			activated := w.Activated[k].activate(w.station(k), agents, actions, now)
			if activated {
				where = w.Stations[k]
			}
		}
		a, b := w.activators(landmarkA, now), w.activators(landmarkB, now)
		return where, a != 0 && b != 0 && (!w.Forced || severalBits(a|b))
	case doubleActivate:
		w.Activated[0].activate(input, agents, actions, now)
		by := w.Activated[0].since(now - doubleWindow)
		return input.at, by != 0 && (!w.Forced || severalBits(by))
	case lemonHunt:
		return input.at, c.huntLemon(w, agents, actions)
	case crafting:
		return input.at, w.Objects[1].entity().touches(input.at, objectRadius)
	case machining:
		return input.at, w.station(machine).touches(input.at, objectRadius)
	default:
		return input.at, w.station(dropOff).touches(input.at, objectRadius)
	}
}

// huntLemon turns an activated input into a lemon somewhere else, and says when that is touched.
func (c *coopCrafting) huntLemon(w *workshop, agents []agent, actions []envs.Action) bool {
	o := &w.Objects[0]
	lemon := w.Tree[w.Done].Lemon
	if o.Appearance != lemon {
		activated := w.Activated[0].activate(o.entity(), agents, actions, c.Steps)
		if activated {
			*o = object{Appearance: lemon, At: c.ground.anySpot(o.At, agents, c.rng)}
		}
		return false
	}
	for i := range agents {
		// Of two agents that activated it at once, either may touch it.
		others := w.Activated[0].since(0) &^ (1 << i)
		if (!w.Forced || others != 0) && o.entity().touches(agents[i].Pose.At, agentRadius) {
			return true
		}
	}
	return false
}

// placeObjects replaces the objects. The first appears on the spot nearest to a point, and the second on any other.
func (c *coopCrafting) placeObjects(w *workshop, appearances [2]appearance, near r2.Vec, agents []agent) {
	w.Objects = [2]object{}
	w.Activated = [2]activations{}
	if appearances[0] != 0 {
		w.Objects[0] = object{Appearance: appearances[0], At: c.ground.nearestSpot(near, agents)}
	}
	if appearances[1] != 0 {
		w.Objects[1] = object{Appearance: appearances[1], At: c.ground.anySpot(w.Objects[0].At, agents, c.rng)}
	}
}
