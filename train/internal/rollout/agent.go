package rollout

import (
	"math/rand/v2"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/policy"
)

// agentSlot is one agent of one environment, its rows of the buffer, and its statistics over a rollout.
type agentSlot struct {
	*policy.Agent
	group *AgentGroup
	// index is its place in the group.
	index int
	// opponent is who of the league plays it at this step, or noOpponent. It then takes no row.
	opponent int64
	// used counts the rows that it has taken in this rollout. lastMove is the row that its
	// rewards go to, or noRow.
	used, lastMove int
	// stateAtMove is the LSTM's from before that move.
	stateAtMove []float32

	moments policy.Moments
	stats   policy.StatSums
	// unfinishedStats are those of the episode that the rollout left open.
	unfinishedStats policy.StatSums
}

const noRow = -1

// row returns where the agent's n-th row is in its group's buffer.
func (a *agentSlot) row(n int) int { return a.index*a.group.steps + n }

// learnsNext reports whether the next step takes an action of the policy that learns.
func (a *agentSlot) learnsNext() bool { return a.ActsNext() && a.opponent == noOpponent }

// observe writes the network's inputs for the next step.
func (a *agentSlot) observe() {
	g := a.group
	if !a.learnsNext() {
		a.observeNothing()
		return
	}
	g.Input(&g.stepInputs, a.index, a.Agent)
	a.recordInputs()
	copy(a.stateAtMove, a.State)
	if statistics := g.obsStatistics(); statistics != nil {
		statistics.Observe(&a.moments, a.Vector())
	}
}

// observeNothing keeps from the network what the environment writes for an agent that does not act.
func (a *agentSlot) observeNothing() {
	inputs := &a.group.stepInputs
	clear(inputs.Obs.Row(a.index))
	clear(inputs.CriticObs.Row(a.index))
	clear(inputs.Images.Row(a.index))
	clear(inputs.States.Row(a.index))
	clear(inputs.Masks.Row(a.index))
}

// recordInputs copies the network's inputs to the agent's next row.
func (a *agentSlot) recordInputs() {
	g, row := a.group, a.row(a.used)
	g.recording.CopyObservation(row, &g.stepInputs, a.index)
	if length := g.ChunkLength(); a.used%length == 0 {
		copy(g.recording.States.Row(row/length), g.stepInputs.States.Row(a.index))
	}
}

// sample draws the agent's action from what the network made of its inputs, and records that in its next row.
func (a *agentSlot) sample(actor *model.Actor, rng *rand.Rand) error {
	g, row := a.group, a.row(a.used)
	if g.stepValues != nil {
		g.Values[row] = g.stepValues[a.index]
	}
	copy(a.State, g.stepInputs.States.Row(a.index))
	action := g.recording.Actions.Row(row)
	g.recording.LogProbs[row] = actor.Sample(action, g.stepDistributions.Row(a.index), rng)
	return a.Choose(action)
}

// pad takes the next row for no step.
func (a *agentSlot) pad(e ending) {
	g, row := a.group, a.row(a.used)
	a.observeNothing()
	a.recordInputs()
	clear(g.recording.Actions.Row(row))
	g.recording.LogProbs[row] = 0
	if g.stepValues != nil {
		g.Values[row] = 0
	}
	g.recording.recordOutcome(row, 0, e)
	a.used++
}

// ending returns what follows the step that has just been taken, leaving aside the rollout's end.
func (a *agentSlot) ending() ending {
	switch {
	case !a.Present:
		return padding
	case a.Terminated:
		return terminated
	case a.Truncated:
		return truncated
	case a.LifeLost:
		return lifeLost
	}
	return continues
}

// recordStep records what step t brought. An action gets the rewards that come until the agent's next.
func (a *agentSlot) recordStep(t int, bootstrap *bootstrapRows) {
	buffer := a.group.recording
	reward, end := a.Reward, a.ending()
	if end == padding {
		reward = 0
	}
	buffer.log.rewards[a.row(t)], buffer.log.endings[a.row(t)] = reward, end

	switch {
	case a.opponent != noOpponent:
		return
	case a.Acted:
		a.lastMove = a.row(a.used)
		a.used++
	case a.lastMove != noRow:
		reward += buffer.rawRewards[a.lastMove]
	case a.Done:
		a.pad(padding)
		return
	default: // It has made no move yet.
		return
	}
	buffer.recordOutcome(a.lastMove, reward, end)
	if end == truncated {
		bootstrap.add(a.lastMove, a)
	}
	if end != continues {
		a.lastMove = noRow
	}
}

// endRollout cuts off the agent's trajectory, and fills the rows that it has left.
func (a *agentSlot) endRollout(bootstrap *bootstrapRows) {
	buffer := a.group.recording
	switch {
	case a.lastMove == noRow:
	case a.Waiting:
		buffer.recordOutcome(a.lastMove, buffer.rawRewards[a.lastMove], unanswered)
	default:
		buffer.recordOutcome(a.lastMove, buffer.rawRewards[a.lastMove], unfinished)
		bootstrap.add(a.lastMove, a)
	}
	for a.used < a.group.steps {
		a.pad(unused)
	}
}
