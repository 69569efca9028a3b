// Package teams holds the tasks for several agents: Landmarks-v0, Signal-v0 and
// CoopCrafting-v0. The first and last follow the design of Bornemann, Hamon,
// Nisioti and Moulin-Frier (arXiv 2311.00651).
//
// Positions are measured from the middle of the floor, with y upwards. What a
// checkpoint holds has exported fields, for encoding/binary.
package teams

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

const (
	stepSeconds = 0.1
	agentRadius = 12.0
	// topSpeed is in units a step. It is under agentRadius, so no step crosses a wall.
	topSpeed = 10.0
	// speedKept is the share of its speed that an agent keeps from one step to the next.
	speedKept = 0.5
	// topTurn is in radians a step.
	topTurn = 0.5
)

// These index an action's continuous values. Only CoopCrafting has the last two.
const (
	force = iota
	turn
	grasp
	activate
)

// pose is a place and a unit vector.
type pose struct {
	At, Facing r2.Vec
}

// local returns where a point lies for someone in this pose: X ahead, and Y to the left.
func (p pose) local(point r2.Vec) r2.Vec {
	offset := r2.Sub(point, p.At)
	return r2.Vec{X: r2.Dot(p.Facing, offset), Y: r2.Cross(p.Facing, offset)}
}

type agent struct {
	Pose  pose
	Speed float64
	// Bumped says that a wall stopped the last move.
	Bumped bool
	// A Hidden agent cannot move or be seen.
	Hidden bool
	Ended  bool
	// Said holds each symbol of its last message plus 1, and 0 before the first.
	Said [maxMessage]uint8
}

type episode struct {
	Steps int64
	// Shared puts all agents in world 0. Otherwise agent i is alone in world i.
	Shared bool
	Agents [maxAgents]agent
}

// team is what the tasks have in common: agents that move, talk and look.
type team struct {
	options
	episode
	spec  envs.Spec
	floor floor
	// sight is the radius of an agent's view.
	sight float64
	// drift is the push, as a share of the greatest, that a force of 0 gives.
	drift float64
	// camera is nil with vector observations.
	camera *camera
	source rand.PCG
	rng    *rand.Rand
}

// task is a team with its worlds, each of which is a W.
type task[W any] struct {
	*team
	worlds []W
	// isValid, if not nil, reports whether a world from a checkpoint is valid.
	isValid func(*W) bool
}

// taskShape is what a task's spec and its agents' views depend on, besides the options.
type taskShape struct {
	floor floor
	sight float64
	// ownValues is how many values the task itself writes at the start of a vector observation.
	ownValues  int
	continuous int
	timeLimit  int
	stats      []string
}

func newTask[W any](o options, shape taskShape) task[W] {
	t := &team{options: o, floor: shape.floor, sight: shape.sight}
	t.rng = rand.New(&t.source)
	t.spec = envs.Spec{
		Observation: envs.ObservationSpace{Size: o.extraSize()},
		Action:      envs.Box(shape.continuous, -1, 1),
		Agents:      o.agents,
		TimeLimit:   shape.timeLimit,
		StepSeconds: stepSeconds,
		Stats:       shape.stats,
	}
	for range o.messageLength {
		t.spec.Action.Choices = append(t.spec.Action.Choices, o.vocab)
	}
	if o.pixels {
		t.camera = newCamera(o.resolution, shape.sight)
		t.spec.Observation.Image = envs.ImageShape{Height: o.resolution, Width: o.resolution, Channels: len(rgb{})}
	} else {
		t.spec.Observation.Size += shape.ownValues + (o.agents-1)*sightingSize + len(rays)
	}
	return task[W]{team: t, worlds: make([]W, o.agents)}
}

func (t *team) Spec() envs.Spec { return t.spec }

// restart forgets the last episode, and draws whether the next one is shared.
func (t task[W]) restart(seed uint64) {
	t.source.Seed(seed, seed)
	t.episode = episode{Shared: t.rng.Float64() < t.coopChance}
	clear(t.worlds)
}

