package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/dynamics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

type reacher struct {
	*robot
	distanceWeight, controlWeight float64
}

// NewReacher makes Reacher-v5, in which an arm of two links reaches for a target.
func NewReacher(args *envs.Args) (envs.Env, error) {
	observed := []string{"fingertip", "target"}
	source := modelSource{
		id: "Reacher-v5", stockName: "reacher.xml", stock: reacherModel,
		check: needAxes(4, observed...),
	}
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	sensors := dynamics.Sensors{Points: originsOf(file.Model, observed...)}
	r, err := newRobot(args, file, &sim.Design{Steps: 2, Sensors: sensors}, framing{
		elevation: 90 * degree,
		min:       envs.Point{X: -0.26, Y: -0.26},
		max:       envs.Point{X: 0.26, Y: 0.26},
		backdrop:  table(xyz(-0.25, -0.25, 0), xyz(0.25, 0.25, 0)),
		colors:    []envs.Color{envs.Blue, envs.Blue, envs.Green, envs.Red},
	})
	if err != nil {
		return nil, err
	}
	return &reacher{
		robot:          r,
		distanceWeight: readWeight(args, "reward_dist_weight", 1),
		controlWeight:  readWeight(args, "reward_control_weight", 1),
	}, nil
}

func (r *reacher) reward(distance, squaredAction float64) float64 {
	distanceCost := r.distanceWeight * distance
	controlCost := r.controlWeight * squaredAction
	return -distanceCost - controlCost
}

func (r *reacher) Spec() envs.Spec { return r.spec(len(r.sim.Qpos)+6, 50, "distance") }

func (r *reacher) Reset(seed uint64, out []envs.Outcome) error {
	const reach = 0.2
	r.restart(seed, resetNoise{position: 0.1, speed: 0.005})
	arm := len(r.sim.Qpos) - 2 // The last two joints are the target's.
	target := r.sim.Qpos[arm:]
	for {
		target[0], target[1] = r.uniform(reach), r.uniform(reach)
		if math.Hypot(target[0], target[1]) < reach {
			break
		}
	}
	clear(r.sim.Qvel[arm:])
	r.sim.Refresh()
	r.observe(out[0].Obs)
	return nil
}

func (r *reacher) Step(actions []envs.Action, out []envs.Outcome) error {
	squaredAction, err := r.advance(actions)
	if err != nil {
		return err
	}
	o := &out[0]
	distance := r.observe(o.Obs)
	o.Reward = r.reward(distance, squaredAction)
	o.Stats[0] = distance
	return nil
}

// observe also returns the fingertip's distance from the target.
func (r *reacher) observe(obs []float64) float64 {
	qpos, qvel := r.Joints()
	fingertip, target := r.sim.Point(0), r.sim.Point(1)
	miss := fingertip.Sub(target)
	obs[2], obs[0] = math.Sincos(qpos[0])
	obs[3], obs[1] = math.Sincos(qpos[1])
	n := copy(obs[4:], qpos[2:])
	copy(obs[4+n:], []float64{qvel[0], qvel[1], miss.X, miss.Y})
	return miss.Length()
}

func reacherModel() *physics.Model {
	solid := noContact(physics.Water)
	motor := jointDefaults{Armature: 1, Damping: 1}
	link := geoms(solid.rod(vec{}, vec{X: 0.1}, 0.01))
	arm := chain(
		physics.Body{Name: "upper arm", Pos: vec{Z: 0.01}, Joints: joints(motor.hinge(alongZ, 0, 0)), Geoms: link},
		physics.Body{Name: "forearm", Pos: vec{X: 0.1}, Joints: joints(motor.hinge(alongZ, -3, 3)), Geoms: link},
		physics.Body{Name: "fingertip", Pos: vec{X: 0.11}, Geoms: geoms(solid.ball(vec{}, 0.01))},
	)
	target := physics.Body{
		Name: "target", Pos: xyz(0.1, -0.1, 0.01),
		Joints: joints(
			jointDefaults{Ref: 0.1}.slide(alongX, -0.27, 0.27),
			jointDefaults{Ref: -0.1}.slide(alongY, -0.27, 0.27),
		),
		Geoms: geoms(solid.ball(vec{}, 0.009)),
	}
	return &physics.Model{
		Timestep: 0.01, Integrator: physics.RK4, Gravity: earthGravity, Actuators: motors(0, 1, 200, 200),
		Roots: []physics.Body{arm, target},
	}
}
