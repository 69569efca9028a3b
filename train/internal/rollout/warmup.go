package rollout

import (
	"fmt"

	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// warmUpSteps is how many steps give the observation normaliser its first estimate.
const warmUpSteps = 1000

// WarmUp starts the observation normaliser off, with steps that are neither counted nor
// trained on. A fine-tuned policy has its source's normaliser, and needs none.
func (c *Collector) WarmUp() error {
	if first := c.Groups[0]; first.ObsNorm == nil || first.frozen != nil {
		return nil
	}
	if err := c.observeWarmUp(); err != nil {
		return fmt.Errorf("warming up %s: %w", c.policy.Config.Env, err)
	}
	for _, group := range c.Groups {
		group.ObsNorm.Merge(&group.obsMoments)
	}
	return nil
}

func (c *Collector) observeWarmUp() (err error) {
	defer policy.Recover(&err)
	player, err := c.policy.NewPlayer()
	if err != nil {
		return err
	}
	defer player.Close()
	player.Stochastic = true
	seed := stream.New().Open(c.policy.Config.Seed, stream.WarmUp, 0, 0).Int64()
	for step := range warmUpSteps {
		if step == 0 || player.Ended() {
			if err := player.Begin(seed, step); err != nil {
				return err
			}
		}
		for i, agent := range player.Agents {
			if !agent.Done {
				group := c.Groups[c.policy.MemberOf(i)]
				group.ObsNorm.Observe(&group.obsMoments, agent.Obs)
			}
		}
		if err := player.Act(); err != nil {
			return err
		}
	}
	return nil
}
