package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// cheetahPart is one row of figures for a HalfCheetah's leg.
type cheetahPart struct {
	name                     string
	pos                      vec
	low, high                float64
	stiffness, damping, gear float64
	center                   vec
	tilt, halfLength         float64
}

func halfCheetahModel() *physics.Model {
	const radius = 0.046
	skin := physics.Surface{Friction: 0.4, Softness: physics.Softness{TimeConstant: 0.02, DampingRatio: 1, Far: 0.8, Width: 0.01}}
	flesh := material{Density: physics.Water, Surface: skin}
	limit := skin.Softness
	limit.Width = 0.03

	leg := func(parts []cheetahPart) physics.Body {
		var bodies []physics.Body
		for _, p := range parts {
			hinge := bearing{Armature: 0.1, Damping: p.damping, Stiffness: p.stiffness, Gear: p.gear}.hinge(alongY, p.low, p.high)
			hinge.Limit = limit
			bodies = append(bodies, physics.Body{Name: p.name, Pos: p.pos, Joints: joints(hinge), Geoms: geoms(flesh.tilted(p.center, p.tilt, radius, p.halfLength))})
		}
		return chain(bodies...)
	}
	back := leg([]cheetahPart{
		{"back thigh", xz(-0.5, 0), -0.52, 1.05, 240, 6, 120, xz(0.1, -0.13), -3.8, 0.145},
		{"back shin", xz(0.16, -0.25), -0.785, 0.785, 180, 4.5, 90, xz(-0.14, -0.07), -2.03, 0.15},
		{"back foot", xz(-0.28, -0.14), -0.4, 0.785, 120, 3, 60, xz(0.03, -0.097), -0.27, 0.094},
	})
	front := leg([]cheetahPart{
		{"front thigh", xz(0.5, 0), -1, 0.7, 180, 4.5, 120, xz(-0.07, -0.12), 0.52, 0.133},
		{"front shin", xz(-0.14, -0.24), -1.2, 0.87, 120, 3, 60, xz(0.065, -0.09), -0.6, 0.106},
		{"front foot", xz(0.13, -0.18), -0.5, 0.5, 60, 1.5, 30, xz(0.045, -0.07), -0.6, 0.07},
	})
	return &physics.Model{
		Timestep: 0.01, Integrator: physics.Euler, Gravity: earthGravity, ControlLimit: 1, TotalMass: 14,
		Floor: &physics.Floor{Surface: skin},
		Roots: []physics.Body{{
			Name: "torso", Pos: xz(0, 0.7), Joints: freeInPlane(0),
			Geoms:    geoms(flesh.tilted(vec{}, 90*degree, radius, 0.5), flesh.tilted(xz(0.6, 0.1), 0.87, radius, 0.15)),
			Children: []physics.Body{back, front},
		}},
	}
}

// NewHalfCheetah makes HalfCheetah-v5.
func NewHalfCheetah(args *envs.Args) (envs.Env, error) {
	return newPlanarRunner(args, halfCheetahModel(), 5, gait{stride: readStride(args, 1, 0.1), noise: readNoise(args, 0.1, true), speeds: anything()})
}
