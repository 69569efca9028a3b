package teams

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r2"

	"github.com/ppotui/ppotui/envs"
)

// Package builtin, which registers these, imports this one.
func init() {
	envs.Register("CoopCrafting-v0", NewCoopCrafting)
	envs.Register("Landmarks-v0", NewLandmarks)
	envs.Register("Signal-v0", NewSignal)
}

// build makes the task of a line such as "Signal-v0 obs=pixels".
func build(line string) (envs.Env, error) {
	words := strings.Fields(line)
	var args []envs.Arg
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		args = append(args, envs.Arg{Key: key, Value: value})
	}
	return envs.Make(words[0], args...)
}

// game plays a task as the trainer does. Tests may read the team's hidden state.
type game struct {
	*team
	tb      testing.TB
	env     envs.Env
	actions []envs.Action
	out     []envs.Outcome
	returns []float64
	rng     *rand.Rand
}

func (t *team) core() *team { return t }

func newGame(tb testing.TB, line string) *game {
	tb.Helper()
	env, err := build(line)
	if err != nil {
		tb.Fatal(err)
	}
	spec := env.Spec()
	g := &game{
		team:    env.(interface{ core() *team }).core(),
		tb:      tb,
		env:     env,
		actions: spec.NewActions(),
		out:     spec.NewOutcomes(),
		returns: make([]float64, spec.Agents),
		rng:     rand.New(rand.NewPCG(1, 2)),
	}
	g.reset(0)
	return g
}

func (g *game) reset(seed int) {
	g.rest()
	clear(g.returns)
	g.call(func() error { return g.env.Reset(uint64(seed), g.out) })
}

func (g *game) step() {
	g.call(func() error { return g.env.Step(g.actions, g.out) })
	for i, o := range g.out {
		g.returns[i] += o.Reward
	}
}

func (g *game) call(method func() error) {
	for i := range g.out {
		g.out[i].Reward, g.out[i].Terminated = 0, false
	}
	if err := method(); err != nil {
		g.tb.Fatal(err)
	}
}

func (g *game) wait(steps int) {
	for range steps {
		g.step()
	}
}

func (g *game) over() bool {
	anyPlaying := slices.ContainsFunc(g.Agents[:g.agents], func(a agent) bool { return !a.Ended })
	return int(g.Steps) >= g.spec.TimeLimit || !anyPlaying
}

func (g *game) stat(agent int, name string) float64 {
	return g.out[agent].Stats[slices.Index(g.spec.Stats, name)]
}

// rest clears all actions.
func (g *game) rest() {
	for _, action := range g.actions {
		clear(action.Continuous)
		clear(action.Discrete)
	}
}

func (g *game) actAtRandom() {
	for _, action := range g.actions {
		for k := range action.Continuous {
			action.Continuous[k] = 2*g.rng.Float32() - 1
		}
		for k := range action.Discrete {
			action.Discrete[k] = g.rng.IntN(g.vocab)
		}
	}
}

// place stands an agent on a point.
func (g *game) place(agent int, at r2.Vec) {
	g.Agents[agent].Pose.At = at
	g.Agents[agent].Speed = 0
}

// steer sets the action that heads for a point, given as ahead and to the left.
func (g *game) steer(agent int, to r2.Vec) {
	action := g.actions[agent].Continuous
	action[force] = float32(max(to.X, 0) / (2 * topSpeed))
	action[turn] = float32(math.Atan2(to.Y, to.X) / topTurn)
}

// walk sets the action that heads for a point on the floor.
func (g *game) walk(agent int, to r2.Vec) { g.steer(agent, g.Agents[agent].Pose.local(to)) }

// sameView says whether two outcomes show an agent the same.
func sameView(a, b envs.Outcome) bool {
	return slices.Equal(a.Obs, b.Obs) && slices.Equal(a.Image, b.Image)
}
