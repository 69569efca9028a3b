package robots

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// humanoidPose is the dimensions in which the standing humanoid and the lying one
// differ. Their joints' axes are the same, so the lying one is not just turned.
type humanoidPose struct {
	// down is the direction from the head to the feet.
	down vec
	// height is the torso's above the floor. Each vector is from a part's parent to the part.
	height                                   float64
	head, upperWaist, lowerWaist, hip, ankle vec
	// leftHipLow is the low end of the range of the left hip's swing, in degrees.
	leftHipLow float64
}

var (
	standing = humanoidPose{
		down: vec{Z: -1}, height: 1.4, head: vec{Z: 0.19}, upperWaist: xz(-0.01, -0.12), lowerWaist: xz(-0.01, -0.26),
		hip: vec{Z: -0.04}, ankle: vec{Z: -0.45}, leftHipLow: -110,
	}
	lying = humanoidPose{
		down: alongX, height: 0.105, head: vec{X: -0.15}, upperWaist: vec{X: 0.11}, lowerWaist: vec{X: 0.21},
		ankle: xz(0.35, -0.1), leftHipLow: -120,
	}
)

var humanoidMaterial = material{
	Density: physics.Water,
	Filter:  everything,
	Surface: physics.Surface{Sliding: 1, Margin: 0.001, Softness: physics.DefaultSoftness()},
}

// motorHinge returns one of the humanoid's hinges, with its range in degrees.
func motorHinge(axis vec, low, high, armature, damping, stiffness, anchorZ float64) physics.Joint {
	motor := jointDefaults{Anchor: vec{Z: anchorZ}, Armature: armature, Damping: damping, Stiffness: stiffness}
	return motor.hinge(axis, low*degree, high*degree)
}

func (p *humanoidPose) model() *physics.Model {
	pitch := physics.Turn(alongY, 2*math.Atan(-0.002))
	solid := humanoidMaterial
	pelvis := physics.Body{
		Name: "pelvis", Pos: p.down.Scale(0.165), Rot: pitch,
		Joints:   joints(motorHinge(alongX, -35, 35, 0.02, 5, 10, 0.1)),
		Geoms:    geoms(solid.crossbar(vec{X: -0.02}, 0.07, 0.09)),
		Children: []physics.Body{p.leg(right, 0.008, -110, 0), p.leg(left, 0.01, p.leftHipLow, 1)},
	}
	waist := physics.Body{
		Name: "waist", Pos: p.lowerWaist, Rot: pitch,
		Joints: joints(
			motorHinge(alongZ, -45, 45, 0.02, 5, 20, 0.065),
			motorHinge(alongY, -75, 30, 0.02, 5, 10, 0.065),
		),
		Geoms: geoms(solid.crossbar(vec{}, 0.06, 0.06)),
	}
	legGears := []float64{100, 100, 300, 200}
	actuators := motors(1, 0.4, slices.Concat(times(3, 100), legGears, legGears, times(6, 25))...)
	actuators[0], actuators[1] = actuators[1], actuators[0] // The rest are in the joints' order.
	return onFloor(&physics.Model{
		Timestep: 0.003, Integrator: physics.RK4, Gravity: earthGravity, Actuators: actuators,
		Roots: []physics.Body{{
			Name: "torso", Pos: vec{Z: p.height}, Joints: joints(physics.Joint{Kind: physics.Free}),
			Geoms: geoms(
				solid.crossbar(vec{}, 0.07, 0.07),
				solid.ball(p.head, 0.09),
				solid.crossbar(p.upperWaist, 0.06, 0.06),
			),
			Children: []physics.Body{chain(waist, pelvis), arm(right, -85, 60), arm(left, -60, 85)},
		}},
	}, solid.Surface)
}

// The sides, as signs of y.
const right, left = -1, 1

func (p *humanoidPose) leg(side, hipArmature, hipLow, kneeStiffness float64) physics.Body {
	solid := humanoidMaterial
	inward := vec{Y: -0.01 * side}
	return chain(
		physics.Body{
			Name: "thigh", Pos: p.hip.Plus(0.1*side, alongY),
			Joints: joints(
				motorHinge(vec{X: -side}, -25, 5, 0.01, 5, 10, 0),
				motorHinge(vec{Z: -side}, -60, 35, 0.01, 5, 10, 0),
				motorHinge(alongY, hipLow, 20, hipArmature, 5, 20, 0),
			),
			Geoms: geoms(solid.rod(vec{}, inward.Plus(0.34, p.down), 0.06)),
		},
		physics.Body{
			Name: "shin", Pos: inward.Plus(0.403, p.down),
			Joints: joints(motorHinge(vec{Y: -1}, -160, -2, 0.006, 1, kneeStiffness, 0.02)),
			Geoms:  geoms(solid.rod(vec{}, p.down.Scale(0.3), 0.049)),
		},
		physics.Body{Name: "foot", Pos: p.ankle, Geoms: geoms(solid.ball(vec{Z: 0.1}, 0.075))},
	)
}

// arm takes the range of both of the shoulder's hinges.
func arm(side, low, high float64) physics.Body {
	solid := humanoidMaterial
	upper, lower := xyz(1, side, -1), xyz(1, -side, 1)
	return chain(
		physics.Body{
			Name: "upper arm", Pos: xyz(0, 0.17*side, 0.06),
			Joints: joints(
				motorHinge(xyz(2, -side, 1), low, high, 0.0068, 1, 1, 0),
				motorHinge(xyz(0, side, 1), low, high, 0.0051, 1, 1, 0),
			),
			Geoms: geoms(solid.rod(vec{}, upper.Scale(0.16), 0.04)),
		},
		physics.Body{
			Name: "lower arm", Pos: upper.Scale(0.18),
			Joints: joints(motorHinge(xyz(0, -1, -side), -90, 50, 0.0028, 1, 0, 0)),
			Geoms:  geoms(solid.rod(lower.Scale(0.01), lower.Scale(0.17), 0.031), solid.ball(lower.Scale(0.18), 0.04)),
		},
	)
}
