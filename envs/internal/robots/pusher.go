package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/mjcf"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

const (
	armJoints = 7
	// tableJoints are the last: two of the object, and two of the goal.
	tableJoints = 4
	tableHeight = -0.325
)

type pusher struct {
	*robot
	nearWeight, distanceWeight, controlWeight float64
}

// NewPusher makes Pusher-v5, in which an arm pushes an object across a table to a goal.
func NewPusher(args *envs.Args) (envs.Env, error) {
	observed := []string{"tips_arm", "object", "goal"}
	source := modelSource{
		id: "Pusher-v5", stockName: "pusher_v5.xml", stock: pusherModel,
		fidelity: mjcf.NearlyExact,
		check:    needAxes(armJoints+tableJoints, observed...),
	}
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	sensors := dynamics.Sensors{Points: originsOf(file.Model, observed...)}
	r, err := newRobot(args, file, &sim.Design{Steps: 5, Sensors: sensors}, framing{
		azimuth:   90 * degree,
		elevation: 55 * degree,
		min:       envs.Point{X: -1.1, Y: -1},
		max:       envs.Point{X: 0.5, Y: 0.3},
		backdrop:  table(xyz(-0.2, -1, tableHeight), xyz(0.95, 0.4, tableHeight)),
		colors: []envs.Color{
			envs.Grey, envs.Blue, envs.Blue, envs.Blue, // the shoulder and the upper arm
			envs.Purple, envs.Purple, envs.Purple, envs.Green, envs.Green, envs.Green, // the forearm and the hand
			envs.Yellow, envs.Red, // the object and the goal
		},
	})
	if err != nil {
		return nil, err
	}
	return &pusher{
		robot:          r,
		nearWeight:     readWeight(args, "reward_near_weight", 0.5),
		distanceWeight: readWeight(args, "reward_dist_weight", 1),
		controlWeight:  readWeight(args, "reward_control_weight", 0.1),
	}, nil
}

// reward takes the object's distances from the hand and from the goal.
func (p *pusher) reward(fromHand, fromGoal, squaredAction float64) float64 {
	distanceCost := p.distanceWeight * fromGoal
	controlCost := p.controlWeight * squaredAction
	nearCost := p.nearWeight * fromHand
	return -distanceCost - controlCost - nearCost
}

func (p *pusher) Spec() envs.Spec { return p.spec(2*armJoints+3*3, 100, "distance") }

func (p *pusher) Reset(seed uint64, out []envs.Outcome) error {
	const leastDistance = 0.17
	p.restart(seed, resetNoise{speed: 0.005})
	arm := len(p.sim.Qpos) - tableJoints
	clear(p.sim.Qpos[arm:])
	object := p.sim.Qpos[arm:] // from the goal
	for math.Hypot(object[0], object[1]) <= leastDistance {
		object[0] = p.uniform(0.15) - 0.15
		object[1] = p.uniform(0.2)
	}
	clear(p.sim.Qvel[arm:])
	p.sim.Refresh()
	p.observe(out[0].Obs)
	return nil
}

func (p *pusher) Step(actions []envs.Action, out []envs.Outcome) error {
	squaredAction, err := p.advance(actions)
	if err != nil {
		return err
	}
	o := &out[0]
	fromHand, fromGoal := p.observe(o.Obs)
	o.Reward = p.reward(fromHand, fromGoal, squaredAction)
	o.Stats[0] = fromGoal
	return nil
}

// observe also returns the object's distances from the hand and from the goal.
func (p *pusher) observe(obs []float64) (fromHand, fromGoal float64) {
	hand, object, goal := p.sim.Point(0), p.sim.Point(1), p.sim.Point(2)
	copy(obs, p.sim.Qpos[:armJoints])
	copy(obs[armJoints:], p.sim.Qvel[:armJoints])
	copy(obs[2*armJoints:], []float64{hand.X, hand.Y, hand.Z, object.X, object.Y, object.Z, goal.X, goal.Y, goal.Z})
	return object.Sub(hand).Length(), object.Sub(goal).Length()
}

