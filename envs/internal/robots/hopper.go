package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// NewHopper makes Hopper-v5, in which a robot with one leg hops along x.
func NewHopper(args *envs.Args) (envs.Env, error) {
	const frameSkip = 4
	source := modelSource{id: "Hopper-v5", stockName: "hopper.xml", stock: hopperModel}
	return newPlanarLocomotion(args, source, frameSkip, locomotionTask{
		reward: hopperReward,
		weights: rewardWeights{
			forward: readWeight(args, "forward_reward_weight", 1),
			control: readWeight(args, "ctrl_cost_weight", 1e-3),
			healthy: readWeight(args, "healthy_reward", 1),
		},
		health: &planarHealth{
			health:     readHealth(args, interval{0.7, math.Inf(1)}),
			angleRange: args.Range("healthy_angle_range", interval{-0.2, 0.2}),
			stateRange: args.Range("healthy_state_range", interval{-100, 100}),
		},
		noise:      readNoise(args, 5e-3, uniformSpeeds),
		speedRange: interval{-10, 10},
	})
}

// hopperReward is the reward for one step. reward.go has each term's formula.
func hopperReward(w rewardWeights, t transition) float64 {
	return w.forwardReward(t) - w.controlCost(t) + w.healthyReward(t)
}

func hopperModel() *physics.Model {
	softness := physics.DefaultSoftness()
	softness.Near = 0.8
	softness.Far = 0.8
	softness.Width = 0.01
	return legged{
		legs:           1,
		skin:           physics.Surface{Sliding: 0.9, Margin: 0.001, Softness: softness},
		floor:          physics.Surface{Sliding: 1, Margin: 0.001, Softness: softness},
		joint:          jointDefaults{Armature: 1, Damping: 1},
		gear:           200,
		filter:         everything,
		footAhead:      0.065,
		footHalfLength: 0.195,
		footFriction:   2,
	}.model()
}
