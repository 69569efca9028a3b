package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/physics"
)

// cheetahPart is one row of figures for a HalfCheetah's leg.
type cheetahPart struct {
	name                     string
	pos                      physics.Vec
	low, high                float64
	stiffness, damping, gear float64
	center                   physics.Vec
	tilt, halfLength         float64
}

var halfCheetah = compileOnce(func() *physics.Model {
	const radius = 0.046
	skin := physics.Surface{Friction: 0.4, Softness: physics.Softness{TimeConstant: 0.02, DampingRatio: 1, Far: 0.8, Width: 0.01}}
	limit := skin.Softness
	limit.Width = 0.03

	// leg hangs each part from the one before.
	leg := func(parts []cheetahPart) physics.Body {
		var below []physics.Body
		for i := len(parts) - 1; i >= 0; i-- {
			p := parts[i]
			below = []physics.Body{{
				Name: p.name, Pos: p.pos,
				Joints: []physics.Joint{{
					Axis: physics.Vec{Y: 1}, Range: [2]float64{p.low, p.high}, Limit: limit,
					Armature: 0.1, Damping: p.damping, Stiffness: p.stiffness, Gear: p.gear,
				}},
				Geoms:    []physics.Capsule{capsule(p.center, p.tilt, radius, p.halfLength, skin)},
				Children: below,
			}}
		}
		return below[0]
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
		Timestep:   0.01,
		Integrator: physics.Euler,
		TotalMass:  14,
		Floor:      skin,
		Root: physics.Body{
			Name: "torso", Pos: xz(0, 0.7), Joints: freeInPlane(0),
			Geoms: []physics.Capsule{
				capsule(xz(0, 0), 90*degree, radius, 0.5, skin),
				capsule(xz(0.6, 0.1), 0.87, radius, 0.15, skin),
			},
			Children: []physics.Body{back, front},
		},
	}
})

// NewHalfCheetah makes HalfCheetah-v5.
func NewHalfCheetah(args *envs.Args) (envs.Env, error) {
	return newRunner(args, halfCheetah, rules{
		frameSkip:      5,
		controlWeight:  0.1,
		resetNoise:     0.1,
		gaussianSpeeds: true,
		speedClip:      math.Inf(1),
	})
}
