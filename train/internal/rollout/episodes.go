package rollout

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/train/policy"
)

// Summary is the count, the sum and the extremes of some values.
type Summary struct {
	Count         int
	Sum, Min, Max float64
}

func (s *Summary) add(x float64) {
	if s.Count == 0 {
		s.Min, s.Max = x, x
	}
	s.Count++
	s.Sum += x
	s.Min, s.Max = min(s.Min, x), max(s.Max, x)
}

// Mean returns the mean, or NaN.
func (s *Summary) Mean() float64 { return s.Sum / float64(s.Count) }

// Episodes describes the episodes of all environments. Returns are raw.
type Episodes struct {
	// Returns, Lengths and Stats cover those that ended since [Collector.ClearEpisodes].
	Returns, Lengths Summary
	Stats            policy.StatSums
	// Rewards covers all steps since then.
	Rewards Summary
	// Longest is the length of the longest that has ever ended.
	Longest int64

	// recent is a ring of the latest returns, and ended counts them all.
	recent [100]float64
	ended  int64
	// These describe each environment's episode in progress.
	openReturns []float64
	openLengths []int64
}

func newEpisodes(count int, spec envs.Spec) *Episodes {
	return &Episodes{
		Stats:       policy.NewStatSums(spec),
		openReturns: make([]float64, count),
		openLengths: make([]int64, count),
	}
}

// StepsRemembered returns within how many of the run's latest steps the episodes of
// [Episodes.RecentReturn] began, at most.
func (e *Episodes) StepsRemembered() int64 {
	envs := len(e.openReturns)
	rounds := (len(e.recent) + envs - 1) / envs
	return int64(1+rounds) * int64(envs) * e.Longest
}

// countEpisodes goes through the rollout in order of time, adding up episodes.
func (c *Collector) countEpisodes() {
	for t := range c.steps {
		for env := range c.policy.Config.NumEnvs {
			c.countStep(env, t)
		}
	}
	c.countStats()
}

// countStep adds step t of an environment to its episode, and to each of its agents'.
func (c *Collector) countStep(env, t int) {
	agents := c.policy.Spec.Agents
	meanReward, allEnded, anyPresent := 0.0, true, false
	for agent := range agents {
		group, index := c.Groups[0], env*agents+agent
		if len(c.Groups) > 1 {
			group, index = c.Groups[agent], env
		}
		row := index*c.steps + t
		reward, end := group.Global.log.rewards[row], group.Global.log.endings[row]
		if end == padding {
			continue
		}
		anyPresent = true
		meanReward += reward / float64(agents)
		allEnded = allEnded && end.endsEpisode()
		if c.AgentEpisodes != nil {
			c.AgentEpisodes[agent].step(env, reward, end.endsEpisode())
		}
	}
	if anyPresent {
		c.Episodes.step(env, meanReward, allEnded)
	}
}

// countStats adds up the statistics that the environments of all ranks gave in a rollout.
// Until an episode has ended, the open ones stand in.
func (c *Collector) countStats() {
	_, reported := c.FirstInstance().Env.(envs.Reporter)
	for agent := range c.rolloutStats {
		stats := &c.rolloutStats[agent]
		stats.Clear()
		for _, env := range c.envs {
			slot := env.agents[agent]
			stats.Merge(&slot.stats)
			if c.Episodes.Ended() == 0 {
				stats.Merge(&slot.unfinishedStats)
			}
			slot.stats.Clear()
			slot.unfinishedStats.Clear()
		}
		stats.SumOverRanks(c.peers, reported)
		c.Episodes.Stats.Merge(stats)
		if c.AgentEpisodes != nil {
			c.AgentEpisodes[agent].Stats.Merge(stats)
		}
	}
}

// ClearEpisodes forgets the returns, lengths and statistics that have been reported.
func (c *Collector) ClearEpisodes() {
	c.Episodes.clear()
	if c.League != nil {
		c.League.Unreported = policy.Tally{}
	}
	for _, episodes := range c.AgentEpisodes {
		episodes.clear()
	}
}

func (e *Episodes) step(env int, reward float64, ended bool) {
	e.openReturns[env] += reward
	e.openLengths[env]++
	e.Rewards.add(reward)
	if !ended {
		return
	}
	e.Returns.add(e.openReturns[env])
	e.Lengths.add(float64(e.openLengths[env]))
	e.recent[e.ended%int64(len(e.recent))] = e.openReturns[env]
	e.ended++
	e.Longest = max(e.Longest, e.openLengths[env])
	e.openReturns[env], e.openLengths[env] = 0, 0
}

func (e *Episodes) dropUnfinished() {
	clear(e.openReturns)
	clear(e.openLengths)
}

func (e *Episodes) clear() {
	e.Returns, e.Lengths, e.Rewards = Summary{}, Summary{}, Summary{}
	e.Stats.Clear()
}

// Ended returns how many episodes have ever ended.
func (e *Episodes) Ended() int64 { return e.ended }

// RecentReturn returns the mean return of the last 100 episodes, or NaN before
// any has ended.
func (e *Episodes) RecentReturn() float64 {
	if e.ended <= 0 {
		return math.NaN()
	}
	sum := 0.0
	for _, value := range &e.recent {
		sum += value
	}
	return sum / float64(min(e.ended, int64(len(e.recent))))
}
