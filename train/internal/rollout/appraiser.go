package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// appraiser estimates the values in one worker's part of a cohort's buffer.
type appraiser struct {
	*Cohort
	// frozenActor is nil without a frozen policy.
	actor, frozenActor *model.Actor
	// firstRow and endRow bound its part.
	firstRow, endRow int

	cuts *cuts
	// replayed has room for one step of some chunks.
	replayed device.Inputs
	results  []float32
}

func newAppraiser(c *Cohort, actor *model.Actor, firstEnv, endEnv, timeLimit int) *appraiser {
	a := &appraiser{Cohort: c, actor: actor, firstRow: firstEnv * c.perEnv * c.steps, endRow: endEnv * c.perEnv * c.steps}
	a.cuts = newCuts(c, endEnv-firstEnv, timeLimit)
	a.results = make([]float32, max(cap(a.cuts.rows), actor.MaxRows()))
	if c.frozen != nil {
		a.frozenActor = model.NewActor(c.frozen.net)
	}
	if c.ChunkLength() > 1 || c.lagging != nil {
		a.replayed = c.Net.NewInputs(actor.MaxRows())
	}
	return a
}

// estimate fills in the bootstraps, and what else a task needs.
func (a *appraiser) estimate(t task) error {
	if t == revalue || t == adopt || a.values == nil {
		if err := a.estimateSteps(t == adopt); err != nil {
			return err
		}
	}
	a.results = slices.Grow(a.results[:0], cap(a.cuts.rows))
	values := a.results[:len(a.cuts.rows)]
	err := a.actor.Values(values, a.cuts.inputs)
	for i, row := range a.cuts.rows {
		a.bootstraps[row] = values[i]
	}
	if a.valueNorm != nil {
		a.denormalize()
	}
	return err
}

func (a *appraiser) estimateSteps(adopts bool) error {
	length := a.ChunkLength()
	if length == 1 && !adopts {
		return a.actor.Values(a.Values[a.firstRow:a.endRow], a.Slice(a.firstRow, a.endRow))
	}
	for chunk, end := a.firstRow/length, a.endRow/length; chunk < end; chunk += a.actor.MaxRows() {
		if err := a.replay(chunk, min(chunk+a.actor.MaxRows(), end), length, adopts); err != nil {
			return err
		}
	}
	return nil
}

// replay takes some chunks through the network again, each from its stored state.
func (a *appraiser) replay(first, end, length int, adopts bool) error {
	in, values := a.replayed.Slice(0, end-first), a.results[:end-first]
	copy(in.States.Data, a.States.Slice(first, end).Data)
	for t := range length {
		for i := range values {
			in.CopyObservation(i, &a.Inputs, (first+i)*length+t)
		}
		distributions, err := a.actor.Act(values, in)
		if err != nil {
			return err
		}
		for i, value := range values {
			row := (first+i)*length + t
			if a.Values[row] = value; a.endings[row] != continues {
				clear(in.States.Row(i))
			}
			if adopts && a.endings[row] != padding {
				a.reweigh(row, a.actor.LogProb(a.Actions.Row(row), distributions.Row(i)))
			}
		}
	}
	return nil
}
