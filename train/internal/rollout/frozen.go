package rollout

import (
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// frozenPolicy is the network that a fine-tuned one started as: the reference of the KL
// penalty. It never acts, but gives its action distribution for each step of a rollout.
type frozenPolicy struct {
	net *model.Network
	// states holds the LSTM state of each agent of all ranks, from rollout to rollout.
	states device.Matrix
	// inputs has a row for each of this rank's agents. Its states are their rows of states.
	inputs device.Inputs
	// before has their states before a row, which one that is left over or comes again must leave alone.
	before device.Matrix
}

// newFrozenPolicy copies a network. This rank has the agents from first up to end, of all.
func newFrozenPolicy(net *model.Network, first, end, all int) *frozenPolicy {
	f := &frozenPolicy{
		net:    net.Clone(),
		states: device.NewMatrix(all, net.StateSize()),
		inputs: net.NewInputs(end - first),
		before: device.NewMatrix(end-first, net.StateSize()),
	}
	f.inputs.States = f.states.Slice(first, end)
	return f
}

func (f *frozenPolicy) state(tape *checkpoint.Tape, prefix string) {
	policy.Weights(tape, prefix+"frozen.", f.net)
	tableState(tape, prefix+"envs.frozen_state", f.states)
}

// runFrozenPolicy fills in the frozen policy's distributions, for the worker's agents.
func (w *worker) runFrozenPolicy() error {
	for _, e := range w.estimators {
		end, batchSize := e.endRow/w.steps, e.frozenActor.MaxRows()
		for first := e.firstRow / w.steps; first < end; first += batchSize {
			if err := e.replayFrozen(e.frozenActor, first, min(first+batchSize, end)); err != nil {
				return err
			}
		}
	}
	return nil
}

// replayFrozen takes the frozen policy through the steps of the agents from first up to end.
func (g *AgentGroup) replayFrozen(actor *model.Actor, first, end int) error {
	inputs := g.frozen.inputs.Slice(first, end)
	agents, before := g.agents[first:end], g.frozen.before.Slice(first, end)
	for t := range g.steps {
		for i, agent := range agents {
			inputs.CopyObservation(i, &g.Inputs, agent.row(t))
		}
		copy(before.Data, inputs.States.Data)
		distributions, err := actor.Act(nil, inputs)
		if err != nil {
			return err
		}
		for i, agent := range agents {
			row := agent.row(t)
			actor.WriteFrozen(g.Frozen.Row(row), distributions.Row(i))
			switch g.endings[row] {
			case terminated, truncated, padding:
				clear(inputs.States.Row(i))
			case unused, unanswered:
				copy(inputs.States.Row(i), before.Row(i))
			default:
			}
		}
	}
	return nil
}
