package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/physics"
)

var walker2d = compileOnce(func() *physics.Model {
	plan := upright{
		skin:     physics.Surface{Friction: 0.9, Softness: physics.DefaultSoftness()},
		armature: 0.01, damping: 0.1, gear: 100,
		footAhead: 0.1, footHalfLength: 0.1, footFriction: 1.9,
	}
	return &physics.Model{
		Timestep:   0.002,
		Integrator: physics.RK4,
		Floor:      physics.Surface{Friction: 0.7, Softness: physics.DefaultSoftness()},
		Root:       plan.torso(plan.leg(), plan.leg()),
	}
})

// NewWalker2d makes Walker2d-v5.
func NewWalker2d(args *envs.Args) (envs.Env, error) {
	return newRunner(args, walker2d, rules{
		frameSkip:     4,
		controlWeight: 1e-3,
		resetNoise:    5e-3,
		speedClip:     10,
		health:        readHealth(args, [2]float64{0.8, 2}, [2]float64{-1, 1}, anything()),
	})
}
