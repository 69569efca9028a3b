package rollout

import "github.com/ppotui/ppotui/internal/ranks"

// EstimateAdvantages fills in the advantages and the returns by generalised
// advantage estimation (Schulman et al., 2016):
//
//	A(t) = r(t) + γ·V(t+1) − V(t) + γ·λ·A(t+1)
//
// Every ending cuts the trace, and only a termination or a lost life makes V(t+1) zero.
func (b *Buffer) EstimateAdvantages(gamma, lambda float64) {
	var advantage, nextValue float64
	for row := len(b.rewards) - 1; row >= 0; row-- {
		switch b.endings[row] {
		case continues:
		case padding, unused, unanswered:
			b.Advantages[row], b.Returns[row] = 0, 0
			advantage, nextValue = 0, float64(b.Values[row])
			continue
		case terminated, lifeLost:
			advantage, nextValue = 0, 0
		case truncated, unfinished:
			advantage, nextValue = 0, float64(b.bootstrapValues[row])
		}
		value := float64(b.Values[row])
		tdError := float64(b.rewards[row]) + gamma*nextValue - value
		advantage = tdError + gamma*lambda*advantage
		b.Advantages[row] = float32(advantage)
		b.Returns[row] = float32(advantage + value)
		nextValue = value
	}
}

// EstimateAdvantages is [Buffer.EstimateAdvantages] for every group.
func (c *Collector) EstimateAdvantages(gamma, lambda float64) {
	for _, group := range c.Groups {
		group.EstimateAdvantages(gamma, lambda)
	}
}

// GatherAdvantages fills in the other ranks' advantages and returns, in the global batches.
func (c *Collector) GatherAdvantages() {
	for _, group := range c.Groups {
		ranks.AllGather(c.peers, group.Global.Advantages, c.policy.Config.NumEnvs)
		ranks.AllGather(c.peers, group.Global.Returns, c.policy.Config.NumEnvs)
	}
}

// RecomputeValues estimates the buffers' values afresh, with the critics as they are now.
func (c *Collector) RecomputeValues() error {
	if c.background != nil {
		return c.estimateOnCaller(recomputeValues)
	}
	return c.pool.run(job{task: recomputeValues})
}
