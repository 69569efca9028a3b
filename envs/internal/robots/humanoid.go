package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics/spatial"
)

// humanoid is all three of the humanoid's tasks, which differ in what they show
// and what they pay for.
type humanoid struct {
	roamer
	// blocks are the parts of an observation after the joints.
	blocks []block
	pay    func(o *envs.Outcome, distance, effort float64)
}

// block is size values that write fills, after some that are always zero.
type block struct {
	zeros, size int
	write       func(dst []float64)
}

// newHumanoid makes the robot with the observation of v5, or else of v4, which
// has room for the world's values and for forces on the root.
func newHumanoid(args *envs.Args, pose *humanoidPose, v4 bool) (*humanoid, error) {
	const rootDOFs = 6
	r, err := newRobot(args, spatial.New, pose.model(), 5, view{
		azimuth: 35 * degree, elevation: 15 * degree, follows: true, backdrop: studdedFloor,
		min: envs.Point{X: -1.2, Y: -0.3}, max: envs.Point{X: 1.2, Y: 1.8},
		colors: []envs.Color{
			envs.Blue, envs.Blue, envs.Blue, envs.Green, envs.Green, envs.Green, envs.Purple, envs.Purple, envs.Purple,
			envs.Green, envs.Green, envs.Purple,
		},
	})
	if err != nil {
		return nil, err
	}
	sim := r.sim
	h := &humanoid{roamer: newRoamer(args, r, readNoise(args, 1e-2, false), sim.CenterOfMass)}
	show := func(name string, b block) {
		if !v4 {
			b.zeros = 0
		}
		if v4 || args.Bool("include_"+name+"_in_observation", true) {
			h.blocks = append(h.blocks, b)
		}
	}
	show("cinert", block{spatial.InertiaSize, spatial.InertiaSize * sim.Bodies(), sim.Inertias})
	show("cvel", block{spatial.TwistSize, spatial.TwistSize * sim.Bodies(), sim.Velocities})
	show("qfrc_actuator", block{rootDOFs, sim.Motors(), func(dst []float64) {
		for i := range dst {
			dst[i] = sim.MotorForce(rootDOFs + i)
		}
	}})
	show("cfrc_ext", block{spatial.TwistSize, len(h.loads), func(dst []float64) { copy(dst, h.loads) }})
	return h, nil
}

// readImpact returns the cost of the contact loads, whose arguments start with name.
func (h *humanoid) readImpact(args *envs.Args, name string) func() float64 {
	scale, bounds := weight(args, name+"_cost_weight", 5e-7), interval(args.Range(name+"_cost_range", interval{math.Inf(-1), 10}))
	return func() float64 { return bounds.clip(scale * sumOfSquares(h.loads)) }
}

// walk has the humanoid paid to stay up and move along x, less a cost.
func (h *humanoid) walk(args *envs.Args, cost func(o *envs.Outcome, healthyReward float64) float64) envs.Env {
	stride, health := readStride(args, 1.25, 0.1), readHealth(args, 5, interval{1, 2})
	h.pay = func(o *envs.Outcome, distance, effort float64) {
		o.Reward = stride.reward(distance, h.stepSeconds(), effort)
		health.judge(o, health.z.holds(h.sim.Qpos[2]))
		o.Reward -= cost(o, health.reward)
	}
	return h
}

// NewHumanoid makes Humanoid-v5.
func NewHumanoid(args *envs.Args) (envs.Env, error) {
	h, err := newHumanoid(args, &standing, false)
	if err != nil {
		return nil, err
	}
	impact := h.readImpact(args, "contact")
	return h.walk(args, func(*envs.Outcome, float64) float64 { return impact() }), nil
}

// NewHumanoidV4 makes Humanoid-v4, in which contacts are free and the step that
// falls is paid as a healthy one.
func NewHumanoidV4(args *envs.Args) (envs.Env, error) {
	h, err := newHumanoid(args, &standing, true)
	if err != nil {
		return nil, err
	}
	return h.walk(args, func(o *envs.Outcome, healthyReward float64) float64 {
		if o.Terminated {
			return -healthyReward
		}
		return 0
	}), nil
}

// NewHumanoidStandup makes HumanoidStandup-v5.
func NewHumanoidStandup(args *envs.Args) (envs.Env, error) {
	h, err := newHumanoid(args, &lying, false)
	if err != nil {
		return nil, err
	}
	heightWeight, controlWeight, impact := weight(args, "uph_cost_weight", 1), weight(args, "ctrl_cost_weight", 0.1), h.readImpact(args, "impact")
	h.pay = func(o *envs.Outcome, _, effort float64) {
		o.Reward = heightWeight*h.sim.Qpos[2]/h.timestep - controlWeight*effort - impact() + 1
	}
	return h, nil
}

func (h *humanoid) Spec() envs.Spec {
	size := h.jointValues()
	for _, b := range h.blocks {
		size += b.zeros + b.size
	}
	return h.spec(size, 1000, "x_position")
}

func (h *humanoid) Reset(seed uint64, out []envs.Outcome) error {
	h.restart(seed, h.noise)
	h.Refresh()
	h.observe(out[0].Obs)
	return nil
}

func (h *humanoid) Step(actions []envs.Action, out []envs.Outcome) error {
	distance, effort, err := h.roam(actions, &out[0])
	if err != nil {
		return err
	}
	h.pay(&out[0], distance, effort)
	h.observe(out[0].Obs)
	return nil
}

func (h *humanoid) observe(obs []float64) {
	obs = h.observeJoints(obs)
	for _, b := range h.blocks {
		clear(obs[:b.zeros])
		b.write(obs[b.zeros:][:b.size])
		obs = obs[b.zeros+b.size:]
	}
}
