package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
	"github.com/ppotui/ppotui/envs/internal/physics/sim"
)

func newPlanarLocomotion(args *envs.Args, source modelSource, frameSkip int, task locomotionTask) (envs.Env, error) {
	source.check = needFirstJoints("a slide along x, a slide along z and a hinge",
		physics.Slide, physics.Slide, physics.Hinge)
	file, err := source.read(args)
	if err != nil {
		return nil, err
	}
	task.hiddenPositions = readHiddenPositions(args, 1)
	r, err := newRobot(args, file, &sim.Design{Steps: frameSkip}, framing{
		follows:  true,
		min:      envs.Point{X: -1.2, Y: -0.15},
		max:      envs.Point{X: 1.2, Y: 1.9},
		backdrop: floorFromSide,
		colors:   []envs.Color{envs.Blue, envs.Green, envs.Green, envs.Green, envs.Purple},
	})
	if err != nil {
		return nil, err
	}
	return &locomotion{r, task}, nil
}

// planarRootJoints is how many joints freeInPlane returns.
const planarRootJoints = 3

// freeInPlane returns a root's joints. The vertical one reads z in the
// reference pose.
func freeInPlane(z float64) []physics.Joint {
	return joints(
		jointDefaults{}.slide(alongX, 0, 0),
		jointDefaults{Ref: z}.slide(alongZ, 0, 0),
		jointDefaults{}.hinge(alongY, 0, 0),
	)
}

// legged is the body plan that Hopper and Walker2d share: a torso on legs of a
// thigh, a shin and a foot. Each body's origin is at its hinge.
type legged struct {
	legs        int
	skin, floor physics.Surface
	filter      physics.Filter
	joint       jointDefaults
	gear        float64
	// The foot's centre is footAhead of the ankle.
	footAhead, footHalfLength, footFriction float64
}

func (l legged) model() *physics.Model {
	solid := material{Density: physics.Water, Filter: l.filter, Surface: l.skin}
	torso := physics.Body{
		Name: "torso", Pos: xz(0, 1.25),
		Joints: freeInPlane(1.25),
		Geoms:  geoms(solid.tilted(vec{}, 0, 0.05, 0.2)),
	}
	for range l.legs {
		torso.Children = append(torso.Children, l.leg(solid))
	}
	return onFloor(&physics.Model{
		Timestep: 0.002, Integrator: physics.RK4, Gravity: earthGravity,
		Roots:     []physics.Body{torso},
		Actuators: motors(planarRootJoints, 1, times(3*l.legs, l.gear)...),
	}, l.floor)
}

func (l legged) leg(solid material) physics.Body {
	sole := solid
	sole.Surface.Sliding = l.footFriction
	hinge := func(low, high float64) []physics.Joint {
		return joints(l.joint.hinge(vec{Y: -1}, low*degree, high*degree))
	}
	thigh := solid.tilted(xz(0, -0.225), 0, 0.05, 0.225)
	shin := solid.tilted(xz(0, -0.25), 0, 0.04, 0.25)
	foot := sole.tilted(xz(l.footAhead, 0), 90*degree, 0.06, l.footHalfLength)
	return chain(
		physics.Body{Name: "thigh", Pos: xz(0, -0.2), Joints: hinge(-150, 0), Geoms: geoms(thigh)},
		physics.Body{Name: "shin", Pos: xz(0, -0.45), Joints: hinge(-150, 0), Geoms: geoms(shin)},
		physics.Body{Name: "foot", Pos: xz(0, -0.5), Joints: hinge(-45, 45), Geoms: geoms(foot)},
	)
}
