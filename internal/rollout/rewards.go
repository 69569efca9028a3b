package rollout

import "github.com/ppotui/ppotui/internal/policy"

// rewardScaler divides rewards by the running standard deviation of the
// discounted return.
type rewardScaler struct {
	norm    *policy.Normalizer
	moments policy.Moments
	returns []float64 // each environment's, so far in its episode
}

func newRewardScaler(envs int) *rewardScaler {
	return &rewardScaler{policy.NewNormalizer(1), policy.NewMoments(1), make([]float64, envs)}
}

// observe takes one step's reward from each environment, stride apart.
func (r *rewardScaler) observe(rewards []float64, stride int, gamma float64) {
	for e := range r.returns {
		r.returns[e] = gamma*r.returns[e] + rewards[e*stride]
		r.norm.Observe(&r.moments, r.returns[e:e+1])
	}
	r.norm.Merge(&r.moments)
}

// scale returns an observed reward, scaled. An episode's last reward has counted
// towards that episode's return, and leaves nothing for the next.
func (r *rewardScaler) scale(env int, reward float64, ended bool) float32 {
	if ended {
		r.returns[env] = 0
	}
	return r.norm.Scale(reward)
}
