// Package robots holds Gymnasium's MuJoCo tasks, on the built-in physics.
package robots

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/physics/planar"
)

// rules are what tells one planar running task from another, besides the robot.
type rules struct {
	frameSkip      int
	forwardWeight  float64
	controlWeight  float64
	resetNoise     float64
	gaussianSpeeds bool    // whether the reset noise on velocities is normal, or uniform
	speedClip      float64 // the largest velocity that an observation shows
	hiddenJoints   int     // 1 if the observation leaves out the root's x
	health         *health // nil for a robot that cannot fall
}

// health is the region in which a robot counts as upright. The ranges are open.
type health struct {
	reward     float64
	terminates bool
	z, angle   [2]float64
	state      [2]float64 // for every coordinate but the root's x and z
}

// anything is the range that excludes no finite value.
func anything() [2]float64 { return [2]float64{math.Inf(-1), math.Inf(1)} }

func weight(args *envs.Args, key string, fallback float64) float64 {
	return args.Float(key, fallback, math.Inf(-1), math.Inf(1))
}

// readHealth reads the arguments of a robot that can fall.
func readHealth(args *envs.Args, z, angle, state [2]float64) *health {
	return &health{
		reward:     weight(args, "healthy_reward", 1),
		terminates: args.Bool("terminate_when_unhealthy", true),
		z:          args.Range("healthy_z_range", z),
		angle:      args.Range("healthy_angle_range", angle),
		state:      state,
	}
}

func (h *health) holds(qpos, qvel []float64) bool {
	within := func(r [2]float64, values ...float64) bool {
		for _, v := range values {
			if v <= r[0] || v >= r[1] {
				return false
			}
		}
		return true
	}
	return within(h.z, qpos[1]) && within(h.angle, qpos[2]) && within(h.state, qpos[2:]...) && within(h.state, qvel...)
}

// runner is a planar robot that is paid to move along x.
type runner struct {
	*planar.Sim
	rules
	robot *planar.Robot

	source rand.PCG
	rng    *rand.Rand
}

// newRunner lets the arguments that all running tasks share override r.
func newRunner(args *envs.Args, compile func() (*planar.Robot, error), r rules) (envs.Env, error) {
	robot, err := compile()
	if err != nil {
		return nil, err
	}
	r.frameSkip = args.Int("frame_skip", r.frameSkip, 1, 1000)
	r.forwardWeight = weight(args, "forward_reward_weight", 1)
	r.controlWeight = weight(args, "ctrl_cost_weight", r.controlWeight)
	r.resetNoise = args.Float("reset_noise_scale", r.resetNoise, 0, 10)
	if args.Bool("exclude_current_positions_from_observation", true) {
		r.hiddenJoints = 1
	}
	e := &runner{Sim: planar.NewSim(robot), rules: r, robot: robot}
	e.rng = rand.New(&e.source)
	return e, nil
}

func (e *runner) stepSeconds() float64 {
	return e.robot.Timestep() * float64(e.frameSkip)
}

func (e *runner) Spec() envs.Spec {
	qpos, qvel := e.Joints()
	return envs.Spec{
		Observation: envs.ObservationSpace{Size: len(qpos) - e.hiddenJoints + len(qvel)},
		Action:      envs.Box(e.robot.Motors(), -1, 1),
		TimeLimit:   1000,
		StepSeconds: e.stepSeconds(),
		Stats:       []string{"x_position"},
	}
}

func (e *runner) Reset(seed uint64, out []envs.Outcome) error {
	e.source.Seed(seed, seed)
	e.Sim.Reset()
	qpos, qvel := e.Joints()
	for i := range qpos {
		qpos[i] += e.resetNoise * (2*e.rng.Float64() - 1)
		if e.gaussianSpeeds {
			qvel[i] = e.resetNoise * e.rng.NormFloat64()
		} else {
			qvel[i] = e.resetNoise * (2*e.rng.Float64() - 1)
		}
	}
	e.observe(out[0].Obs)
	return nil
}

func (e *runner) Step(actions []envs.Action, out []envs.Outcome) error {
	controls := actions[0].Continuous
	qpos, qvel := e.Joints()
	start := qpos[0]
	e.Sim.Step(controls, e.frameSkip)
	for _, v := range qvel {
		if math.IsNaN(v) || math.Abs(v) > 1e10 {
			return errors.New("the simulation diverged")
		}
	}

	effort := 0.0
	for _, c := range controls {
		effort += float64(c) * float64(c)
	}
	o := &out[0]
	o.Reward = e.forwardWeight*(qpos[0]-start)/e.stepSeconds() - e.controlWeight*effort
	if h := e.health; h != nil {
		if h.holds(qpos, qvel) {
			o.Reward += h.reward
		} else {
			o.Terminated = h.terminates
		}
	}
	o.Stats[0] = qpos[0]
	e.observe(o.Obs)
	return nil
}

func (e *runner) observe(obs []float64) {
	qpos, qvel := e.Joints()
	n := copy(obs, qpos[e.hiddenJoints:])
	for i, v := range qvel {
		obs[n+i] = min(max(v, -e.speedClip), e.speedClip)
	}
}

// Draw follows the robot over a floor that is marked every half metre.
func (e *runner) Draw(scene *envs.Scene) {
	const firstLeg, secondLeg = 1, 4
	const floorReach, markGap = 8.0, 0.5
	qpos, _ := e.Joints()
	x := qpos[0]
	scene.Min, scene.Max = envs.Point{X: x - 1.2, Y: -0.15}, envs.Point{X: x + 1.2, Y: 1.9}
	scene.Shapes = append(scene.Shapes, envs.Shape{From: envs.Point{X: x - floorReach}, To: envs.Point{X: x + floorReach}})
	for i := range int(2 * floorReach / markGap) {
		mark := (math.Ceil((x-floorReach)/markGap) + float64(i)) * markGap
		scene.Shapes = append(scene.Shapes, envs.Shape{From: envs.Point{X: mark}, To: envs.Point{X: mark - 0.1, Y: -0.1}})
	}
	for c := range e.Capsules() {
		color := envs.Blue
		if c.Body >= secondLeg {
			color = envs.Purple
		} else if c.Body >= firstLeg {
			color = envs.Green
		}
		scene.Shapes = append(scene.Shapes, envs.Shape{
			From:   envs.Point{X: c.From.X, Y: c.From.Z},
			To:     envs.Point{X: c.To.X, Y: c.To.Z},
			Radius: c.Radius,
			Color:  color,
		})
	}
}