// worldsInUse returns how many worlds this episode has.
func (t *team) worldsInUse() int {
	if t.Shared {
		return 1
	}
	return t.agents
}

// worldOf returns the world that an agent is in.
func (t task[W]) worldOf(agent int) *W {
	if t.Shared {
		return &t.worlds[0]
	}
	return &t.worlds[agent]
}

// agentsWith returns the agents in an agent's world, itself included, and the index of the
// first. World w always has agent w in it.
func (t *team) agentsWith(agent int) (first int, agents []agent) {
	if t.Shared {
		return 0, t.Agents[:t.agents]
	}
	return agent, t.Agents[agent : agent+1]
}

// placeAgents puts a world's agents anywhere that is clear of the walls and of some entities.
func (t *team) placeAgents(world int, avoid []entity) {
	_, agents := t.agentsWith(world)
	for i := range agents {
		for {
			at := r2.Vec{X: t.uniform(t.floor.half.X), Y: t.uniform(t.floor.half.Y)}
			_, bumped := t.floor.confine(at, agentRadius)
			if !bumped && !slices.ContainsFunc(avoid, func(p entity) bool { return p.reachedFrom(at) }) {
				agents[i].Pose = pose{at, direction(t.uniform(math.Pi))}
				break
			}
		}
	}
}

// uniform draws from ± bound.
func (t *team) uniform(bound float64) float64 { return bound * (2*t.rng.Float64() - 1) }

// act lets each agent that has not ended move and speak.
func (t *team) act(actions []envs.Action) error {
	t.Steps++
	for i := range t.agents {
		a := &t.Agents[i]
		action := actions[i]
		if a.Ended {
			continue
		}
		if slices.ContainsFunc(action.Continuous, func(x float32) bool { return math.IsNaN(float64(x)) }) {
			return fmt.Errorf("agent %d's action is NaN", i)
		}
		for k, symbol := range action.Discrete {
			if symbol < 0 || symbol >= t.vocab {
				return fmt.Errorf("agent %d's symbol %d is not between 0 and %d", i, symbol, t.vocab-1)
			}
			a.Said[k] = uint8(symbol + 1)
		}
		if !a.Hidden {
			push := t.drift + (1-t.drift)*clip(action.Continuous[force])
			a.move(&t.floor, push, clip(action.Continuous[turn]))
		}
	}
	return nil
}

func (a *agent) move(f *floor, push, steer float64) {
	a.Pose.Facing = rotate(a.Pose.Facing, direction(topTurn*steer))
	a.Speed = speedKept*a.Speed + (1-speedKept)*topSpeed*push
	target := r2.Add(a.Pose.At, r2.Scale(a.Speed, a.Pose.Facing))
	a.Pose.At, a.Bumped = f.confine(target, agentRadius)
}

// splitNames names a statistic over all episodes, over shared ones and over lone ones.
func splitNames(name string) []string { return []string{name, name + "_coop", name + "_single"} }

// writeSplit writes a statistic under its three [splitNames].
func (t *team) writeSplit(stats *vectorWriter, value float64) {
	if t.Shared {
		stats.add(value, value, math.NaN())
	} else {
		stats.add(value, math.NaN(), value)
	}
}

func clip(value float32) float64 { return float64(min(max(value, -1), 1)) }

// direction returns the unit vector at an angle anticlockwise from the x axis.
func direction(angle float64) r2.Vec {
	sin, cos := math.Sincos(angle)
	return r2.Vec{X: cos, Y: sin}
}

// rotate turns a vector by the angle of a unit vector.
func rotate(v, by r2.Vec) r2.Vec { return r2.Vec{X: v.X*by.X - v.Y*by.Y, Y: v.X*by.Y + v.Y*by.X} }

func within(a, b r2.Vec, distance float64) bool { return r2.Norm2(r2.Sub(a, b)) <= distance*distance }