func pusherModel() *physics.Model {
	skin := physics.Surface{Margin: 0.002, Softness: physics.DefaultSoftness()}
	onTable := func(name string, z float64, shape physics.Geom) physics.Body {
		sliding := jointDefaults{Armature: 0.04, Damping: 0.5}
		return physics.Body{
			Name: name, Pos: xyz(0.45, -0.05, z),
			Joints: joints(sliding.slide(alongY, -10.3213, 10.3), sliding.slide(alongX, -10.3213, 10.3)),
			Geoms:  geoms(shape),
		}
	}
	// The object slides level, so the table would hold it up to no effect.
	object, table := physics.Filter{Affinity: 1}, physics.Filter{Affinity: 1}
	model := &physics.Model{
		Timestep: 0.01, Integrator: physics.Euler, FloorHeight: tableHeight,
		Actuators: motors(0, 2, times(armJoints, 1)...),
		Roots: []physics.Body{
			pusherArm(skin),
			onTable("object", -0.275, material{Density: 0.01, Filter: object, Surface: skin}.cylinder(0.05, 0.05)),
			onTable("goal", -0.323, noContact(1e-5).cylinder(0.08, 0.001)),
		},
	}
	model.Contacts = model.PairGeoms(table, skin)
	return model
}

// pusherArm returns the arm, of which only the hand has a skin and can touch anything.
func pusherArm(skin physics.Surface) physics.Body {
	const density = 300
	casing := noContact(density)
	finger := material{Density: density, Filter: everything, Surface: skin}
	part := func(name string, x float64, axis vec, low, high, damping float64, shape physics.Geom) physics.Body {
		motor := jointDefaults{Armature: 0.04, Damping: damping}
		return physics.Body{Name: name, Pos: vec{X: x}, Joints: joints(motor.hinge(axis, low, high)), Geoms: geoms(shape)}
	}

	base := part("shoulder pan", 0, alongZ, -2.2854, 1.714602, 1, casing.rod(vec{Z: -0.4}, vec{Z: 0.2}, 0.1))
	base.Pos = vec{Y: -0.6}
	hand := part("wrist roll", 0, alongX, -1.5, 1.5, 0.1, finger.crossbar(vec{}, 0.1, 0.02))
	tips := physics.Body{Name: "tips_arm"}
	for _, side := range []float64{-1, 1} {
		eye := casing.ball(xyz(0.06*side, 0.05, 0.2), 0.05)
		pupil := casing.ball(xyz(0.06*side, 0.09, 0.2), 0.03)
		base.Geoms = append(base.Geoms, eye, pupil)
		hand.Geoms = append(hand.Geoms, finger.rod(xyz(0, 0.1*side, 0), xyz(0.1, 0.1*side, 0), 0.02))
		tips.Geoms = append(tips.Geoms, casing.ball(xyz(0.1, 0.1*side, 0), 0.01))
	}

	axle := casing.rod(vec{X: -0.1}, vec{X: 0.1}, 0.02)
	return chain(
		base,
		part("shoulder lift", 0.1, alongY, -0.5236, 1.3963, 1, casing.crossbar(vec{}, 0.1, 0.1)),
		part("upper arm roll", 0, alongX, -1.5, 1.7, 0.1, axle),
		physics.Body{Name: "upper arm", Geoms: geoms(casing.rod(vec{}, vec{X: 0.4}, 0.06))},
		part("elbow", 0.4, alongY, -2.3213, 0, 0.1, casing.crossbar(vec{}, 0.02, 0.06)),
		part("forearm roll", 0, alongX, -1.5, 1.5, 0.1, axle),
		physics.Body{Name: "forearm", Geoms: geoms(casing.rod(vec{}, vec{X: 0.291}, 0.05))},
		part("wrist", 0.321, alongY, -1.094, 0, 0.1, casing.crossbar(vec{}, 0.02, 0.01)),
		hand,
		tips,
	)
}
