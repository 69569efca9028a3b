package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// boundary is a copy of the environments between two rollouts. Checkpoints are
// made from it, so one can still be made after a rollout has failed half way.
// It has room for all the environments, and a rank keeps its own up to date.
type boundary struct {
	// These have a row for each agent of each environment.
	obs     device.Table[float64]
	images  device.Images
	carried device.Matrix
	done    []uint8

	states [][]byte
	// spare takes the next states, so that a failure leaves the last ones whole.
	spare [][]byte
}

func newBoundary(p *policy.Policy) boundary {
	envs, agents := p.Config.NumEnvs, p.Config.NumEnvs*p.Spec.Agents
	return boundary{
		obs: device.NewTable[float64](agents, p.Spec.Observation.Size), images: device.NewTable[uint8](agents, p.Members[0].Net.Image.Size()),
		carried: device.NewMatrix(agents, p.Carries()), done: make([]uint8, agents),
		states: make([][]byte, envs), spare: make([][]byte, envs),
	}
}

// saveEnvs is the part of marking a boundary that can fail.
func (c *Collector) saveEnvs() (err error) {
	defer policy.Recover(&err)
	b := &c.boundary
	for _, s := range c.slots {
		if saver, ok := s.Env.(envs.Saver); ok {
			if b.spare[s.number], err = saver.AppendBinary(b.spare[s.number][:0]); err != nil {
				return s.blame(c.policy, err)
			}
		}
	}
	return nil
}

func (c *Collector) markBoundary() {
	b := &c.boundary
	b.states, b.spare = b.spare, b.states
	for _, s := range c.slots {
		for k, a := range s.Agents {
			row := s.number*len(s.Agents) + k
			copy(b.obs.Row(row), a.Obs)
			copy(b.images.Row(row), a.Image)
			copy(b.carried.Row(row), a.Carried)
			if b.done[row] = 0; a.Done {
				b.done[row] = 1
			}
		}
	}
}

// PoolState fetches the other ranks' parts of what [Collector.State] saves.
func (c *Collector) PoolState() {
	b, envs := &c.boundary, c.policy.Config.NumEnvs
	ranks.AllGather(c.ranks, b.obs.Data, envs)
	ranks.AllGather(c.ranks, b.images.Data, envs)
	ranks.AllGather(c.ranks, b.carried.Data, envs)
	ranks.AllGather(c.ranks, b.done, envs)
	c.ranks.AllGatherBlobs(b.states)
	for _, cohort := range c.Cohorts {
		if cohort.frozen != nil {
			ranks.AllGather(c.ranks, cohort.frozen.states.Data, envs)
		}
	}
}

// State saves or loads the collector, in a form that does not depend on the number
// of ranks. After loading, call [Collector.Resume].
func (c *Collector) State(tape *checkpoint.Tape) {
	b := &c.boundary
	table(tape, "envs.obs", b.obs)
	table(tape, "envs.image", b.images)
	table(tape, "envs.carried", b.carried)
	checkpoint.Blobs(tape, "envs.state", b.states)
	if c.Episodes.state(tape, ""); c.Agents != nil {
		checkpoint.Tensor(tape, "envs.done", b.done, len(b.done))
	}
	for agent, episodes := range c.Agents {
		episodes.state(tape, policy.AgentName(agent)+".")
	}
	for _, cohort := range c.Cohorts {
		if r := cohort.scaler; r != nil {
			r.norm.State(tape, cohort.Prefix+"reward_norm")
			checkpoint.Tensor(tape, cohort.Prefix+"envs.discounted_return", r.returns, len(r.returns))
		}
		if cohort.valueNorm != nil {
			cohort.valueNorm.state(tape, cohort.Prefix)
		}
		if cohort.frozen != nil {
			cohort.frozen.state(tape, cohort.Prefix)
			cohort.adaptationState(tape)
		}
		if cohort.lagging != nil {
			policy.Weights(tape, cohort.Prefix+"lagging.", cohort.lagging.net)
		}
	}
}

// table lists a table, unless it is empty.
func table[T float64 | float32 | uint8](tape *checkpoint.Tape, name string, t device.Table[T]) {
	if t.Cols > 0 {
		checkpoint.Tensor(tape, name, t.Data, t.Rows, t.Cols)
	}
}

func (e *Episodes) state(tape *checkpoint.Tape, prefix string) {
	checkpoint.Tensor(tape, prefix+"envs.episode_return", e.openReturns, len(e.openReturns))
	checkpoint.Tensor(tape, prefix+"envs.episode_length", e.openLengths, len(e.openLengths))
	checkpoint.Tensor(tape, prefix+"episodes.recent_returns", e.recent[:], len(e.recent))
	checkpoint.Scalar(tape, prefix+"episodes.count", &e.ended)
}

// impossible reports whether a loaded count is negative, or could overflow and become so.
func (e *Episodes) impossible() bool {
	const most = 1 << 62
	return min(e.ended, slices.Min(e.openLengths)) < 0 || max(e.ended, slices.Max(e.openLengths)) > most
}

// Resume puts the environments in the state that was loaded. If they keep none,
// it starts new episodes and reports that the run is not exactly the saved one.
func (c *Collector) Resume(update int64) (exact bool, err error) {
	defer policy.Recover(&err)
	c.ClearEpisodes()
	if c.Episodes.impossible() || slices.ContainsFunc(c.Agents, (*Episodes).impossible) {
		return false, usage.Errorf("the checkpoint's episode counts are negative, or too large")
	}
	c.discardDraft()
	b := &c.boundary
	for _, s := range c.slots {
		i := s.number
		saver, ok := s.Env.(envs.Saver)
		if !ok {
			return update == 0, c.restartEpisodes(update)
		}
		if err := saver.UnmarshalBinary(b.states[i]); err != nil {
			return false, usage.Errorf("restoring %w", s.blame(c.policy, err))
		}
		for k := range s.Agents {
			a, row := &s.Agents[k], i*len(s.Agents)+k
			copy(a.Obs, b.obs.Row(row))
			copy(a.Image, b.images.Row(row))
			copy(a.Carried, b.carried.Row(row))
			a.Done = b.done[row] != 0
		}
		s.Length = int(c.Episodes.openLengths[i])
	}
	return true, nil
}

// discardDraft forgets whatever was gathered past the boundary, by other weights.
func (c *Collector) discardDraft() {
	if c.ahead != nil {
		c.ahead.gathered = false
	}
	for _, cohort := range c.Cohorts {
		for _, s := range cohort.seats {
			s.moments.Clear()
			s.stats.Clear()
		}
		if cohort.lagging != nil {
			cohort.lagging.upload()
		}
	}
}
