package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/spatial"
)

const (
	// The bodies that Pusher's task looks at.
	handBody, objectBody, goalBody = 9, 10, 11
	armJoints                      = 7
	tableHeight                    = -0.325
)

func pusherModel() *physics.Model {
	const density = 300
	skin := physics.Surface{Margin: 0.002, Softness: physics.DefaultSoftness()}
	casing, finger := ghost(density), material{Density: density, Surface: skin}
	part := func(name string, x float64, axis vec, low, high, damping float64, shapes ...physics.Geom) physics.Body {
		return physics.Body{Name: name, Pos: vec{X: x}, Joints: joints(bearing{Armature: 0.04, Damping: damping, Gear: 1}.hinge(axis, low, high)), Geoms: shapes}
	}
	axle := casing.rod(vec{X: -0.1}, vec{X: 0.1}, 0.02)
	base := part("shoulder pan", 0, alongZ, -2.2854, 1.714602, 1, casing.rod(vec{Z: -0.4}, vec{Z: 0.2}, 0.1))
	base.Pos = vec{Y: -0.6}
	hand := part("wrist roll", 0, alongX, -1.5, 1.5, 0.1, finger.crossbar(vec{}, 0.1, 0.02))
	tips := physics.Body{Name: "fingertips"}
	for _, side := range []float64{-1, 1} {
		base.Geoms = append(base.Geoms, casing.ball(xyz(0.06*side, 0.05, 0.2), 0.05), casing.ball(xyz(0.06*side, 0.09, 0.2), 0.03))
		hand.Geoms = append(hand.Geoms, finger.rod(xyz(0, 0.1*side, 0), xyz(0.1, 0.1*side, 0), 0.02))
		tips.Geoms = append(tips.Geoms, casing.ball(xyz(0.1, 0.1*side, 0), 0.01))
	}
	onTable := func(name string, z float64, shape physics.Geom) physics.Body {
		glide := bearing{Armature: 0.04, Damping: 0.5}
		return physics.Body{
			Name: name, Pos: xyz(0.45, -0.05, z), Geoms: geoms(shape),
			Joints: joints(glide.slide(alongY, -10.3213, 10.3), glide.slide(alongX, -10.3213, 10.3)),
		}
	}
	return &physics.Model{
		Timestep: 0.01, Integrator: physics.Euler, ControlLimit: 2, Floor: &physics.Floor{Height: tableHeight, Surface: skin}, SelfCollision: true,
		Roots: []physics.Body{
			chain(
				base,
				part("shoulder lift", 0.1, alongY, -0.5236, 1.3963, 1, casing.crossbar(vec{}, 0.1, 0.1)),
				part("upper arm roll", 0, alongX, -1.5, 1.7, 0.1, axle),
				physics.Body{Name: "upper arm", Geoms: geoms(casing.rod(vec{}, vec{X: 0.4}, 0.06))},
				part("elbow", 0.4, alongY, -2.3213, 0, 0.1, casing.crossbar(vec{}, 0.02, 0.06)),
				part("forearm roll", 0, alongX, -1.5, 1.5, 0.1, axle),
				physics.Body{Name: "forearm", Geoms: geoms(casing.rod(vec{}, vec{X: 0.291}, 0.05))},
				part("wrist", 0.321, alongY, -1.094, 0, 0.1, casing.crossbar(vec{}, 0.02, 0.01)),
				hand, tips,
			),
			onTable("object", -0.275, material{Density: 0.01, Surface: skin}.puck(0.05, 0.05)),
			onTable("goal", -0.323, ghost(1e-5).puck(0.08, 0.001)),
		},
	}
}

type pusher struct {
	*spatialRobot
	nearWeight, distanceWeight, controlWeight float64
}

// NewPusher makes Pusher-v5.
func NewPusher(args *envs.Args) (envs.Env, error) {
	r, err := newRobot(args, spatial.New, pusherModel(), 5, view{
		azimuth: 90 * degree, elevation: 55 * degree, min: envs.Point{X: -1.1, Y: -1}, max: envs.Point{X: 0.5, Y: 0.3},
		backdrop: table(xyz(-0.2, -1, tableHeight), xyz(0.95, 0.4, tableHeight)),
		colors: []envs.Color{
			envs.Grey, envs.Blue, envs.Blue, envs.Blue, envs.Purple, envs.Purple, envs.Purple, envs.Green, envs.Green, envs.Green,
			envs.Yellow, envs.Red,
		},
	})
	return &pusher{r, weight(args, "reward_near_weight", 0.5), weight(args, "reward_dist_weight", 1), weight(args, "reward_control_weight", 0.1)}, err
}

func (p *pusher) Spec() envs.Spec { return p.spec(2*armJoints+3*3, 100, "distance") }

func (p *pusher) Reset(seed uint64, out []envs.Outcome) error {
	p.restart(seed, noise{speed: 0.005})
	for object := p.sim.Qpos[armJoints:]; math.Hypot(object[0], object[1]) <= 0.17; {
		object[0], object[1] = p.uniform(0.15)-0.15, p.uniform(0.2)
	}
	clear(p.sim.Qvel[armJoints:])
	p.sim.Refresh()
	p.observe(out[0].Obs)
	return nil
}

func (p *pusher) Step(actions []envs.Action, out []envs.Outcome) error {
	effort, err := p.advance(actions)
	if err != nil {
		return err
	}
	o := &out[0]
	fromHand, fromGoal := p.observe(o.Obs)
	o.Reward, o.Stats[0] = -p.distanceWeight*fromGoal-p.controlWeight*effort-p.nearWeight*fromHand, fromGoal
	return nil
}

// observe also returns the object's distances from the hand and from the goal.
func (p *pusher) observe(obs []float64) (fromHand, fromGoal float64) {
	hand, object, goal := p.sim.Locate(handBody, vec{}), p.sim.Locate(objectBody, vec{}), p.sim.Locate(goalBody, vec{})
	copy(obs, p.sim.Qpos[:armJoints])
	copy(obs[armJoints:], p.sim.Qvel[:armJoints])
	copy(obs[2*armJoints:], []float64{hand.X, hand.Y, hand.Z, object.X, object.Y, object.Z, goal.X, goal.Y, goal.Z})
	return object.Sub(hand).Length(), object.Sub(goal).Length()
}
