package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

// humanoid is all three of the humanoid's tasks, which differ in their observations
// and their rewards.
type humanoid struct {
	floatingRobot
	reward  func(h *humanoid, t transition) float64
	weights rewardWeights
	health  health
	// contactWeight scales the contact cost, and contactCostRange then clips it.
	contactWeight    float64
	contactCostRange interval
	// heightWeight is HumanoidStandup's alone.
	heightWeight float64
	// blocks are the parts of an observation after the joints.
	blocks []block
}

// NewHumanoid makes Humanoid-v5, in which the robot walks along x.
func NewHumanoid(args *envs.Args) (envs.Env, error) {
	source := modelSource{
		id: "Humanoid-v5", stockName: "humanoid.xml", stock: standing.model,
		check: needFloatingRobot(false),
	}
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	h, err := newHumanoid(args, file, (*humanoid).walkReward)
	if err != nil {
		return nil, err
	}
	h.blocks = h.readBlocks(args)
	h.readContactCost(args, "contact")
	h.readWalk(args)
	return h, nil
}

func (h *humanoid) walkReward(t transition) float64 {
	w := h.weights
	return w.forwardReward(t) - w.controlCost(t) + w.healthyReward(t) - h.contactCost()
}

// NewHumanoidV4 makes Humanoid-v4, which takes no file in Gymnasium either.
func NewHumanoidV4(args *envs.Args) (envs.Env, error) {
	h, err := newHumanoid(args, modelSource{stock: standing.model}.stockFile(), (*humanoid).walkRewardV4)
	if err != nil {
		return nil, err
	}
	h.blocks = h.allBlocks()
	h.readWalk(args)
	return h, nil
}

// walkRewardV4 has no contact cost, and pays the step that ends an episode as a healthy one.
func (h *humanoid) walkRewardV4(t transition) float64 {
	w := h.weights
	t.healthy = t.healthy || h.health.terminates
	return w.forwardReward(t) - w.controlCost(t) + w.healthyReward(t)
}

// NewHumanoidStandup makes HumanoidStandup-v5, in which the robot gets up off the floor.
func NewHumanoidStandup(args *envs.Args) (envs.Env, error) {
	source := modelSource{
		id: "HumanoidStandup-v5", stockName: "humanoidstandup.xml", stock: lying.model,
		check: needFloatingRobot(false),
	}
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	h, err := newHumanoid(args, file, (*humanoid).standupReward)
	if err != nil {
		return nil, err
	}
	h.blocks = h.readBlocks(args)
	h.heightWeight = readWeight(args, "uph_cost_weight", 1)
	h.weights.control = readWeight(args, "ctrl_cost_weight", 0.1)
	h.readContactCost(args, "impact")
	return h, nil
}

func (h *humanoid) standupReward(t transition) float64 {
	const aliveBonus = 1
	heightReward := h.heightWeight * h.rootZ() / h.design.Model.Timestep
	return heightReward - h.weights.controlCost(t) - h.contactCost() + aliveBonus
}

func (h *humanoid) contactCost() float64 {
	return h.contactCostRange.clip(h.contactWeight * sumOfSquares(h.sim.ContactForces))
}

func newHumanoid(args *envs.Args, file *mjcf.File, reward func(*humanoid, transition) float64) (*humanoid, error) {
	sensors := dynamics.Sensors{
		CenterOfMass: true, Inertias: true, Velocities: true, ContactForces: true, MotorForces: true,
	}
	r, err := newRobot(args, file, &sim.Design{Steps: 5, Sensors: sensors}, framing{
		azimuth:   35 * degree,
		elevation: 15 * degree,
		follows:   true,
		min:       envs.Point{X: -1.2, Y: -0.3},
		max:       envs.Point{X: 1.2, Y: 1.8},
		backdrop:  floorFromAbove,
		colors: []envs.Color{
			envs.Blue, envs.Blue, envs.Blue, // the trunk
			envs.Green, envs.Green, envs.Green, envs.Purple, envs.Purple, envs.Purple, // the legs
			envs.Green, envs.Green, envs.Purple, // the arms
		},
	})
	if err != nil {
		return nil, err
	}
	noise := readNoise(args, 1e-2, uniformSpeeds)
	return &humanoid{floatingRobot: newFloatingRobot(args, r, noise, r.sim.CenterOfMass), reward: reward}, nil
}

// readWalk reads the arguments that both versions of the walking task take.
func (h *humanoid) readWalk(args *envs.Args) {
	h.weights = rewardWeights{
		forward: readWeight(args, "forward_reward_weight", 1.25),
		control: readWeight(args, "ctrl_cost_weight", 0.1),
		healthy: readWeight(args, "healthy_reward", 5),
	}
	h.health = readHealth(args, interval{1, 2})
}

// readContactCost reads the contact cost's arguments, whose names start with prefix.
func (h *humanoid) readContactCost(args *envs.Args, prefix string) {
	h.contactWeight = readWeight(args, prefix+"_cost_weight", 5e-7)
	h.contactCostRange = args.Range(prefix+"_cost_range", interval{math.Inf(-1), 10})
}

// block is a part of an observation, which MuJoCo has under name: some zeros, and then a sensor's readings.
type block struct {
	name   string
	zeros  int
	values []float64
}

// allBlocks returns v4's blocks, whose zeros stand for the world's values, and for
// the motor forces on the root.
func (h *humanoid) allBlocks() []block {
	const rootDOFs = 6
	return []block{
		{"cinert", dynamics.InertiaSize, h.sim.Inertias},
		{"cvel", dynamics.TwistSize, h.sim.Velocities},
		{"qfrc_actuator", rootDOFs, h.sim.MotorForces},
		{"cfrc_ext", dynamics.TwistSize, h.sim.ContactForces},
	}
}

// readBlocks returns v5's blocks, which have no zeros and can each be left out.
func (h *humanoid) readBlocks(args *envs.Args) (blocks []block) {
	for _, b := range h.allBlocks() {
		if args.Bool("include_"+b.name+"_in_observation", true) {
			b.zeros = 0
			blocks = append(blocks, b)
		}
	}
	return blocks
}

func (h *humanoid) Spec() envs.Spec {
	size := h.jointValues()
	for _, b := range h.blocks {
		size += b.zeros + len(b.values)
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
	t, err := h.move(actions)
	if err != nil {
		return err
	}
	t.healthy = h.health.zRange.contains(h.rootZ())

	o := &out[0]
	o.Reward = h.reward(h, t)
	o.Terminated = h.health.terminates && !t.healthy
	o.Stats[0] = h.rootX()
	h.observe(o.Obs)
	return nil
}

func (h *humanoid) observe(obs []float64) {
	obs = h.observeJoints(obs)
	for _, b := range h.blocks {
		clear(obs[:b.zeros])
		copy(obs[b.zeros:], b.values)
		obs = obs[b.zeros+len(b.values):]
	}
}
