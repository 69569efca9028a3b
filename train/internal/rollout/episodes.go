package rollout

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/train/policy"
)

// Tally summarises some values.
type Tally struct {
	Count         int
	Sum, Min, Max float64
}

func (t *Tally) add(x float64) {
	if t.Count == 0 {
		t.Min, t.Max = x, x
	}
	t.Count++
	t.Sum += x
	t.Min, t.Max = min(t.Min, x), max(t.Max, x)
}

// Mean returns the mean, or NaN.
func (t *Tally) Mean() float64 { return t.Sum / float64(t.Count) }

// Episodes pools the episodes of all environments. Returns are raw.
type Episodes struct {
	// Returns, Lengths and Stats cover those that ended since [Collector.ClearEpisodes].
	Returns, Lengths Tally
	Stats            policy.StatSums

	// recent is a ring of the latest returns, and ended counts them all.
	recent [100]float64
	ended  int64
	// These describe each environment's episode in progress.
	openReturns []float64
	openLengths []int64
}

func newEpisodes(count int, spec envs.Spec) *Episodes {
	return &Episodes{Stats: policy.NewStatSums(spec), openReturns: make([]float64, count), openLengths: make([]int64, count)}
}

// countEpisodes goes through the rollout in order of time, adding up episodes.
func (c *Collector) countEpisodes() {
	agents, members := c.policy.Spec.Agents, len(c.Cohorts)
	for t := range c.steps {
		for env := range c.policy.Config.NumEnvs {
			mean, ended := 0.0, true
			for agent := range agents {
				cohort, seat := c.Cohorts[0], env*agents+agent
				if members > 1 {
					cohort, seat = c.Cohorts[agent], env
				}
				reward, end := cohort.Ledger.rawRewards[seat*c.steps+t], cohort.Ledger.endings[seat*c.steps+t]
				if end == padding {
					continue
				}
				if mean, ended = mean+reward/float64(agents), ended && end.endsEpisode(); c.Agents != nil {
					c.Agents[agent].step(env, reward, end.endsEpisode())
				}
			}
			c.Episodes.step(env, mean, ended)
		}
	}
	for agent := range c.stats {
		stats := &c.stats[agent]
		stats.Clear()
		for _, s := range c.slots {
			stats.Merge(&s.seats[agent].stats)
			s.seats[agent].stats.Clear()
		}
		stats.Pool(c.ranks)
		if c.Episodes.Stats.Merge(stats); c.Agents != nil {
			c.Agents[agent].Stats.Merge(stats)
		}
	}
}

// ClearEpisodes starts a new span for all the episodes' returns, lengths and statistics.
func (c *Collector) ClearEpisodes() {
	c.Episodes.clear()
	for _, episodes := range c.Agents {
		episodes.clear()
	}
}

func (e *Episodes) step(env int, reward float64, ended bool) {
	e.openReturns[env] += reward
	e.openLengths[env]++
	if !ended {
		return
	}
	e.Returns.add(e.openReturns[env])
	e.Lengths.add(float64(e.openLengths[env]))
	e.recent[e.ended%int64(len(e.recent))] = e.openReturns[env]
	e.ended++
	e.openReturns[env], e.openLengths[env] = 0, 0
}

func (e *Episodes) forgetOpen() {
	clear(e.openReturns)
	clear(e.openLengths)
}

func (e *Episodes) clear() {
	e.Returns, e.Lengths = Tally{}, Tally{}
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
