// Package robots holds Gymnasium's MuJoCo tasks, on the built-in physics.
//
// Each task's file has its arguments, its reward and its model. The terms that the
// locomotion tasks' rewards share are in reward.go.
package robots

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// engine is the planar or the spatial simulation.
type engine interface {
	envs.Saver
	envs.Articulated
	Reset()
	Step(controls []float32, steps int)
	Motors() int
	AppendOutlines([]physics.Outline) []physics.Outline
	Constants() []physics.Constants
}

// robot is what all the tasks have in common.
type robot[E engine] struct {
	sim          E
	timestep     float64
	frameSkip    int
	controlLimit float32
	view         view

	source rand.PCG
	rng    *rand.Rand
}

// newRobot reads the arguments that every robot takes, and starts an engine on the model.
func newRobot[E engine](
	args *envs.Args, newEngine func(*physics.Model) (E, error), model *physics.Model, frameSkip int, v view,
) (*robot[E], error) {
	frameSkip = args.Int("frame_skip", frameSkip, 1, 1000)
	model.Gravity.Z = -args.Float("gravity", -model.Gravity.Z, 0, 1000)
	massScale := args.Float("mass_scale", 1, 0.01, 100)
	frictionScale := args.Float("friction_scale", 1, 0.01, 100)
	model.Scale(massScale, frictionScale)
	sim, err := newEngine(model)
	if err != nil {
		return nil, err
	}
	r := &robot[E]{
		sim:          sim,
		timestep:     model.Timestep,
		frameSkip:    frameSkip,
		controlLimit: float32(model.ControlLimit),
		view:         v,
	}
	r.rng = rand.New(&r.source)
	return r, nil
}

// readHiddenPositions returns how many of the first joint positions an observation
// leaves out, given how many of them are the root's place on the floor.
func readHiddenPositions(args *envs.Args, horizontal int) int {
	if args.Bool("exclude_current_positions_from_observation", true) {
		return horizontal
	}
	return 0
}

func (r *robot[E]) AppendBinary(b []byte) ([]byte, error) { return r.sim.AppendBinary(b) }
func (r *robot[E]) UnmarshalBinary(b []byte) error        { return r.sim.UnmarshalBinary(b) }
func (r *robot[E]) Joints() (qpos, qvel []float64)        { return r.sim.Joints() }
func (r *robot[E]) Constants() []physics.Constants        { return r.sim.Constants() }

func (r *robot[E]) Draw(scene *envs.Scene) { r.view.draw(scene, r.sim.AppendOutlines(nil)) }

func (r *robot[E]) stepSeconds() float64 { return r.timestep * float64(r.frameSkip) }

func (r *robot[E]) spec(observations, timeLimit int, stats ...string) envs.Spec {
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: observations},
		Action:      envs.Box(r.sim.Motors(), -r.controlLimit, r.controlLimit),
		TimeLimit:   timeLimit,
		StepSeconds: r.stepSeconds(),
		Stats:       stats,
	}
}

// resetNoise is how far from the reference pose, and from rest, an episode starts.
type resetNoise struct {
	position, speed float64
	speeds          speedDistribution
}

// speedDistribution is how the starting speeds are drawn. Positions are always uniform.
type speedDistribution int

const (
	uniformSpeeds speedDistribution = iota
	normalSpeeds
)

func readNoise(args *envs.Args, scale float64, speeds speedDistribution) resetNoise {
	scale = args.Float("reset_noise_scale", scale, 0, 10)
	return resetNoise{position: scale, speed: scale, speeds: speeds}
}

// restart seeds the episode and sets its first state.
func (r *robot[E]) restart(seed uint64, noise resetNoise) {
	r.source.Seed(seed, seed)
	r.sim.Reset()
	qpos, qvel := r.sim.Joints()
	for i := range qpos {
		qpos[i] += r.uniform(noise.position)
		switch {
		case i == len(qvel): // A free joint has one more position than it has speeds.
		case noise.speeds == normalSpeeds:
			qvel[i] = noise.speed * r.rng.NormFloat64()
		default:
			qvel[i] = r.uniform(noise.speed)
		}
	}
}

// uniform draws a number between ±bound.
func (r *robot[E]) uniform(bound float64) float64 { return bound * (2*r.rng.Float64() - 1) }

// advance takes an action, and returns the sum of its squares.
func (r *robot[E]) advance(actions []envs.Action) (squaredAction float64, err error) {
	controls := actions[0].Continuous
	r.sim.Step(controls, r.frameSkip)
	_, qvel := r.sim.Joints()
	for _, v := range qvel {
		if math.IsNaN(v) || math.Abs(v) > 1e10 {
			return 0, errors.New("the simulation diverged: a joint's speed is no longer finite, or is over 1e10")
		}
	}
	for _, c := range controls {
		squaredAction += float64(c) * float64(c)
	}
	return squaredAction, nil
}
