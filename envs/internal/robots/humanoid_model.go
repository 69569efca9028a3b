package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs/internal/physics"
)

// humanoidPose is the figures in which the standing humanoid and the lying one
// differ. Their joints' axes are the same, so the lying one is not just turned.
type humanoidPose struct {
	// down is the direction from the head to the feet.
	down vec
	// height is the torso's. The rest are from each part's parent.
	height                                   float64
	head, upperWaist, lowerWaist, hip, ankle vec
	leftHipReach                             float64
}

var (
	standing = humanoidPose{
		down: vec{Z: -1}, height: 1.4, head: vec{Z: 0.19}, upperWaist: xz(-0.01, -0.12), lowerWaist: xz(-0.01, -0.26),
		hip: vec{Z: -0.04}, ankle: vec{Z: -0.45}, leftHipReach: -110,
	}
	lying = humanoidPose{
		down: alongX, height: 0.105, head: vec{X: -0.15}, upperWaist: vec{X: 0.11}, lowerWaist: vec{X: 0.21},
		ankle: xz(0.35, -0.1), leftHipReach: -120,
	}
)

var humanoidFlesh = material{Density: physics.Water, Surface: physics.Surface{Friction: 1, Margin: 0.001, Softness: physics.DefaultSoftness()}}

// muscle returns one of the humanoid's hinges, with its range in degrees.
func muscle(axis vec, low, high, armature, damping, stiffness, gear, anchorZ float64) physics.Joint {
	return bearing{Anchor: vec{Z: anchorZ}, Armature: armature, Damping: damping, Stiffness: stiffness, Gear: gear}.hinge(axis, low*degree, high*degree)
}

func (p *humanoidPose) model() *physics.Model {
	stoop := 2 * math.Atan(-0.002)
	flesh := humanoidFlesh
	pelvis := physics.Body{
		Name: "pelvis", Pos: p.down.Scale(0.165), Pitch: stoop,
		Joints:   joints(muscle(alongX, -35, 35, 0.02, 5, 10, 100, 0.1)),
		Geoms:    geoms(flesh.crossbar(vec{X: -0.02}, 0.07, 0.09)),
		Children: []physics.Body{p.leg(right, 0.008, -110, 0), p.leg(left, 0.01, p.leftHipReach, 1)},
	}
	waist := physics.Body{
		Name: "waist", Pos: p.lowerWaist, Pitch: stoop,
		Joints: joints(muscle(alongZ, -45, 45, 0.02, 5, 20, 100, 0.065), muscle(alongY, -75, 30, 0.02, 5, 10, 100, 0.065)),
		Geoms:  geoms(flesh.crossbar(vec{}, 0.06, 0.06)),
	}
	return &physics.Model{
		Timestep: 0.003, Integrator: physics.RK4, Gravity: earthGravity, Floor: &physics.Floor{Surface: flesh.Surface}, SelfCollision: true,
		ControlLimit: 0.4, MotorOrder: []int{1, 0}, // The rest are in order.
		Roots: []physics.Body{{
			Name: "torso", Pos: vec{Z: p.height}, Joints: joints(physics.Joint{Kind: physics.Free}),
			Geoms:    geoms(flesh.crossbar(vec{}, 0.07, 0.07), flesh.ball(p.head, 0.09), flesh.crossbar(p.upperWaist, 0.06, 0.06)),
			Children: []physics.Body{chain(waist, pelvis), arm(right, -85, 60), arm(left, -60, 85)},
		}},
	}
}

// The sides, as signs of y.
const right, left = -1, 1

func (p *humanoidPose) leg(side, hipArmature, hipReach, kneeStiffness float64) physics.Body {
	flesh, inward := humanoidFlesh, vec{Y: -0.01 * side}
	return chain(
		physics.Body{
			Name: "thigh", Pos: p.hip.Plus(0.1*side, alongY),
			Joints: joints(
				muscle(vec{X: -side}, -25, 5, 0.01, 5, 10, 100, 0),
				muscle(vec{Z: -side}, -60, 35, 0.01, 5, 10, 100, 0),
				muscle(alongY, hipReach, 20, hipArmature, 5, 20, 300, 0),
			),
			Geoms: geoms(flesh.rod(vec{}, inward.Plus(0.34, p.down), 0.06)),
		},
		physics.Body{
			Name: "shin", Pos: inward.Plus(0.403, p.down),
			Joints: joints(muscle(vec{Y: -1}, -160, -2, 0.006, 1, kneeStiffness, 200, 0.02)),
			Geoms:  geoms(flesh.rod(vec{}, p.down.Scale(0.3), 0.049)),
		},
		physics.Body{Name: "foot", Pos: p.ankle, Geoms: geoms(flesh.ball(vec{Z: 0.1}, 0.075))},
	)
}

// arm takes the range of both of the shoulder's hinges.
func arm(side, low, high float64) physics.Body {
	flesh, upper, lower := humanoidFlesh, xyz(1, side, -1), xyz(1, -side, 1)
	return chain(
		physics.Body{
			Name: "upper arm", Pos: xyz(0, 0.17*side, 0.06),
			Joints: joints(muscle(xyz(2, -side, 1), low, high, 0.0068, 1, 1, 25, 0), muscle(xyz(0, side, 1), low, high, 0.0051, 1, 1, 25, 0)),
			Geoms:  geoms(flesh.rod(vec{}, upper.Scale(0.16), 0.04)),
		},
		physics.Body{
			Name: "lower arm", Pos: upper.Scale(0.18),
			Joints: joints(muscle(xyz(0, -1, -side), -90, 50, 0.0028, 1, 0, 25, 0)),
			Geoms:  geoms(flesh.rod(lower.Scale(0.01), lower.Scale(0.17), 0.031), flesh.ball(lower.Scale(0.18), 0.04)),
		},
	)
}
