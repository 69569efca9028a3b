package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

func walker2dModel() *physics.Model {
	return upright{
		skin:      physics.Surface{Friction: 0.9, Softness: physics.DefaultSoftness()},
		floor:     physics.Surface{Friction: 0.7, Softness: physics.DefaultSoftness()},
		bearing:   bearing{Armature: 0.01, Damping: 0.1, Gear: 100},
		footAhead: 0.1, footHalfLength: 0.1, footFriction: 1.9,
	}.model(2)
}

// NewWalker2d makes Walker2d-v5.
func NewWalker2d(args *envs.Args) (envs.Env, error) {
	return newUprightRunner(args, walker2dModel(), readPosture(args, interval{0.8, 2}, interval{-1, 1}, anything()))
}
