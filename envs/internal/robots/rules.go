package robots

import (
	"math"

	"github.com/ppotui/ppotui/envs"
)

// interval is a range of values, lowest first.
type interval [2]float64

// anything is the interval that excludes no finite value.
func anything() interval { return interval{math.Inf(-1), math.Inf(1)} }

// holds reports whether the values lie strictly inside.
func (r interval) holds(values ...float64) bool {
	for _, v := range values {
		if v <= r[0] || v >= r[1] {
			return false
		}
	}
	return true
}

func (r interval) clip(v float64) float64 { return min(max(v, r[0]), r[1]) }

func weight(args *envs.Args, key string, fallback float64) float64 {
	return args.Float(key, fallback, math.Inf(-1), math.Inf(1))
}

// readHidden returns how many of the first joint positions an observation leaves out.
func readHidden(args *envs.Args, horizontal int) int {
	if args.Bool("exclude_current_positions_from_observation", true) {
		return horizontal
	}
	return 0
}

// health is what comes of staying upright, for a robot that can fall.
type health struct {
	reward     float64
	terminates bool
	z          interval
}

func readHealth(args *envs.Args, reward float64, z interval) health {
	return health{weight(args, "healthy_reward", reward), args.Bool("terminate_when_unhealthy", true), args.Range("healthy_z_range", z)}
}

// judge pays for a healthy step, or ends the episode.
func (h *health) judge(o *envs.Outcome, healthy bool) {
	if healthy {
		o.Reward += h.reward
	} else {
		o.Terminated = h.terminates
	}
}

// stride is the reward for moving along x with little effort.
type stride struct {
	forwardWeight, controlWeight float64
}

func readStride(args *envs.Args, forwardWeight, controlWeight float64) stride {
	return stride{weight(args, "forward_reward_weight", forwardWeight), weight(args, "ctrl_cost_weight", controlWeight)}
}

func (s stride) reward(distance, seconds, effort float64) float64 {
	return s.forwardWeight*distance/seconds - s.controlWeight*effort
}

func sumOfSquares(values []float64) (sum float64) {
	for _, v := range values {
		sum += v * v
	}
	return sum
}
