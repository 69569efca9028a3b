package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/spatial"
)

// The bodies that Reacher's task looks at.
const fingertipBody, targetBody = 2, 3

func reacherModel() *physics.Model {
	flesh, motor := ghost(physics.Water), bearing{Armature: 1, Damping: 1, Gear: 200}
	link := geoms(flesh.rod(vec{}, vec{X: 0.1}, 0.01))
	return &physics.Model{
		Timestep: 0.01, Integrator: physics.RK4, Gravity: earthGravity, ControlLimit: 1,
		Roots: []physics.Body{
			chain(
				physics.Body{Name: "upper arm", Pos: vec{Z: 0.01}, Joints: joints(motor.hinge(alongZ, 0, 0)), Geoms: link},
				physics.Body{Name: "forearm", Pos: vec{X: 0.1}, Joints: joints(motor.hinge(alongZ, -3, 3)), Geoms: link},
				physics.Body{Name: "fingertip", Pos: vec{X: 0.11}, Geoms: geoms(flesh.ball(vec{}, 0.01))},
			),
			{
				Name: "target", Pos: xyz(0.1, -0.1, 0.01), Geoms: geoms(flesh.ball(vec{}, 0.009)),
				Joints: joints(bearing{Ref: 0.1}.slide(alongX, -0.27, 0.27), bearing{Ref: -0.1}.slide(alongY, -0.27, 0.27)),
			},
		},
	}
}

type reacher struct {
	*spatialRobot
	distanceWeight, controlWeight float64
}

// NewReacher makes Reacher-v5.
func NewReacher(args *envs.Args) (envs.Env, error) {
	r, err := newRobot(args, spatial.New, reacherModel(), 2, view{
		elevation: 90 * degree, min: envs.Point{X: -0.26, Y: -0.26}, max: envs.Point{X: 0.26, Y: 0.26},
		backdrop: table(xyz(-0.25, -0.25, 0), xyz(0.25, 0.25, 0)), colors: []envs.Color{envs.Blue, envs.Blue, envs.Green, envs.Red},
	})
	return &reacher{r, weight(args, "reward_dist_weight", 1), weight(args, "reward_control_weight", 1)}, err
}

func (r *reacher) Spec() envs.Spec { return r.spec(10, 50, "distance") }

func (r *reacher) Reset(seed uint64, out []envs.Outcome) error {
	const reach = 0.2
	r.restart(seed, noise{position: 0.1, speed: 0.005})
	target := r.sim.Qpos[2:]
	for target[0] = reach; math.Hypot(target[0], target[1]) >= reach; {
		target[0], target[1] = r.uniform(reach), r.uniform(reach)
	}
	clear(r.sim.Qvel[2:])
	r.sim.Refresh()
	r.observe(out[0].Obs)
	return nil
}

func (r *reacher) Step(actions []envs.Action, out []envs.Outcome) error {
	effort, err := r.advance(actions)
	if err != nil {
		return err
	}
	o := &out[0]
	distance := r.observe(o.Obs)
	o.Reward, o.Stats[0] = -r.distanceWeight*distance-r.controlWeight*effort, distance
	return nil
}

// observe also returns the fingertip's distance from the target.
func (r *reacher) observe(obs []float64) float64 {
	qpos, qvel := r.Joints()
	miss := r.sim.Locate(fingertipBody, vec{}).Sub(r.sim.Locate(targetBody, vec{}))
	obs[2], obs[0] = physics.Sincos(qpos[0])
	obs[3], obs[1] = physics.Sincos(qpos[1])
	copy(obs[4:], []float64{qpos[2], qpos[3], qvel[0], qvel[1], miss.X, miss.Y})
	return miss.Length()
}
