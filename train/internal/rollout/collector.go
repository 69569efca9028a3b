// Package rollout gathers experience: it steps environments on parallel workers,
// keeps the normalisers and the episode statistics, and estimates advantages.
//
// The normalisers stay fixed during a rollout, each environment has its own
// random stream, and all sums run in the order of the environments. So workers
// need not wait for each other within a rollout, and their number changes nothing.
// Each rank steps a share of the environments, and keeps the statistics of all.
package rollout

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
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
	ranks   *ranks.Group
	steps   int
	slots   []*slot
	crew    *crew
	central []*model.Actor // nil unless they act for all workers
	ahead   *ahead         // nil without the async setting
	// boundary is the environments as the last whole rollout left them.
	boundary boundary
	// stats has room for each agent's statistics of one rollout.
	stats []policy.StatSums
}

// Workers returns how many threads step a rank's environments.
func Workers(c *settings.Config, group *ranks.Group) int {
	first, end := group.ShardRange(c.NumEnvs)
	cores := group.Host().Cores
	if c.Async {
		cores = max(1, cores-1) // One is the learner's.
	}
	return min(cmp.Or(c.Workers, cores), end-first)
}

// New returns a collector, which the caller must start or load, and close. There is a
// replica for each member, which estimates values. If central is not nil, that device
// chooses the actions for all the workers at once. Without the async setting it must
// be the replicas' own.
func New(p *policy.Policy, group *ranks.Group, replicas []*model.Replica, central device.Device) (_ *Collector, err error) {
	defer policy.Recover(&err)
	config := &p.Config
	c := &Collector{Episodes: newEpisodes(config.NumEnvs, p.Spec), policy: p, ranks: group, steps: config.NumSteps, boundary: newBoundary(p)}
	for i, m := range p.Members {
		cohort, acting := newCohort(p, m, replicas[i], group), replicas[i]
		if c.Cohorts = append(c.Cohorts, cohort); central == nil {
			continue
		}
		if l := cohort.lagging; l != nil {
			l.central = l.net.On(central)
			acting = l.central
		}
		c.central = append(c.central, acting.NewActor(true))
	}
	for range p.Spec.Agents {
		if c.stats = append(c.stats, policy.NewStatSums(p.Spec)); p.Spec.Agents > 1 {
			c.Agents = append(c.Agents, newEpisodes(config.NumEnvs, p.Spec))
		}
	}
	for number, end := group.ShardRange(config.NumEnvs); number < end; number++ {
		s := &slot{index: len(c.slots), number: number, stream: stream.New()}
		for agent := range p.Spec.Agents {
			s.seats = append(s.seats, c.Cohorts[p.MemberOf(agent)].newSeat(p))
		}
		c.slots = append(c.slots, s)
	}
	if c.crew = newCrew(c, Workers(config, group), replicas); config.Async {
		c.startAhead()
	}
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
	if c.Rest(); c.ahead != nil {
		close(c.ahead.updates)
	}
	c.crew.dismiss()
	for _, s := range c.slots {
		if s.Instance != nil {
			s.Close()
		}
	}
}

// Prime gives the observation normaliser its start, with steps that are neither
// counted nor trained on. A fine-tuned policy has its source's.
func (c *Collector) Prime() error {
	if first := c.Cohorts[0]; first.ObsNorm != nil && first.frozen == nil {
		if err := c.warmUp(); err != nil {
			return fmt.Errorf("warming up %s: %w", c.policy.Config.Env, err)
		}
	}
	return nil
}

// Start begins each environment's first episode.
func (c *Collector) Start() error {
	c.Hand()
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
		seed := s.stream.Open(c.policy.Config.Seed, stream.Start, s.number, update).Uint64()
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
			clear(cohort.frozen.states.Data)
		}
	}
	if err := c.saveEnvs(); err != nil {
		return err
	}
	c.markBoundary()
	return nil
}

// Collect fills the buffer with the rollout of an update, counted from 0. With the async
// setting it then needs [Collector.Adopt]. After an error, which every
// rank gets, the collector can only be saved, as it was before the call.
func (c *Collector) Collect(update int64, gamma float64) (err error) {
	if c.ahead != nil {
		err = c.takeDraft(update)
	} else {
		err = c.gather(update)
	}
	if err == nil {
		err = c.saveEnvs()
	}
	if err := c.ranks.Agree(err); err != nil {
		return err
	}

	c.markBoundary()
	for _, cohort := range c.Cohorts {
		ranks.AllGather(c.ranks, cohort.Ledger.rawRewards, c.policy.Config.NumEnvs)
		ranks.AllGather(c.ranks, cohort.Ledger.endings, c.policy.Config.NumEnvs)
		cohort.scoreRewards(gamma, cmp.Or(c.policy.Config.ClipReward, math.Inf(1)))
		cohort.mergeObservations(c.ranks)
	}
	c.countEpisodes()
	if c.Cohorts[0].frozen != nil {
		return c.crew.run(job{task: consultFrozen})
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

// PoolEstimates fills in the other ranks' advantages and returns, in the ledgers.
func (c *Collector) PoolEstimates() {
	for _, cohort := range c.Cohorts {
		ranks.AllGather(c.ranks, cohort.Ledger.Advantages, c.policy.Config.NumEnvs)
		ranks.AllGather(c.ranks, cohort.Ledger.Returns, c.policy.Config.NumEnvs)
	}
}

// Revalue estimates the buffers' values afresh, with the critics as they are now.
func (c *Collector) Revalue() error {
	if c.ahead != nil {
		return c.estimateAlone(revalue)
	}
	return c.crew.run(job{task: revalue})
}
