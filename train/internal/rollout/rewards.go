package rollout

import (
	"math"

	"github.com/ppotui/ppotui/train/policy"
)

// rewardScaler divides rewards by the running standard deviation of the
// discounted return.
type rewardScaler struct {
	norm    *policy.Normalizer
	moments policy.Moments
	returns []float64 // each seat's, so far in its episode

	// seen is nil unless the run fine-tunes. It counts this run's returns alone, where
	// norm may also have the source's.
	seen        *policy.Normalizer
	seenMoments policy.Moments
}

func newRewardScaler(seats int) *rewardScaler {
	return &rewardScaler{
		norm: policy.NewNormalizer(1), moments: policy.NewMoments(1), returns: make([]float64, seats),
		seenMoments: policy.NewMoments(1),
	}
}

// scale replaces the rewards of one step of a ledger with scaled ones, having first
// counted all of them. An episode's last reward counts towards that episode's
// return, and leaves nothing for the next.
func (r *rewardScaler) scale(b *Ledger, t, steps int, gamma, bound float64) {
	for s := range r.returns {
		if row := s*steps + t; b.endings[row] != padding {
			r.returns[s] = gamma*r.returns[s] + clip(b.rawRewards[row], bound)
			r.norm.Observe(&r.moments, r.returns[s:s+1])
			if r.seen != nil {
				r.seen.Observe(&r.seenMoments, r.returns[s:s+1])
			}
		}
	}
	r.norm.Merge(&r.moments)
	if r.seen != nil {
		r.seen.Merge(&r.seenMoments)
	}
	factor := r.factor()
	for s := range r.returns {
		row := s*steps + t
		b.rewards[row] = policy.Bound(factor * clip(b.rawRewards[row], bound))
		if b.endings[row].endsEpisode() {
			r.returns[s] = 0
		}
	}
}

// factor returns what rewards are multiplied by. A source's many returns would long
// outweigh new ones of a far different size, so it keeps the new ones, once scaled, from
// being smaller than 1/[farOff] or spreading so widely that many are clipped.
func (r *rewardScaler) factor() float64 {
	factor := r.norm.InvStd(0)
	if r.seen == nil {
		return factor
	}
	std := math.Sqrt(r.seen.Var[0])
	size := math.Hypot(r.seen.Mean[0], std)
	if size == 0 { // No reward has come yet.
		return factor
	}
	const widestSpread = 2
	return min(max(factor, 1/(farOff*size)), widestSpread/std)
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
