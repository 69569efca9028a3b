package rollout

import "github.com/ppotui/ppotui/train/checkpoint"

// ImportRewardScale takes the statistics by which another trainer scaled the rewards that its critic learnt.
func (c *Collector) ImportRewardScale(imported *checkpoint.Checkpoint) error {
	tape := imported.Loading()
	for _, group := range c.Groups {
		if group.rewardScaler != nil {
			group.rewardScaler.norm.State(tape, group.Prefix+"reward_norm")
		}
	}
	return tape.Err()
}
