package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

func hopperModel() *physics.Model {
	softness := physics.DefaultSoftness()
	softness.Near, softness.Far, softness.Width = 0.8, 0.8, 0.01
	model := upright{
		skin:      physics.Surface{Friction: 0.9, Margin: 0.001, Softness: softness},
		floor:     physics.Surface{Friction: 1, Margin: 0.001, Softness: softness},
		bearing:   bearing{Armature: 1, Damping: 1, Gear: 200},
		footAhead: 0.065, footHalfLength: 0.195, footFriction: 2,
	}.model(1)
	model.SelfCollision = true
	return model
}

// NewHopper makes Hopper-v5.
func NewHopper(args *envs.Args) (envs.Env, error) {
	state := args.Range("healthy_state_range", interval{-100, 100})
	return newUprightRunner(args, hopperModel(), readPosture(args, interval{0.7, math.Inf(1)}, interval{-0.2, 0.2}, state))
}
