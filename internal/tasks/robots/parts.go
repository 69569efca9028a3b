package robots

import (
	"math"
	"sync"

	"github.com/ppotui/ppotui/internal/physics"
	"github.com/ppotui/ppotui/internal/physics/planar"
)

const degree = math.Pi / 180

// compileOnce returns a function that compiles a model when first called.
func compileOnce(describe func() *physics.Model) func() (*planar.Robot, error) {
	return sync.OnceValues(func() (*planar.Robot, error) { return planar.Compile(describe()) })
}

// xz is a point in the plane of a planar robot.
func xz(x, z float64) physics.Vec { return physics.Vec{X: x, Z: z} }

// freeInPlane returns a root's joints. The vertical one reads z in the
// reference pose.
func freeInPlane(z float64) []physics.Joint {
	return []physics.Joint{
		{Kind: physics.Slide, Axis: physics.Vec{X: 1}},
		{Kind: physics.Slide, Axis: physics.Vec{Z: 1}, Ref: z},
		{Kind: physics.Hinge, Axis: physics.Vec{Y: 1}},
	}
}

// capsule returns a capsule that is tilted from upright towards x.
func capsule(center physics.Vec, tilt, radius, halfLength float64, surface physics.Surface) physics.Capsule {
	return physics.Capsule{
		Center: center, Axis: xz(math.Sincos(tilt)), Radius: radius, HalfLength: halfLength, Surface: surface,
	}
}

// upright is the plan that Hopper and Walker2d share: a torso on legs of a
// thigh, a shin and a foot. Each body's origin is at its hinge.
type upright struct {
	skin                    physics.Surface
	armature, damping, gear float64
	// The foot's centre is footAhead of the ankle.
	footAhead, footHalfLength, footFriction float64
}

func (u upright) torso(legs ...physics.Body) physics.Body {
	return physics.Body{
		Name: "torso", Pos: xz(0, 1.25), Joints: freeInPlane(1.25),
		Geoms:    []physics.Capsule{capsule(xz(0, 0), 0, 0.05, 0.2, u.skin)},
		Children: legs,
	}
}

func (u upright) leg() physics.Body {
	hinge := func(low, high float64) []physics.Joint {
		return []physics.Joint{{
			Axis: physics.Vec{Y: -1}, Range: [2]float64{low * degree, high * degree}, Limit: physics.DefaultSoftness(),
			Armature: u.armature, Damping: u.damping, Gear: u.gear,
		}}
	}
	sole := u.skin
	sole.Friction = u.footFriction
	foot := physics.Body{
		Name: "foot", Pos: xz(0, -0.5), Joints: hinge(-45, 45),
		Geoms: []physics.Capsule{capsule(xz(u.footAhead, 0), 90*degree, 0.06, u.footHalfLength, sole)},
	}
	shin := physics.Body{
		Name: "shin", Pos: xz(0, -0.45), Joints: hinge(-150, 0),
		Geoms:    []physics.Capsule{capsule(xz(0, -0.25), 0, 0.04, 0.25, u.skin)},
		Children: []physics.Body{foot},
	}
	return physics.Body{
		Name: "thigh", Pos: xz(0, -0.2), Joints: hinge(-150, 0),
		Geoms:    []physics.Capsule{capsule(xz(0, -0.225), 0, 0.05, 0.225, u.skin)},
		Children: []physics.Body{shin},
	}
}
