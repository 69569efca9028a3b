package robots

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
	"github.com/ppotui/ppotui/internal/literal"
)

type ant struct {
	floatingRobot
	weights       rewardWeights
	health        health
	contactWeight float64
	// contactRange clips each contact force, before it is charged for or observed.
	contactRange     interval
	observesContacts bool
}

// NewAnt makes Ant-v5, in which a robot with four legs walks along x.
func NewAnt(args *envs.Args) (envs.Env, error) {
	source := modelSource{
		id: "Ant-v5", stockName: "ant.xml", stock: antModel,
		check: needFloatingRobot(true),
	}
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	design := &sim.Design{Steps: 5}
	mainBody, err := findBody(args.String("main_body", "1"), bodyNames(file.Model.Roots))
	if err != nil {
		return nil, err
	}
	design.Sensors = dynamics.Sensors{Points: []dynamics.Point{{Body: mainBody}}, ContactForces: true}
	twoLegs := slices.Repeat([]envs.Color{envs.Green}, 6)
	r, err := newRobot(args, file, design, framing{
		elevation: 30 * degree,
		follows:   true,
		min:       envs.Point{X: -1.5, Y: -0.7},
		max:       envs.Point{X: 1.5, Y: 1.3},
		backdrop:  floorFromAbove,
		colors:    slices.Concat([]envs.Color{envs.Blue}, twoLegs, []envs.Color{envs.Purple}),
	})
	if err != nil {
		return nil, err
	}
	locateMainBody := func() vec { return r.sim.Point(0) }
	return &ant{
		floatingRobot: newFloatingRobot(args, r, readNoise(args, 0.1, normalSpeeds), locateMainBody),
		weights: rewardWeights{
			forward: readWeight(args, "forward_reward_weight", 1),
			control: readWeight(args, "ctrl_cost_weight", 0.5),
			healthy: readWeight(args, "healthy_reward", 1),
		},
		health:           readHealth(args, interval{0.2, 1}),
		contactWeight:    readWeight(args, "contact_cost_weight", 5e-4),
		contactRange:     args.Range("contact_force_range", interval{-1, 1}),
		observesContacts: args.Bool("include_cfrc_ext_in_observation", true),
	}, nil
}

func (a *ant) reward(t transition) float64 {
	w := a.weights
	return w.forwardReward(t) - w.controlCost(t) - a.contactCost() + w.healthyReward(t)
}

func (a *ant) contactCost() float64 {
	world := a.contactRange.clip(0) // Gymnasium charges for the world's six zeros too.
	return a.contactWeight * (sumOfSquares(a.sim.ContactForces) + dynamics.TwistSize*world*world)
}

func (a *ant) Spec() envs.Spec {
	size := a.jointValues()
	if a.observesContacts {
		size += len(a.sim.ContactForces)
	}
	return a.spec(size, 1000, "x_position")
}

func (a *ant) Reset(seed uint64, out []envs.Outcome) error {
	a.restart(seed, a.noise)
	a.Refresh()
	a.clipContactForces()
	a.observe(out[0].Obs)
	return nil
}

func (a *ant) Step(actions []envs.Action, out []envs.Outcome) error {
	t, err := a.move(actions)
	if err != nil {
		return err
	}
	a.clipContactForces()
	t.healthy = a.health.zRange.contains(a.rootZ())

	o := &out[0]
	o.Reward = a.reward(t)
	o.Terminated = a.health.terminates && !t.healthy
	o.Stats[0] = a.rootX()
	a.observe(o.Obs)
	return nil
}

func (a *ant) clipContactForces() {
	for i, force := range a.sim.ContactForces {
		a.sim.ContactForces[i] = a.contactRange.clip(force)
	}
}

func (a *ant) observe(obs []float64) {
	rest := a.observeJoints(obs)
	if a.observesContacts {
		copy(rest, a.sim.ContactForces)
	}
}

// findBody reads a body's name, or its number in MuJoCo, where the world is 0.
func findBody(text string, bodies []string) (int, error) {
	if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= len(bodies) {
		return n - 1, nil
	}
	if i := slices.Index(bodies, text); i >= 0 {
		return i, nil
	}
	choices := fmt.Sprintf("a number from 1 to %d", len(bodies))
	if name := cmp.Or(bodies...); name != "" {
		choices += ", or a name such as " + name
	}
	return 0, fmt.Errorf("env-arg main_body: %s is not %s", literal.Quote(text), choices)
}

func antModel() *physics.Model {
	skin := physics.Surface{Sliding: 1, Margin: 0.01, Softness: physics.DefaultSoftness()}
	solid := material{Density: 5, Filter: floorOnly, Surface: skin}
	motor := jointDefaults{Armature: 1, Damping: 1}
	legs := []struct {
		name                string
		outwards, ankleAxis vec
		ankleLow, ankleHigh float64 // in degrees
	}{
		{"front_left_leg", xyz(0.2, 0.2, 0), xyz(-1, 1, 0), 30, 70},
		{"front_right_leg", xyz(-0.2, 0.2, 0), xyz(1, 1, 0), -70, -30},
		{"back_leg", xyz(-0.2, -0.2, 0), xyz(-1, 1, 0), -70, -30},
		{"right_back_leg", xyz(0.2, -0.2, 0), xyz(1, 1, 0), 30, 70},
	}

	torso := physics.Body{
		Name: "torso", Pos: vec{Z: 0.75},
		Joints: joints(physics.Joint{Kind: physics.Free}),
		Geoms:  geoms(solid.ball(vec{}, 0.25)),
	}
	for i, leg := range legs {
		number := strconv.Itoa(i + 1)
		hip := motor.hinge(alongZ, -30*degree, 30*degree)
		ankle := motor.hinge(leg.ankleAxis, leg.ankleLow*degree, leg.ankleHigh*degree)
		limb := func(length float64) []physics.Geom { return geoms(solid.rod(vec{}, leg.outwards.Scale(length), 0.08)) }
		torso.Children = append(torso.Children, chain(
			physics.Body{Name: leg.name, Geoms: limb(1)},
			physics.Body{Name: "aux_" + number, Pos: leg.outwards, Joints: joints(hip), Geoms: limb(1)},
			physics.Body{Name: "shin_" + number, Pos: leg.outwards, Joints: joints(ankle), Geoms: limb(2)},
		))
	}
	const lastHip = 7 // The last leg has the first two controls.
	return onFloor(&physics.Model{
		Timestep: 0.01, Integrator: physics.RK4, Gravity: earthGravity,
		Roots:     []physics.Body{torso},
		Actuators: slices.Concat(motors(lastHip, 1, times(2, 150)...), motors(1, 1, times(6, 150)...)),
	}, skin)
}
