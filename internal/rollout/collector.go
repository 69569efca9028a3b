// Package rollout gathers experience: it steps environments on parallel workers,
// keeps the normalisers and the episode statistics, and estimates advantages.
//
// The normalisers stay fixed during a rollout, each environment has its own
// random stream, and all sums run in the order of the environments. So workers
// need not wait for each other within a rollout, and their number changes nothing.
package rollout

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/stream"
)

// warmUpSteps is how many steps prime the observation normaliser.
const warmUpSteps = 1000

// Collector runs a policy in its environments.
type Collector struct {
	*Buffer
	// Episodes describes the episodes that have ended.
	Episodes *Episodes

	policy   *policy.Policy
	steps    int
	slots    []*slot
	crew     *crew
	lockstep *lockstep     // nil unless one actor acts for all workers
	scaler   *rewardScaler // nil if rewards go in as they are
	moments  policy.Moments
	// boundary is the environments as the last whole rollout left them.
	boundary boundary
}

// New returns a collector, which the caller must start or load, and close.
// Each worker gets an actor of its own. If central is not nil, it chooses the
// actions for all of them at once instead.
func New(p *policy.Policy, newActor func() *model.Actor, central *model.Actor) (_ *Collector, err error) {
	defer policy.Recover(&err)
	config := &p.Config
	c := &Collector{
		Buffer:   newBuffer(int(config.BatchSize()), p.Net.Spec),
		Episodes: newEpisodes(config.NumEnvs, p.Spec),
		policy:   p,
		steps:    config.NumSteps,
		moments:  policy.NewMoments(p.Net.Inputs),
		boundary: newBoundary(config.NumEnvs, p.Net.Inputs),
	}
	if central != nil {
		c.lockstep = newLockstep(central, config.NumEnvs, p.Net.Spec)
	}
	if config.NormReward {
		c.scaler = newRewardScaler(config.NumEnvs)
	}
	for i := range config.NumEnvs {
		c.slots = append(c.slots, newSlot(p, i))
	}
	c.crew = newCrew(c, min(cmp.Or(config.Workers, runtime.GOMAXPROCS(0)), config.NumEnvs), newActor)
	if err := c.crew.run(job{task: makeEnvs}); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Workers returns the number of threads that step the environments.
func (c *Collector) Workers() int { return len(c.crew.workers) }

// Close stops the workers and releases the environments.
func (c *Collector) Close() {
	c.crew.dismiss()
	for _, s := range c.slots {
		if s.Instance != nil {
			s.Close()
		}
	}
}

// Start primes the observation normaliser, with steps that are neither counted
// nor trained on, and begins each environment's first episode.
func (c *Collector) Start() error {
	if c.policy.ObsNorm != nil {
		if err := c.warmUp(); err != nil {
			return fmt.Errorf("warming up %s: %w", c.policy.Config.Env, err)
		}
	}
	return c.restartEpisodes(0)
}

func (c *Collector) warmUp() (err error) {
	defer policy.Recover(&err)
	player, err := c.policy.NewPlayer()
	if err != nil {
		return err
	}
	defer player.Close()
	player.Stochastic = true
	seed := stream.New().Open(c.policy.Config.Seed, stream.WarmUp, 0, 0).Int64()
	for step := 0; step < warmUpSteps && err == nil; step++ {
		if step == 0 || player.Ended() {
			if err := player.Begin(seed, step); err != nil {
				return err
			}
		}
		c.policy.ObsNorm.Observe(&c.moments, player.Obs)
		err = player.Act()
	}
	c.policy.ObsNorm.Merge(&c.moments)
	return err
}

func (c *Collector) restartEpisodes(update int64) (err error) {
	defer policy.Recover(&err)
	for _, s := range c.slots {
		seed := s.stream.Open(c.policy.Config.Seed, stream.Start, s.index, update).Uint64()
		if err := s.Reset(seed); err != nil {
			return s.blame(c.policy, err)
		}
	}
	c.Episodes.forgetOpen()
	if c.scaler != nil {
		clear(c.scaler.returns)
	}
	return c.markBoundary()
}

// Collect fills the buffer with the rollout of an update, counted from 0. After
// an error the collector can only be saved, as it was before the call.
func (c *Collector) Collect(update int64, gamma float64) error {
	if err := c.gather(update); err != nil {
		return err
	}
	if err := c.markBoundary(); err != nil {
		return err
	}
	c.scoreRewards(gamma)
	for _, s := range c.slots {
		c.Episodes.Stats.Absorb(&s.stats)
		c.moments.Absorb(&s.moments)
	}
	if norm := c.policy.ObsNorm; norm != nil {
		norm.Merge(&c.moments)
	}
	return nil
}

func (c *Collector) gather(update int64) error {
	if c.lockstep != nil {
		return c.lockstep.gather(c, update)
	}
	return c.crew.run(job{task: collectAlone, update: update})
}

// Revalue estimates the buffer's values afresh, with the critic as it is now.
func (c *Collector) Revalue() error {
	return c.crew.run(job{task: estimateValues})
}

// scoreRewards goes through the rollout in order of time, adding up episodes
// and scaling rewards.
func (c *Collector) scoreRewards(gamma float64) {
	for t := range c.steps {
		if c.scaler != nil {
			c.scaler.observe(c.rawRewards[t:], c.steps, gamma)
		}
		for e := range c.slots {
			row := e*c.steps + t
			reward, ended := c.rawRewards[row], c.endings[row] == terminated || c.endings[row] == truncated
			c.Episodes.step(e, reward, ended)
			if c.scaler != nil {
				c.rewards[row] = c.scaler.scale(e, reward, ended)
			} else {
				c.rewards[row] = float32(reward)
			}
		}
	}
}
