package rollout

import "github.com/ppotui/ppotui/internal/policy"

// rewardScaler divides rewards by the running standard deviation of the
// discounted return.
type rewardScaler struct {
	norm    *policy.Normalizer
	moments policy.Moments
	returns []float64 // each seat's, so far in its episode
}

func newRewardScaler(seats int) *rewardScaler {
	return &rewardScaler{policy.NewNormalizer(1), policy.NewMoments(1), make([]float64, seats)}
}

// scale replaces the rewards of one step of a ledger with scaled ones, having first
// counted all of them. An episode's last reward counts towards that episode's
// return, and leaves nothing for the next.
func (r *rewardScaler) scale(b *Ledger, t, steps int, gamma, bound float64) {
	for s := range r.returns {
		if row := s*steps + t; b.endings[row] != padding {
			r.returns[s] = gamma*r.returns[s] + clip(b.rawRewards[row], bound)
			r.norm.Observe(&r.moments, r.returns[s:s+1])
		}
	}
	r.norm.Merge(&r.moments)
	for s := range r.returns {
		row := s*steps + t
		if b.rewards[row] = r.norm.Scale(clip(b.rawRewards[row], bound)); b.endings[row].endsEpisode() {
			r.returns[s] = 0
		}
	}
}

func clip(reward, bound float64) float64 { return min(max(reward, -bound), bound) }

// scoreRewards works out the rewards that the critic learns, within ±bound.
func (c *Cohort) scoreRewards(gamma, bound float64) {
	if c.scaler == nil {
		for row, reward := range c.Ledger.rawRewards {
			c.Ledger.rewards[row] = float32(clip(reward, bound))
		}
		return
	}
	for t := range c.steps {
		c.scaler.scale(c.Ledger, t, c.steps, gamma, bound)
	}
}
