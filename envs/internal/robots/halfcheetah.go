package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// NewHalfCheetah makes HalfCheetah-v5, in which a robot with two legs runs along x.
func NewHalfCheetah(args *envs.Args) (envs.Env, error) {
	const frameSkip = 5
	source := modelSource{id: "HalfCheetah-v5", stockName: "half_cheetah.xml", stock: halfCheetahModel}
	return newPlanarLocomotion(args, source, frameSkip, locomotionTask{
		reward: halfCheetahReward,
		weights: rewardWeights{
			forward: readWeight(args, "forward_reward_weight", 1),
			control: readWeight(args, "ctrl_cost_weight", 0.1),
		},
		noise:      readNoise(args, 0.1, normalSpeeds),
		speedRange: unbounded(),
	})
}

func halfCheetahReward(w rewardWeights, t transition) float64 {
	return w.forwardReward(t) - w.controlCost(t)
}

// cheetahPart is the joint and the capsule of one body in a HalfCheetah's leg.
type cheetahPart struct {
	name               string
	pos                vec
	low, high          float64
	stiffness, damping float64
	center             vec
	tilt, halfLength   float64
}

func halfCheetahModel() *physics.Model {
	const radius = 0.046
	softness := physics.DefaultSoftness()
	softness.Near, softness.Far, softness.Width = 0, 0.8, 0.01
	skin := physics.Surface{Sliding: 0.4, Softness: softness}
	solid := material{Density: physics.Water, Filter: floorOnly, Surface: skin}
	limit := skin.Softness
	limit.Width = 0.03

	leg := func(parts []cheetahPart) physics.Body {
		var bodies []physics.Body
		for _, p := range parts {
			motor := jointDefaults{Armature: 0.1, Damping: p.damping, Stiffness: p.stiffness}
			hinge := motor.hinge(alongY, p.low, p.high)
			hinge.Limit = limit
			capsule := solid.tilted(p.center, p.tilt, radius, p.halfLength)
			bodies = append(bodies, physics.Body{Name: p.name, Pos: p.pos, Joints: joints(hinge), Geoms: geoms(capsule)})
		}
		return chain(bodies...)
	}
	back := leg([]cheetahPart{
		{"back thigh", xz(-0.5, 0), -0.52, 1.05, 240, 6, xz(0.1, -0.13), -3.8, 0.145},
		{"back shin", xz(0.16, -0.25), -0.785, 0.785, 180, 4.5, xz(-0.14, -0.07), -2.03, 0.15},
		{"back foot", xz(-0.28, -0.14), -0.4, 0.785, 120, 3, xz(0.03, -0.097), -0.27, 0.094},
	})
	front := leg([]cheetahPart{
		{"front thigh", xz(0.5, 0), -1, 0.7, 180, 4.5, xz(-0.07, -0.12), 0.52, 0.133},
		{"front shin", xz(-0.14, -0.24), -1.2, 0.87, 120, 3, xz(0.065, -0.09), -0.6, 0.106},
		{"front foot", xz(0.13, -0.18), -0.5, 0.5, 60, 1.5, xz(0.045, -0.07), -0.6, 0.07},
	})
	return onFloor(&physics.Model{
		Timestep: 0.01, Integrator: physics.Euler, Gravity: earthGravity, TotalMass: 14,
		Actuators: motors(planarRootJoints, 1, 120, 90, 60, 120, 60, 30),
		Roots: []physics.Body{{
			Name: "torso", Pos: xz(0, 0.7), Joints: freeInPlane(0),
			Geoms:    geoms(solid.tilted(vec{}, 90*degree, radius, 0.5), solid.tilted(xz(0.6, 0.1), 0.87, radius, 0.15)),
			Children: []physics.Body{back, front},
		}},
	}, skin)
}
