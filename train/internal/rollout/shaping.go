package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/train/policy"
)

// followRewardWeights gives the environments the weights of the policy's config, if those
// have changed, or if an evaluation may have given the one instance others.
//
// A rollout that was collected ahead has the old weights. It is collected again, as it would be
// after a resume, unless the environments cannot go back.
func (c *Collector) followRewardWeights(update int64) (err error) {
	defer policy.Recover(&err)
	config := &c.policy.Config
	if slices.Equal(c.rewardWeights, config.RewardWeights) && !config.OneInstance {
		return nil
	}
	c.rewardWeights = config.RewardWeights
	for _, env := range c.envs {
		config.WeighRewards(env.Env)
	}
	_, canGoBack := c.FirstInstance().Env.(envs.Saver)
	if c.background != nil && c.background.collected && canGoBack {
		c.discardBackground()
		_, err = c.RestoreEnvs(update)
	}
	return err
}
