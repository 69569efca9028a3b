package rollout

import (
	"errors"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// warmUpSteps is how many steps give the observation normaliser its first estimate.
const warmUpSteps = 1000

// NeedsWarmUp reports whether the observation normaliser has yet to see anything. A
// fine-tuned policy has its source's normaliser.
func (c *Collector) NeedsWarmUp() bool {
	first := c.Groups[0]
	return first.ObsNorm != nil && first.frozen == nil && first.ObsNorm.Count < 1
}

// WarmUp starts the observation normaliser off, with steps that are neither counted nor
// trained on. It gives up, and changes nothing, if they take longer than patience.
// [Collector.Start] must follow.
func (c *Collector) WarmUp(patience time.Duration) error {
	if !c.NeedsWarmUp() {
		return nil
	}
	defer c.warmUpStepsTaken.Store(0)
	err := c.observeWarmUp(patience)
	for _, group := range c.Groups {
		if err == nil {
			group.ObsNorm.Merge(&group.obsMoments)
		}
		group.obsMoments.Clear()
	}
	if err != nil && !errors.Is(err, errTooSlow) {
		return fmt.Errorf("warming up %s: %w", c.policy.Config.Env, err)
	}
	return nil
}

var errTooSlow = errors.New("the warm-up takes too long")

func (c *Collector) observeWarmUp(patience time.Duration) (err error) {
	defer policy.Recover(&err)
	warming := *c.policy
	if warming.Config.OneInstance {
		warming.Borrowed = c.FirstInstance().Env
	}
	player, err := warming.NewPlayer()
	if err != nil {
		return err
	}
	defer player.Close()
	player.Stochastic = true
	seed := stream.New().Open(c.policy.Config.Seed, stream.WarmUp, 0, 0).Int64()
	began := time.Now()
	for step := range warmUpSteps {
		switch {
		case c.Interrupted.Load():
			return ErrInterrupted
		case time.Since(began) > patience:
			return errTooSlow
		}
		c.warmUpStepsTaken.Add(1)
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
