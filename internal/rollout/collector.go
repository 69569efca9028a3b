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
	"math"
	"runtime"

	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/stream"
)

// warmUpSteps is how many steps prime the observation normaliser.
const warmUpSteps = 1000

// Collector runs a policy in its environments.
type Collector struct {
	// Cohorts has one for each of the policy's members.
	Cohorts []*Cohort
	// Episodes describes the episodes that have ended. A team's return is its
	// agents' mean, and Agents then has each one's own episodes.
	Episodes *Episodes
	Agents   []*Episodes

	policy  *policy.Policy
	steps   int
	slots   []*slot
	crew    *crew
	central []*model.Actor // nil unless they act for all workers
	// boundary is the environments as the last whole rollout left them.
	boundary boundary
}

// New returns a collector, which the caller must start or load, and close.
// Each worker gets an actor of its own for each member. If central has one for
// each member too, those choose the actions for all the workers at once instead.
func New(p *policy.Policy, newActor func(member int) *model.Actor, central []*model.Actor) (_ *Collector, err error) {
	defer policy.Recover(&err)
	config := &p.Config
	c := &Collector{Episodes: newEpisodes(config.NumEnvs, p.Spec), policy: p, steps: config.NumSteps, central: central, boundary: newBoundary(p)}
	for _, m := range p.Members {
		c.Cohorts = append(c.Cohorts, newCohort(p, m))
	}
	for agent := 0; agent < p.Spec.Agents && p.Spec.Agents > 1; agent++ {
		c.Agents = append(c.Agents, newEpisodes(config.NumEnvs, p.Spec))
	}
	for i := range config.NumEnvs {
		s := &slot{index: i, stream: stream.New()}
		for agent := range p.Spec.Agents {
			s.seats = append(s.seats, c.Cohorts[p.MemberOf(agent)].newSeat(p))
		}
		c.slots = append(c.slots, s)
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
	if c.Cohorts[0].learnsObsNorm() {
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
		for agent, a := range player.Agents {
			if cohort := c.Cohorts[c.policy.MemberOf(agent)]; !a.Done {
				cohort.ObsNorm.Observe(&cohort.moments, a.Obs)
			}
		}
		err = player.Act()
	}
	for _, cohort := range c.Cohorts {
		cohort.ObsNorm.Merge(&cohort.moments)
	}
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
	for _, episodes := range c.Agents {
		episodes.forgetOpen()
	}
	for _, cohort := range c.Cohorts {
		if cohort.scaler != nil {
			clear(cohort.scaler.returns)
		}
		if cohort.frozen != nil {
			clear(cohort.frozen.inputs.States.Data)
		}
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
	if c.Cohorts[0].frozen != nil {
		if err := c.crew.run(job{task: consultFrozen}); err != nil {
			return err
		}
	}
	c.countEpisodes()
	for _, cohort := range c.Cohorts {
		cohort.scoreRewards(gamma, cmp.Or(c.policy.Config.ClipReward, math.Inf(1)))
		if cohort.learnsObsNorm() {
			for _, s := range cohort.seats {
				cohort.moments.Absorb(&s.moments)
			}
			cohort.ObsNorm.Merge(&cohort.moments)
		}
	}
	return nil
}

func (c *Collector) gather(update int64) error {
	if c.central != nil {
		return c.gatherInLockstep(update)
	}
	return c.crew.run(job{task: collectAlone, update: update})
}

// EstimateAdvantages is [Buffer.EstimateAdvantages] for every cohort.
func (c *Collector) EstimateAdvantages(gamma, lambda float64) {
	for _, cohort := range c.Cohorts {
		cohort.EstimateAdvantages(gamma, lambda)
	}
}

// Revalue estimates the buffers' values afresh, with the critics as they are now.
func (c *Collector) Revalue() error { return c.crew.run(job{task: revalue}) }
