// Package locomotion is Locomotion-v0, in which any robot with a free trunk and legs follows
// a commanded velocity.
//
// The task is that of legged_gym (Rudin et al., 2021) and MuJoCo Playground (Zakka et al.,
// 2025), with its lengths, times and torques taken from the robot.
package locomotion

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
	"github.com/ppotui/ppotui/envs/internal/view"
	"github.com/ppotui/ppotui/internal/format"
)

const (
	// actionBound is the largest action, which is in units of the action scale.
	actionBound = 4
	timeLimit   = 1000
	// maxPairs is the most contacts between links at once. A robot with more counts as fallen.
	maxPairs = 12
)

// Biped is the [envs.Spec.Variant] of a robot with two legs, or one.
const Biped = "biped"

var up = physics.Vec{Z: 1}

type task struct {
	*robot
	options
	sim  *sim.Sim
	view *view.Legged
	// weights has one for each of the reward's terms.
	weights []float64
	// driven holds the command, and stops the pushes.
	driven bool

	episode
	rng *rand.Rand
	// action is that of the step under way, and targets are the servos' controls for it.
	action  []float64
	targets []float32
	// motion is the trunk's, after the last step.
	motion motion
}

// New makes Locomotion-v0.
func New(args *envs.Args) (envs.Env, error) {
	path := args.String(FileArg, "")
	file, fileErr := loadFile(path)
	given, gainsErr := readGains(args)
	trained, contractErr := readContract(args)
	if err := cmp.Or(fileErr, gainsErr, contractErr); err != nil {
		return nil, err
	}
	r, err := newRobot(file, given, trained)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(path, "its own robot"), err)
	}
	t := &task{
		robot:   r,
		options: readOptions(args, r),
		weights: readWeights(args),
		episode: newEpisode(r),
		action:  make([]float64, len(r.joints)),
		targets: make([]float32, len(r.model.Actuators)),
	}
	t.rng = rand.New(&t.source)
	t.sim, err = sim.New(t.design())
	if err != nil {
		return nil, err
	}
	t.sim.MaxPairs = maxPairs
	return t, nil
}

func (t *task) design() *sim.Design {
	sensors := dynamics.Sensors{MotorForces: true}
	for _, f := range t.feet {
		sensors.Points = append(sensors.Points, f.point)
		sensors.Footholds = append(sensors.Footholds, f.geoms)
	}
	sensors.Footholds = append(sensors.Footholds, t.otherGeoms)

	design := &sim.Design{Model: t.model, Steps: t.steps, Sensors: sensors, LinksVary: true, Delayed: true}
	design.Scales[sim.MassScale] = [2]float64{1, 1}
	design.Scales[sim.FrictionScale] = t.frictionScale
	design.Scales[sim.GainScale] = t.gainScale
	return design
}

func (t *task) Spec() envs.Spec {
	stats := []string{"tracking_error", "turn_error", "fall_rate"}
	for _, term := range terms {
		stats = append(stats, rewardPrefix+term.name)
	}
	spec := envs.Spec{
		Observation: t.observationSpace(),
		Action:      envs.Box(len(t.joints), -actionBound, actionBound),
		TimeLimit:   timeLimit,
		StepSeconds: controlPeriod,
		Stats:       stats,
	}
	if t.isBiped() {
		spec.Variant = Biped
	}
	return spec
}

func (t *task) Reset(seed uint64, out []envs.Outcome) error {
	t.reset(seed)
	t.drawRobot()
	t.setDown()
	t.nextCommand()
	t.untilPush = t.drawWait(t.pushInterval)
	t.motion = t.measureMotion()
	t.observe(out[0].Obs)
	return nil
}

// Join has the robot step in one batch with another instance of the task.
func (t *task) Join(other envs.Env) { t.sim.Join(other.(*task).sim) }

// Queue gives the next step its actions early, so that a batch's robots can share it.
func (t *task) Queue(actions []envs.Action) {
	for i, j := range t.joints {
		t.action[i] = float64(actions[0].Continuous[i])
		t.targets[i] = float32(t.home[j.Position] + t.actionScale*t.action[i])
	}
	t.sim.Queue(t.targets)
}

func (t *task) Step(actions []envs.Action, out []envs.Outcome) error {
	if !t.sim.Queued() {
		t.Queue(actions)
	}
	t.sim.Step(t.targets)
	if err := t.checkSpeeds(); err != nil {
		return err
	}
	t.motion = t.measureMotion()
	t.timeFeet()

	o := &out[0]
	o.Reward = t.reward()
	o.Terminated = t.hasFallen()
	t.report(o.Stats)

	copy(t.lastAction, t.action)
	t.advanceCommand()
	t.observe(o.Obs)
	t.advancePush()
	return nil
}

// checkSpeeds returns an error at a speed that no robot reaches. Such a robot would otherwise
// just fall over, and train on nonsense.
func (t *task) checkSpeeds() error {
	const mostSpeed = 1e4
	for _, v := range t.sim.Qvel {
		if !(math.Abs(v) <= mostSpeed) {
			return errors.New("the simulation diverged: a joint's speed is over 10,000; the robot may need " +
				"a shorter timestep, more armature, lower gains, or the implicitfast integrator")
		}
	}
	return nil
}

func (t *task) hasFallen() bool {
	return -t.motion.level.gravity.Z < math.Cos(t.fallTilt) || t.motion.height < t.fallHeight || t.sim.Tangled
}

// report adds the step's errors to the episode's, and writes its statistics so far.
func (t *task) report(stats []float64) {
	t.length++
	t.trackingError += t.velocityError()
	t.turnError += math.Abs(t.turnMiss())
	stats[0], stats[1], stats[2] = t.trackingError/t.length, t.turnError/t.length, 0
	if t.hasFallen() {
		stats[2] = 1
	}
	copy(stats[3:], t.termSums)
}

func (t *task) Joints() (qpos, qvel []float64) { return t.sim.Qpos, t.sim.Qvel }

func (t *task) Notes() []string {
	mass := t.weight / -t.model.Gravity.Z
	legs, joints := format.Plural(len(t.feet), "leg"), format.Plural(len(t.joints), "driven joint")
	found := fmt.Sprintf("the robot weighs %.3g kg, stands %.2g m tall on %s, and has %s", mass, t.height, legs, joints)
	return append([]string{found}, t.notes...)
}
