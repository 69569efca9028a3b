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
	returns []float64 // each agent's discounted return, so far in its episode

	// seen is nil unless the run fine-tunes. It counts this run's returns alone, where
	// norm may also have the source's.
	seen        *policy.Normalizer
	seenMoments policy.Moments
}

func newRewardScaler(agents int) *rewardScaler {
	return &rewardScaler{
		norm: policy.NewNormalizer(1), moments: policy.NewMoments(1), returns: make([]float64, agents),
		seenMoments: policy.NewMoments(1),
	}
}

// scale works out the scaled rewards of step t of a batch, having first counted all of
// that step's. An episode's last reward counts towards that episode's return, and leaves
// nothing for the next.
func (r *rewardScaler) scale(batch *GlobalBatch, t, steps int, gamma, bound float64) {
	for agent := range r.returns {
		row := agent*steps + t
		if batch.IsPadding(row) {
			continue
		}
		r.returns[agent] = gamma*r.returns[agent] + clip(batch.rawRewards[row], bound)
		r.norm.Observe(&r.moments, r.returns[agent:agent+1])
		if r.seen != nil {
			r.seen.Observe(&r.seenMoments, r.returns[agent:agent+1])
		}
	}
	r.norm.Merge(&r.moments)
	if r.seen != nil {
		r.seen.Merge(&r.seenMoments)
	}

	factor := r.factor()
	for agent := range r.returns {
		row := agent*steps + t
		batch.rewards[row] = policy.Bound(factor * clip(batch.rawRewards[row], bound))
		if batch.endings[row].endsEpisode() || batch.endings[row] == lifeLost {
			r.returns[agent] = 0
		}
	}
}

// factor returns what rewards are multiplied by. When fine-tuning, the source's many returns
// would long outweigh new ones of a far different size. So the factor is bounded, to keep the
// new returns from being scaled below 1/[farOff], or so widely that many are clipped.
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

// scaleRewards works out the rewards that the critic learns, within ±bound.
func (g *AgentGroup) scaleRewards(gamma, bound float64) {
	if g.rewardScaler == nil {
		for row, reward := range g.Global.rawRewards {
			g.Global.rewards[row] = float32(clip(reward, bound))
		}
		return
	}
	for t := range g.steps {
		g.rewardScaler.scale(g.Global, t, g.steps, gamma, bound)
	}
}
