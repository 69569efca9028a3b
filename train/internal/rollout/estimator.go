package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// valueEstimator runs the critic over one worker's rows of a group's buffer.
type valueEstimator struct {
	*AgentGroup
	actor *model.Actor
	// frozenActor is nil without a frozen policy.
	frozenActor *model.Actor
	// The worker's rows go from firstRow up to endRow.
	firstRow, endRow int

	bootstrapRows *bootstrapRows
	// replayInputs has room for one step of as many chunks as the actor takes at once.
	replayInputs device.Inputs
	// outputs is room for the critic's outputs.
	outputs []float32
}

func newValueEstimator(group *AgentGroup, actor *model.Actor, firstEnv, endEnv, timeLimit int) *valueEstimator {
	rowsPerEnv := group.agentsPerEnv * group.steps
	e := &valueEstimator{
		AgentGroup:    group,
		actor:         actor,
		firstRow:      firstEnv * rowsPerEnv,
		endRow:        endEnv * rowsPerEnv,
		bootstrapRows: newBootstrapRows(group, endEnv-firstEnv, timeLimit),
	}
	e.outputs = make([]float32, max(cap(e.bootstrapRows.rows), actor.MaxRows()))
	if group.frozen != nil {
		e.frozenActor = model.NewActor(group.frozen.net)
	}
	if group.ChunkLength() > 1 || group.lagging != nil {
		e.replayInputs = group.Net.NewInputs(actor.MaxRows())
	}
	return e
}

// estimate fills in the bootstrap values, and the steps' values unless acting gave them
// and the task lets them stand.
func (e *valueEstimator) estimate(t task) error {
	var err error
	if t == recomputeValues || t == reweight || e.stepValues == nil {
		err = e.estimateSteps(t == reweight)
	} else {
		err = e.estimatePendingMoves()
	}
	if err != nil {
		return err
	}
	rows := e.bootstrapRows.rows
	e.outputs = slices.Grow(e.outputs[:0], cap(rows))
	values := e.outputs[:len(rows)]
	if err := e.actor.Values(values, e.bootstrapRows.inputs); err != nil {
		return err
	}
	for i, row := range rows {
		e.bootstrapValues[row] = values[i]
	}
	if e.valueNorm != nil {
		e.denormalize()
	}
	return nil
}

func (e *valueEstimator) estimateSteps(reweights bool) error {
	length := e.ChunkLength()
	if length == 1 && !reweights {
		return e.actor.Values(e.Values[e.firstRow:e.endRow], e.Slice(e.firstRow, e.endRow))
	}
	end := e.endRow / length
	for first := e.firstRow / length; first < end; first += e.actor.MaxRows() {
		if err := e.replay(first, min(first+e.actor.MaxRows(), end), reweights); err != nil {
			return err
		}
	}
	return nil
}

// replay takes the chunks from first up to end through the network again, each from its
// stored LSTM state.
func (e *valueEstimator) replay(first, end int, reweights bool) error {
	length := e.ChunkLength()
	inputs := e.replayInputs.Slice(0, end-first)
	values := e.outputs[:end-first]
	copy(inputs.States.Data, e.States.Slice(first, end).Data)
	for t := range length {
		for i := range values {
			inputs.CopyObservation(i, &e.Inputs, (first+i)*length+t)
		}
		distributions, err := e.actor.Act(values, inputs)
		if err != nil {
			return err
		}
		for i, value := range values {
			row := (first+i)*length + t
			e.Values[row] = value
			if !e.endings[row].keepsMemory() {
				clear(inputs.States.Row(i))
			}
			if reweights && !e.endings[row].isPadding() {
				e.reweight(row, e.actor.LogProb(e.Actions.Row(row), distributions.Row(i)))
			}
		}
	}
	return nil
}

// denormalize turns the critic's normalised outputs into values.
func (e *valueEstimator) denormalize() {
	mean, std := e.ValueScale()
	for row := e.firstRow; row < e.endRow; row++ {
		e.Values[row] = float32(mean + std*float64(e.Values[row]))
	}
	for _, row := range e.bootstrapRows.rows {
		e.bootstrapValues[row] = float32(mean + std*float64(e.bootstrapValues[row]))
	}
}
