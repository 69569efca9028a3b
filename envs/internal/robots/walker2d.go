package robots

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

// NewWalker2d makes Walker2d-v5, in which a robot with two legs walks along x.
func NewWalker2d(args *envs.Args) (envs.Env, error) {
	const frameSkip = 4
	source := modelSource{id: "Walker2d-v5", stockName: "walker2d_v5.xml", stock: walker2dModel}
	return newPlanarLocomotion(args, source, frameSkip, locomotionTask{
		reward: walker2dReward,
		weights: rewardWeights{
			forward: readWeight(args, "forward_reward_weight", 1),
			control: readWeight(args, "ctrl_cost_weight", 1e-3),
			healthy: readWeight(args, "healthy_reward", 1),
		},
		health: &planarHealth{
			health:     readHealth(args, interval{0.8, 2}),
			angleRange: args.Range("healthy_angle_range", interval{-1, 1}),
			stateRange: unbounded(),
		},
		noise:      readNoise(args, 5e-3, uniformSpeeds),
		speedRange: interval{-10, 10},
	})
}

func walker2dReward(w rewardWeights, t transition) float64 {
	return w.forwardReward(t) - w.controlCost(t) + w.healthyReward(t)
}

func walker2dModel() *physics.Model {
	return legged{
		legs:           2,
		skin:           physics.Surface{Sliding: 0.9, Softness: physics.DefaultSoftness()},
		floor:          physics.Surface{Sliding: 0.7, Softness: physics.DefaultSoftness()},
		joint:          jointDefaults{Armature: 0.01, Damping: 0.1},
		gear:           100,
		filter:         floorOnly,
		footAhead:      0.1,
		footHalfLength: 0.1,
		footFriction:   1.9,
	}.model()
}
