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

// envSnapshot is a copy of the environments between two rollouts. Checkpoints are
// made from it, so one can still be made after a rollout has failed half way.
// It has room for the environments of all ranks, and a rank keeps its own up to date.
type envSnapshot struct {
	// These have a row for each agent of each environment, as wide as the widest agent needs.
	obs           device.Table[float64]
	images        device.Images
	carried       device.Matrix
	masks         device.Table[uint8]
	done, waiting []uint8
	returns       []float64
	// matches has each environment's, in self-play.
	matches []int64

	// states has each environment's own. nextStates takes the next ones first, so that a
	// failure leaves these whole.
	states, nextStates [][]byte
}

func newEnvSnapshot(p *policy.Policy) envSnapshot {
	agents := p.Config.NumEnvs * p.Spec.Agents
	var obs, pixels, carried, options int
	for _, m := range p.Members {
		obs = max(obs, m.Observation.Size)
		pixels = max(pixels, m.Net.Image.Size())
		carried = max(carried, m.CarriedSize())
		options = max(options, m.Action.MaskSize())
	}
	return envSnapshot{
		obs:        device.NewTable[float64](agents, obs),
		images:     device.NewTable[uint8](agents, pixels),
		carried:    device.NewMatrix(agents, carried),
		masks:      allowingAll(agents, options),
		done:       make([]uint8, agents),
		waiting:    make([]uint8, agents),
		returns:    make([]float64, agents),
		matches:    make([]int64, matchSize*p.Config.NumEnvs),
		states:     make([][]byte, p.Config.NumEnvs),
		nextStates: make([][]byte, p.Config.NumEnvs),
	}
}

func allowingAll(agents, options int) device.Table[uint8] {
	return device.Table[uint8]{Rows: agents, Cols: options, Data: slices.Repeat([]uint8{1}, agents*options)}
}

// prepareSnapshot asks the environments for their states, which may fail.
func (c *Collector) prepareSnapshot() (err error) {
	defer policy.Recover(&err)
	next := c.snapshot.nextStates
	for _, env := range c.envs {
		saver, ok := env.Env.(envs.Saver)
		if !ok {
			continue
		}
		next[env.number], err = saver.AppendBinary(next[env.number][:0])
		if err != nil {
			return env.wrapError(c.policy, err)
		}
	}
	return nil
}

// commitSnapshot makes the prepared states, and what the agents now observe, the snapshot.
func (c *Collector) commitSnapshot() {
	s := &c.snapshot
	s.states, s.nextStates = s.nextStates, s.states
	for _, env := range c.envs {
		copy(s.matches[matchSize*env.number:], []int64{env.match.opponent, env.match.side, env.match.opening})
		for i, agent := range env.agents {
			row := env.number*len(env.Agents) + i
			copy(s.obs.Row(row), agent.Vector())
			copy(s.images.Row(row), agent.Image)
			copy(s.carried.Row(row), agent.Carried)
			for option, allowed := range agent.Mask {
				s.masks.Row(row)[option] = uint8(indicator(allowed))
			}
			s.done[row] = uint8(indicator(agent.Done))
			s.waiting[row] = uint8(indicator(agent.Waiting))
			s.returns[row] = agent.Return
		}
	}
}

// GatherState fetches the other ranks' parts of what [Collector.State] saves.
func (c *Collector) GatherState() {
	s, numEnvs := &c.snapshot, c.policy.Config.NumEnvs
	ranks.AllGather(c.peers, s.obs.Data, numEnvs)
	ranks.AllGather(c.peers, s.images.Data, numEnvs)
	ranks.AllGather(c.peers, s.carried.Data, numEnvs)
	ranks.AllGather(c.peers, s.masks.Data, numEnvs)
	ranks.AllGather(c.peers, s.done, numEnvs)
	ranks.AllGather(c.peers, s.waiting, numEnvs)
	ranks.AllGather(c.peers, s.returns, numEnvs)
	ranks.AllGather(c.peers, s.matches, numEnvs)
	c.peers.AllGatherBlobs(s.states)
	for _, group := range c.Groups {
		if group.frozen != nil {
			ranks.AllGather(c.peers, group.frozen.states.Data, numEnvs)
		}
		if group.pending != nil {
			group.pending.gather(c.peers, numEnvs)
		}
	}
}

// State saves or loads the collector, in a form that does not depend on the number
// of ranks. After loading, call [Collector.Resume].
func (c *Collector) State(tape *checkpoint.Tape) {
	s := &c.snapshot
	tableState(tape, "envs.obs", s.obs)
	tableState(tape, "envs.image", s.images)
	tableState(tape, "envs.carried", s.carried)
	if !tape.Lacks("envs.mask") { // The run may have begun before its environment had masks.
		tableState(tape, "envs.mask", s.masks)
	}
	checkpoint.Blobs(tape, "envs.state", s.states)
	c.Episodes.state(tape, "")
	if c.AgentEpisodes != nil {
		checkpoint.Tensor(tape, "envs.done", s.done, len(s.done))
	}
	if c.AgentEpisodes != nil && !tape.Lacks("envs.waiting") {
		checkpoint.Tensor(tape, "envs.waiting", s.waiting, len(s.waiting))
	}
	if c.League != nil {
		checkpoint.Tensor(tape, "envs.match", s.matches, len(s.matches)/matchSize, matchSize)
		checkpoint.Tensor(tape, "envs.game_return", s.returns, len(s.returns))
		c.League.state(tape)
	}
	for agent, episodes := range c.AgentEpisodes {
		episodes.state(tape, policy.AgentName(agent)+".")
	}
	for _, group := range c.Groups {
		group.state(tape)
	}
}

