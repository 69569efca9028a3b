// Package robots holds Gymnasium's MuJoCo tasks, on the built-in physics.
//
// Each task's file has its arguments, its reward and its model. The terms that the
// locomotion tasks' rewards share are in reward.go.
package robots

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

// robot is what all the tasks have in common.
type robot struct {
	sim     *sim.Sim
	design  *sim.Design
	framing framing
	// actionRanges bounds each action. It need not clamp the control.
	actionRanges []physics.Range

	source rand.PCG
	rng    *rand.Rand
}

// newRobot completes a design with a file's model, and with the arguments that every robot takes.
func newRobot(args *envs.Args, file *mjcf.File, design *sim.Design, f framing) (*robot, error) {
	design.Model = file.Model
	design.Steps = args.Int("frame_skip", design.Steps, 1, 1000)
	design.Model.Gravity.Z = -args.Float("gravity", -design.Model.Gravity.Z, 0, 1000)
	design.Scales[sim.MassScale] = args.Span("mass_scale", 1, 0.01, 100)
	design.Scales[sim.FrictionScale] = args.Span("friction_scale", 1, 0.01, 100)
	design.Scales[sim.GainScale] = args.Span("gain_scale", 1, 0, 100)
	s, err := sim.New(design)
	if err != nil {
		return nil, err
	}
	r := &robot{sim: s, design: design, framing: f, actionRanges: file.ControlRanges}
	r.rng = rand.New(&r.source)
	return r, nil
}

// Join has the robot step in one batch with another instance of its task.
func (r *robot) Join(other envs.Env) {
	r.sim.Join(other.(interface{ simulation() *sim.Sim }).simulation())
}

func (r *robot) simulation() *sim.Sim { return r.sim }

// Queue gives the next step its actions early, so that a batch's robots can share it.
func (r *robot) Queue(actions []envs.Action) { r.sim.Queue(actions[0].Continuous) }

// readHiddenPositions returns how many of the first joint positions an observation
// leaves out, given how many of them are the root's place on the floor.
func readHiddenPositions(args *envs.Args, horizontal int) int {
	if args.Bool("exclude_current_positions_from_observation", true) {
		return horizontal
	}
	return 0
}

func (r *robot) AppendBinary(b []byte) ([]byte, error) { return r.sim.AppendBinary(b) }
func (r *robot) UnmarshalBinary(b []byte) error        { return r.sim.UnmarshalBinary(b) }
func (r *robot) Joints() (qpos, qvel []float64)        { return r.sim.Qpos, r.sim.Qvel }
func (r *robot) Constants() []physics.Constants        { return r.sim.Constants() }

func (r *robot) Draw(scene *envs.Scene) {
	r.framing.draw(scene, r.sim.Tree().PlaceGeoms(r.sim.Qpos))
}

func (r *robot) stepSeconds() float64 { return r.design.Model.Timestep * float64(r.design.Steps) }

func (r *robot) spec(observations, timeLimit int, stats ...string) envs.Spec {
	var action envs.ActionSpace
	for _, bounds := range r.actionRanges {
		action.Low = append(action.Low, float32(bounds[0]))
		action.High = append(action.High, float32(bounds[1]))
	}
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: observations},
		Action:      action,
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

// restart seeds the episode and draws its first state and its scales.
func (r *robot) restart(seed uint64, noise resetNoise) {
	r.sim.Reset()
	r.drawScales(seed)
	r.source.Seed(seed, seed)
	qpos, qvel := r.Joints()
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

// drawScales has a random stream of its own, so that a range changes nothing else in an episode.
func (r *robot) drawScales(seed uint64) {
	r.source.Seed(seed, ^seed)
	for i, bounds := range &r.design.Scales {
		share := r.rng.Float64()
		if bounds[0] != bounds[1] {
			r.sim.Scales[i] = bounds[0] + (bounds[1]-bounds[0])*share
		}
	}
}

// uniform draws a number between ±bound.
func (r *robot) uniform(bound float64) float64 { return bound * (2*r.rng.Float64() - 1) }

var errDiverged = errors.New("the simulation diverged: a joint's speed is no longer finite, or is over 1e10; " +
	"in a robot of your own, look for a timestep that is too long for a stiff spring or servo, " +
	"a gear that is too high for a light body, or joints that need armature")

func (r *robot) tangleError() error {
	return fmt.Errorf("the robot's links touch each other in more than %d places at once, which the built-in "+
		"physics has no room for; leave out geoms that overlap with contype, conaffinity or <exclude>, "+
		"or put %s before the id to use real MuJoCo", r.sim.MaxPairs, gym.Prefix)
}

// advance takes an action, and returns the sum of its squares.
func (r *robot) advance(actions []envs.Action) (squaredAction float64, err error) {
	controls := actions[0].Continuous
	r.sim.Step(controls)
	for _, v := range r.sim.Qvel {
		if !(math.Abs(v) <= 1e10) {
			return 0, errDiverged
		}
	}
	if r.sim.Tangled {
		return 0, r.tangleError()
	}
	for _, c := range controls {
		squaredAction += float64(c) * float64(c)
	}
	return squaredAction, nil
}
