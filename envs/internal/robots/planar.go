package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/planar"
)

func newPlanarRunner(args *envs.Args, model *physics.Model, frameSkip int, g gait) (envs.Env, error) {
	g.hidden = readHidden(args, 1)
	r, err := newRobot(args, planar.New, model, frameSkip, view{
		follows: true, min: envs.Point{X: -1.2, Y: -0.15}, max: envs.Point{X: 1.2, Y: 1.9}, backdrop: markedFloor,
		colors: []envs.Color{envs.Blue, envs.Green, envs.Green, envs.Green, envs.Purple},
	})
	return &runner[*planar.Sim]{r, g}, err
}

// freeInPlane returns a root's joints. The vertical one reads z in the
// reference pose.
func freeInPlane(z float64) []physics.Joint {
	return joints(bearing{}.slide(alongX, 0, 0), bearing{Ref: z}.slide(alongZ, 0, 0), bearing{}.hinge(alongY, 0, 0))
}

// upright is the plan that Hopper and Walker2d share: a torso on legs of a
// thigh, a shin and a foot. Each body's origin is at its hinge.
type upright struct {
	skin, floor physics.Surface
	bearing     bearing
	// The foot's centre is footAhead of the ankle.
	footAhead, footHalfLength, footFriction float64
}

func (u upright) model(legs int) *physics.Model {
	flesh := material{Density: physics.Water, Surface: u.skin}
	sole := flesh
	sole.Surface.Friction = u.footFriction
	hinge := func(low, high float64) []physics.Joint {
		return joints(u.bearing.hinge(vec{Y: -1}, low*degree, high*degree))
	}
	torso := physics.Body{Name: "torso", Pos: xz(0, 1.25), Joints: freeInPlane(1.25), Geoms: geoms(flesh.tilted(vec{}, 0, 0.05, 0.2))}
	for range legs {
		torso.Children = append(torso.Children, chain(
			physics.Body{Name: "thigh", Pos: xz(0, -0.2), Joints: hinge(-150, 0), Geoms: geoms(flesh.tilted(xz(0, -0.225), 0, 0.05, 0.225))},
			physics.Body{Name: "shin", Pos: xz(0, -0.45), Joints: hinge(-150, 0), Geoms: geoms(flesh.tilted(xz(0, -0.25), 0, 0.04, 0.25))},
			physics.Body{Name: "foot", Pos: xz(0, -0.5), Joints: hinge(-45, 45), Geoms: geoms(sole.tilted(xz(u.footAhead, 0), 90*degree, 0.06, u.footHalfLength))},
		))
	}
	return &physics.Model{
		Timestep: 0.002, Integrator: physics.RK4, Gravity: earthGravity, ControlLimit: 1,
		Floor: &physics.Floor{Surface: u.floor}, Roots: []physics.Body{torso},
	}
}

// newUprightRunner makes the task that Hopper and Walker2d share.
func newUprightRunner(args *envs.Args, model *physics.Model, p *posture) (envs.Env, error) {
	return newPlanarRunner(args, model, 4, gait{
		stride: readStride(args, 1, 1e-3), noise: readNoise(args, 5e-3, false), speeds: interval{-10, 10}, posture: p,
	})
}