func (g *AgentGroup) state(tape *checkpoint.Tape) {
	if scaler := g.rewardScaler; scaler != nil {
		scaler.norm.State(tape, g.Prefix+"reward_norm")
		checkpoint.Tensor(tape, g.Prefix+"envs.discounted_return", scaler.returns, len(scaler.returns))
	}
	if g.valueNorm != nil {
		g.valueNorm.state(tape, g.Prefix)
	}
	if g.frozen != nil {
		g.frozen.state(tape, g.Prefix)
		g.adaptationState(tape)
	}
	if g.pending != nil {
		g.pending.state(tape, g.Prefix)
	}
	if g.lagging != nil {
		policy.Weights(tape, g.Prefix+"lagging.", g.lagging.net)
	}
}

// tableState saves or loads a table, unless it has no columns.
func tableState[T float64 | float32 | uint8](tape *checkpoint.Tape, name string, t device.Table[T]) {
	if t.Cols > 0 {
		checkpoint.Tensor(tape, name, t.Data, t.Rows, t.Cols)
	}
}

func (e *Episodes) state(tape *checkpoint.Tape, prefix string) {
	checkpoint.Tensor(tape, prefix+"envs.episode_return", e.openReturns, len(e.openReturns))
	checkpoint.Tensor(tape, prefix+"envs.episode_length", e.openLengths, len(e.openLengths))
	checkpoint.Tensor(tape, prefix+"episodes.recent_returns", e.recent[:], len(e.recent))
	checkpoint.Scalar(tape, prefix+"episodes.count", &e.ended)
	if name := prefix + "episodes.longest"; tape.Lacks(name) {
		e.Longest = 0
	} else {
		checkpoint.Scalar(tape, name, &e.Longest)
	}
}

// hasBadCounts reports whether a loaded count is negative, or could overflow and become so.
func (e *Episodes) hasBadCounts() bool {
	const most = 1 << 62
	return min(e.ended, slices.Min(e.openLengths)) < 0 || max(e.ended, slices.Max(e.openLengths)) > most
}

// Resume puts the environments in the state that was loaded. If they keep none,
// it starts new episodes and reports that the run is not exactly the saved one.
func (c *Collector) Resume(update int64) (exact bool, err error) {
	c.ClearEpisodes()
	if c.Episodes.hasBadCounts() || slices.ContainsFunc(c.AgentEpisodes, (*Episodes).hasBadCounts) {
		return false, usage.Errorf("the checkpoint's episode counts are negative, or too large")
	}
	c.discardBackground()
	c.started = true
	return c.RestoreEnvs(update)
}

// RestoreEnvs puts the environments back as they were after the last rollout. If they keep
// no state, it starts new episodes and reports that they are not exactly so.
func (c *Collector) RestoreEnvs(update int64) (exact bool, err error) {
	defer policy.Recover(&err)
	c.discardWarmUp()
	s := &c.snapshot
	for _, env := range c.envs {
		saver, ok := env.Env.(envs.Saver)
		if !ok {
			return update == 0, c.restartEpisodes(update)
		}
		if err := saver.UnmarshalBinary(s.states[env.number]); err != nil {
			return false, usage.Errorf("restoring %w", env.wrapError(c.policy, err))
		}
		c.restoreAgents(env)
		env.Length = int(c.Episodes.openLengths[env.number])
		if c.League == nil {
			continue
		}
		saved := s.matches[matchSize*env.number:]
		env.match = match{opponent: saved[0], side: saved[1], opening: saved[2]}
		if !c.League.canPlay(env.match) {
			return false, usage.Errorf("the checkpoint has a game against an opponent that is not in its pool")
		}
	}
	return true, nil
}

// restoreAgents gives an environment's agents what the snapshot has of them.
func (c *Collector) restoreAgents(env *envSlot) {
	s := &c.snapshot
	for i, agent := range env.agents {
		row := env.number*len(env.agents) + i
		agent.SetVector(s.obs.Row(row))
		copy(agent.Image, s.images.Row(row))
		copy(agent.Carried, s.carried.Row(row))
		for option := range agent.Mask {
			agent.Mask[option] = s.masks.Row(row)[option] != 0
		}
		agent.Done, agent.Waiting = s.done[row] != 0, s.waiting[row] != 0
		agent.Return = s.returns[row]
	}
}
