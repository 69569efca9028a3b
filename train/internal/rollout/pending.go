package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// pendingMoves holds the moves that were [unanswered] when the last rollout ended. Each opens its agent's
// rows of the next, where it gets the rest of its reward. That row is free, since the agent waits out the
// first step. A move keeps the log-probability that it was made with, so PPO's ratio stays right.
//
// It has a row for each of a group's agents on all ranks, which is zeros for an agent with no such move.
type pendingMoves struct {
	inputs   device.Inputs
	actions  device.Matrix
	logProbs []float32
	rewards  []float64
	has      []uint8
	// first is the row of this rank's first agent.
	first int
}

func newPendingMoves(shape model.Spec, agents, first int) *pendingMoves {
	return &pendingMoves{
		inputs:   shape.NewInputs(agents),
		actions:  device.NewMatrix(agents, shape.ActionSize()),
		logProbs: make([]float32, agents),
		rewards:  make([]float64, agents),
		has:      make([]uint8, agents),
		first:    first,
	}
}

func (p *pendingMoves) clear() {
	clear(p.inputs.Obs.Data)
	clear(p.inputs.CriticObs.Data)
	clear(p.inputs.Images.Data)
	clear(p.inputs.States.Data)
	clear(p.inputs.Masks.Data)
	clear(p.actions.Data)
	clear(p.logProbs)
	clear(p.rewards)
	clear(p.has)
}

// keepPendingMoves takes them from the rollout that has just been recorded.
func (g *AgentGroup) keepPendingMoves() {
	p, buffer := g.pending, g.recording
	p.clear()
	for _, agent := range g.agents {
		row, place := agent.lastMove, p.first+agent.index
		if row == noRow || buffer.endings[row] != unanswered {
			continue
		}
		p.inputs.CopyObservation(place, &buffer.Inputs, row)
		copy(p.inputs.States.Row(place), agent.stateAtMove)
		copy(p.actions.Row(place), buffer.Actions.Row(row))
		p.logProbs[place] = buffer.LogProbs[row]
		p.rewards[place] = buffer.rawRewards[row]
		p.has[place] = 1
	}
}

// beginRollout gives the agent's first row to its pending move, if it has one.
func (a *agentSlot) beginRollout() {
	a.used, a.lastMove = 0, noRow
	p, buffer := a.group.pending, a.group.recording
	if p == nil || p.has[p.first+a.index] == 0 || !a.Waiting {
		return
	}
	row, place := a.row(0), p.first+a.index
	buffer.CopyObservation(row, &p.inputs, place)
	copy(a.stateAtMove, p.inputs.States.Row(place))
	copy(buffer.States.Row(row/a.group.ChunkLength()), a.stateAtMove)
	copy(buffer.Actions.Row(row), p.actions.Row(place))
	buffer.LogProbs[row] = p.logProbs[place]
	buffer.rawRewards[row] = p.rewards[place]
	a.used, a.lastMove = 1, row
}

// estimatePendingMoves gives the worker's pending moves their values, which the other moves got as they were made.
func (e *valueEstimator) estimatePendingMoves() error {
	p := e.pending
	first, end := e.firstRow/e.steps, e.endRow/e.steps
	if p == nil || !slices.Contains(p.has[p.first+first:p.first+end], 1) {
		return nil
	}
	values := e.outputs[:end-first]
	if err := e.actor.Values(values, p.inputs.Slice(p.first+first, p.first+end)); err != nil {
		return err
	}
	for agent := first; agent < end; agent++ {
		if p.has[p.first+agent] == 1 {
			e.Values[agent*e.steps] = values[agent-first]
		}
	}
	return nil
}

// gather fetches the other ranks' rows.
func (p *pendingMoves) gather(peers *ranks.Group, numEnvs int) {
	for _, table := range []device.Matrix{p.inputs.Obs, p.inputs.CriticObs, p.inputs.States, p.inputs.Masks, p.actions} {
		ranks.AllGather(peers, table.Data, numEnvs)
	}
	ranks.AllGather(peers, p.inputs.Images.Data, numEnvs)
	ranks.AllGather(peers, p.logProbs, numEnvs)
	ranks.AllGather(peers, p.rewards, numEnvs)
	ranks.AllGather(peers, p.has, numEnvs)
}

// state saves or loads the moves. A checkpoint has these tensors only if there are some.
func (p *pendingMoves) state(tape *checkpoint.Tape, prefix string) {
	prefix += "envs.pending."
	if tape.Lacks(prefix + "has") {
		p.clear()
		return
	}
	if !tape.IsLoading() && !slices.Contains(p.has, 1) {
		return
	}
	tableState(tape, prefix+"obs", p.inputs.Obs)
	tableState(tape, prefix+"critic_obs", p.inputs.CriticObs)
	tableState(tape, prefix+"image", p.inputs.Images)
	tableState(tape, prefix+"state", p.inputs.States)
	tableState(tape, prefix+"mask", p.inputs.Masks)
	tableState(tape, prefix+"action", p.actions)
	checkpoint.Tensor(tape, prefix+"log_prob", p.logProbs, len(p.logProbs))
	checkpoint.Tensor(tape, prefix+"reward", p.rewards, len(p.rewards))
	checkpoint.Tensor(tape, prefix+"has", p.has, len(p.has))
}
