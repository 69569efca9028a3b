// Package rollout collects experience: it steps environments on parallel workers,
// keeps the normalisers and the episode statistics, and estimates advantages.
//
// The normalisers stay fixed during a rollout, each environment has its own
// random stream, and all sums run in the order of the environments. So workers
// need not wait for each other within a rollout, and their number changes nothing.
// Each rank steps a share of the environments, and keeps the statistics of all.
package rollout

import (
	"cmp"
	"errors"
	"math"
	"sync/atomic"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// Collector runs a policy in its environments.
type Collector struct {
	// Groups has one for each of the policy's networks.
	Groups []*AgentGroup
	// Episodes describes the episodes that have ended. A team's return is its agents'
	// mean, and AgentEpisodes then has each one's own.
	Episodes      *Episodes
	AgentEpisodes []*Episodes
	// League is nil without self-play.
	League *League
	// Interrupted may be set from any goroutine. A rollout or a warm-up then fails with
	// [ErrInterrupted] at its next step.
	Interrupted *atomic.Bool

	policy *policy.Policy
	peers  *ranks.Group
	steps  int
	envs   []*envSlot
	pool   *workerPool
	// deviceActors is nil unless one device acts for all workers. It has an actor for each group.
	deviceActors []*model.Actor
	background   *background // nil without the async setting
	snapshot     envSnapshot
	// rewardWeights are those that the environments have.
	rewardWeights []envs.RewardTerm
	// rolloutStats is room for each agent's statistics of one rollout.
	rolloutStats []policy.StatSums
	// started says that the environments have begun their episodes, or have been given a checkpoint's.
	started bool
	// warmUp is nil unless one has begun. warmUpStepsTaken counts its steps while it runs.
	warmUp           *warmUp
	warmUpStepsTaken atomic.Int64
}

// ErrInterrupted ends a rollout or a warm-up that was told to stop.
var ErrInterrupted = errors.New("the rollout was interrupted")

// Workers returns how many threads step a rank's environments, unless those are one batch.
func Workers(c *settings.Config, peers *ranks.Group) int {
	first, end := peers.ShardRange(c.NumEnvs)
	cores := peers.Host().Cores
	if c.Async {
		cores = max(1, cores-1) // One is the learner's.
	}
	return min(cmp.Or(c.Workers, cores), end-first)
}

// New returns a collector, which the caller must start or load, and close. replicas has
// each network as it learns, and those estimate the values. If acting is not nil, that device
// chooses the actions for all the workers at once. Without the async setting it must be the
// replicas' own.
func New(
	p *policy.Policy, peers *ranks.Group, replicas []*model.Replica, acting device.Device,
) (_ *Collector, err error) {
	defer policy.Recover(&err)
	c := &Collector{
		Episodes:    newEpisodes(p.Config.NumEnvs, p.Spec),
		Interrupted: new(atomic.Bool),
		policy:      p,
		peers:       peers,
		steps:       p.Config.NumSteps,
		snapshot:    newEnvSnapshot(p),

		rewardWeights: p.Config.RewardWeights,
	}
	firstEnv, endEnv := peers.ShardRange(p.Config.NumEnvs)
	first, err := p.NewFirstInstance(firstEnv, endEnv-firstEnv)
	if err != nil {
		return nil, err
	}
	padded := p.Spec.Agents > 1 || first.MayWait()
	for i, member := range p.Members {
		c.Groups = append(c.Groups, newAgentGroup(p, member, replicas[i], peers, padded))
		if acting != nil {
			c.deviceActors = append(c.deviceActors, c.Groups[i].newDeviceActor(acting))
		}
	}
	for range p.Spec.Agents {
		c.rolloutStats = append(c.rolloutStats, policy.NewStatSums(p.Spec))
		if p.Spec.Agents > 1 {
			c.AgentEpisodes = append(c.AgentEpisodes, newEpisodes(p.Config.NumEnvs, p.Spec))
		}
	}
	if p.Config.SelfPlay {
		c.League = newLeague(p)
	}
	c.addEnvSlots()
	c.envs[0].Instance = first

	workers := Workers(&p.Config, peers)
	if first.IsLane() {
		workers = 1
	}
	c.pool = newWorkerPool(c, workers)
	if p.Config.Async {
		c.startBackground()
	}
	if err := c.pool.run(job{task: makeEnvs}); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// addEnvSlots makes a slot for each of this rank's environments.
func (c *Collector) addEnvSlots() {
	first, end := c.peers.ShardRange(c.policy.Config.NumEnvs)
	for number := first; number < end; number++ {
		env := &envSlot{index: number - first, number: number, stream: stream.New()}
		for agent := range c.policy.Spec.Agents {
			group := c.Groups[c.policy.MemberOf(agent)]
			env.agents = append(env.agents, group.addAgent(c.policy))
		}
		if c.League != nil {
			env.duels = make([]policy.Tally, len(c.League.opponents))
		}
		c.envs = append(c.envs, env)
	}
}

// Workers returns the number of threads that step the environments.
func (c *Collector) Workers() int { return len(c.pool.workers) }

// FirstInstance returns this rank's first environment. Whoever steps it must leave the
// collector idle meanwhile, and then call [Collector.RestoreEnvs].
func (c *Collector) FirstInstance() *policy.Instance { return c.envs[0].Instance }

// Close stops the workers and releases the environments.
func (c *Collector) Close() {
	c.Wait()
	if c.background != nil {
		close(c.background.updates)
	}
	c.pool.close()
	c.discardWarmUp()
	for _, env := range c.envs {
		if env.Instance != nil {
			env.Close()
		}
	}
}

// Start begins each environment's first episode. It is called again after a slow warm-up, and then
// resets only an instance that the warm-up has used. A simulator such as Box2D keeps some state through
// a reset, so one more would make the run depend on how long its warm-up took.
func (c *Collector) Start() error {
	c.SyncWeights()
	if c.policy.Config.OneInstance {
		c.discardWarmUp() // It cannot go on in an environment that has been reset.
	} else if c.started {
		return nil
	}
	c.started = true
	return c.restartEpisodes(0)
}

func (c *Collector) restartEpisodes(update int64) (err error) {
	defer policy.Recover(&err)
	for _, env := range c.envs {
		rng := env.stream.Open(c.policy.Config.Seed, stream.Start, env.number, update)
		if err := env.Reset(rng.Uint64()); err != nil {
			return env.wrapError(c.policy, err)
		}
		if c.League != nil {
			env.match = c.League.drawMatch(rng)
		}
	}
	c.Episodes.dropUnfinished()
	for _, episodes := range c.AgentEpisodes {
		episodes.dropUnfinished()
	}
	for _, group := range c.Groups {
		if group.rewardScaler != nil {
			clear(group.rewardScaler.returns)
		}
		if group.frozen != nil {
			clear(group.frozen.states.Data)
		}
		if group.pending != nil {
			group.pending.clear()
		}
	}
	if err := c.prepareSnapshot(); err != nil {
		return err
	}
	c.commitSnapshot()
	return nil
}

// Collect fills the buffers with the rollout of an update, counted from 0. With the async
// setting they then need [Collector.Reweight]. After an error, which every rank gets, the
// collector can only be saved, as it was before the call.
func (c *Collector) Collect(update int64, gamma float64) (err error) {
	err = c.followRewardWeights(update)
	switch {
	case err != nil:
	case c.background != nil:
		err = c.takeFromBackground(update)
	default:
		err = c.stepEnvs(update)
	}
	if err == nil {
		err = c.prepareSnapshot()
	}
	if err := c.peers.Agree(err); err != nil {
		return err
	}
	c.commitSnapshot()

	config := &c.policy.Config
	if c.League != nil {
		c.League.takeResults(c.envs, c.peers)
		c.League.keepIfDue(c.policy, update)
	}
	rewardBound := cmp.Or(config.ClipReward, math.Inf(1))
	for _, group := range c.Groups {
		ranks.AllGather(c.peers, group.Global.rawRewards, config.NumEnvs)
		ranks.AllGather(c.peers, group.Global.endings, config.NumEnvs)
		ranks.AllGather(c.peers, group.Global.log.rewards, config.NumEnvs)
		ranks.AllGather(c.peers, group.Global.log.endings, config.NumEnvs)
		if group.pending != nil {
			group.keepPendingMoves()
		}
		group.scaleRewards(gamma, rewardBound)
		group.updateObsNorm(c.peers)
	}
	c.countEpisodes()
	if c.Groups[0].frozen != nil {
		return c.pool.run(job{task: runFrozenPolicy})
	}
	return nil
}

// stepEnvs takes every environment through the steps of a rollout.
func (c *Collector) stepEnvs(update int64) error {
	defer c.clearProgress()
	if c.deviceActors != nil {
		return c.stepInLockstep(update)
	}
	return c.pool.run(job{task: wholeRollout, update: update})
}
