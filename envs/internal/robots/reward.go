package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// transition is what a locomotion task's reward depends on, of one step.
type transition struct {
	// distance is the metres moved along x, in so many seconds.
	distance, seconds float64
	// squaredAction is the sum of the squares of the action's values.
	squaredAction float64
	healthy       bool
}

// rewardWeights scale the terms from which each locomotion task adds up its reward.
type rewardWeights struct {
	forward, control, healthy float64
}

// forwardReward pays for velocity along x.
func (w rewardWeights) forwardReward(t transition) float64 {
	return w.forward * t.distance / t.seconds
}

// controlCost charges for large actions.
func (w rewardWeights) controlCost(t transition) float64 {
	return w.control * t.squaredAction
}

// healthyReward pays for a step after which the robot has not fallen.
func (w rewardWeights) healthyReward(t transition) float64 {
	if !t.healthy {
		return 0
	}
	return w.healthy
}

func readWeight(args *envs.Args, key string, fallback float64) float64 {
	return args.Float(key, fallback, math.Inf(-1), math.Inf(1))
}

func sumOfSquares(values []float64) (sum float64) {
	for _, v := range values {
		sum += v * v
	}
	return sum
}
