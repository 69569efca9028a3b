package rollout

import (
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// warmUpSteps is how many steps give the observation normaliser its first estimate.
const warmUpSteps = 1000

// NeedsWarmUp reports whether the observation normaliser has yet to see anything. A
// fine-tuned policy has its source's normaliser.
func (c *Collector) NeedsWarmUp() bool {
	hasNormalizer := func(g *AgentGroup) bool { return g.ObsNorm != nil && g.frozen == nil }
	hasSeenAny := func(g *AgentGroup) bool { return g.ObsNorm != nil && g.ObsNorm.Count >= 1 }
	return slices.ContainsFunc(c.Groups, hasNormalizer) && !slices.ContainsFunc(c.Groups, hasSeenAny)
}

// warmUp is one that has begun.
type warmUp struct {
	player *policy.Player
	seed   int64
	step   int
	// moments has one for each group.
	moments []policy.Moments
}

// WarmUp starts the observation normaliser off, with steps that are neither counted nor
// trained on. It returns early when pauses says so, and the next call goes on from there.
// [Collector.Start] must follow its end.
func (c *Collector) WarmUp(pauses func() bool) error {
	if !c.NeedsWarmUp() {
		return nil
	}
	defer c.warmUpStepsTaken.Store(0)
	if err := c.continueWarmUp(pauses); err != nil {
		c.discardWarmUp()
		return fmt.Errorf("warming up %s: %w", c.policy.Config.Env, err)
	}
	if c.warmUp.step < warmUpSteps {
		return nil
	}
	for i, group := range c.Groups {
		if group.ObsNorm != nil {
			group.ObsNorm.Merge(&c.warmUp.moments[i])
		}
	}
	c.discardWarmUp()
	return nil
}

func (c *Collector) continueWarmUp(pauses func() bool) (err error) {
	defer policy.Recover(&err)
	if c.warmUp == nil {
		c.warmUp, err = c.newWarmUp()
		if err != nil {
			return err
		}
	}
	for w := c.warmUp; w.step < warmUpSteps && !pauses(); w.step++ {
		if c.Interrupted.Load() {
			return ErrInterrupted
		}
		c.warmUpStepsTaken.Store(int64(w.step + 1))
		if err := w.takeStep(c.policy); err != nil {
			return err
		}
	}
	return nil
}

func (c *Collector) newWarmUp() (*warmUp, error) {
	warming := *c.policy
	if warming.Config.OneInstance {
		warming.Borrowed = c.FirstInstance().Env
	}
	player, err := warming.NewPlayer()
	if err != nil {
		return nil, err
	}
	player.Stochastic = true
	w := &warmUp{player: player, seed: stream.New().Open(c.policy.Config.Seed, stream.WarmUp, 0, 0).Int64()}
	for _, group := range c.Groups {
		w.moments = append(w.moments, policy.NewMoments(group.Observation.Size))
	}
	return w, nil
}

func (w *warmUp) takeStep(p *policy.Policy) error {
	if w.step == 0 || w.player.Ended() {
		if err := w.player.Begin(w.seed, w.step); err != nil {
			return err
		}
	}
	for i := range w.player.Agents {
		agent, member := &w.player.Agents[i], p.MemberOf(i)
		if norm := p.Members[member].ObsNorm; norm != nil && agent.ActsNext() {
			norm.Observe(&w.moments[member], agent.Vector())
		}
	}
	return w.player.Act()
}

// discardWarmUp forgets one that has begun.
func (c *Collector) discardWarmUp() {
	if c.warmUp != nil {
		c.warmUp.player.Close()
		c.warmUp = nil
	}
}
