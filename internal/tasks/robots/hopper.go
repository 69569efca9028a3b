package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/physics"
)

var hopper = compileOnce(func() *physics.Model {
	softness := physics.DefaultSoftness()
	softness.Near, softness.Far, softness.Width = 0.8, 0.8, 0.01
	plan := upright{
		skin:     physics.Surface{Friction: 0.9, Margin: 0.001, Softness: softness},
		armature: 1, damping: 1, gear: 200,
		footAhead: 0.065, footHalfLength: 0.195, footFriction: 2,
	}
	return &physics.Model{
		Timestep:      0.002,
		Integrator:    physics.RK4,
		Floor:         physics.Surface{Friction: 1, Margin: 0.001, Softness: softness},
		SelfCollision: true,
		Root:          plan.torso(plan.leg()),
	}
})

// NewHopper makes Hopper-v5.
func NewHopper(args *envs.Args) (envs.Env, error) {
	state := args.Range("healthy_state_range", [2]float64{-100, 100})
	return newRunner(args, hopper, rules{
		frameSkip:     4,
		controlWeight: 1e-3,
		resetNoise:    5e-3,
		speedClip:     10,
		health:        readHealth(args, [2]float64{0.7, math.Inf(1)}, [2]float64{-0.2, 0.2}, state),
	})
}
