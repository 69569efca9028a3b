package rollout

import (
	"slices"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
)

// appraiser estimates the values in one worker's part of a cohort's buffer.
type appraiser struct {
	*Cohort
	// frozenActor is nil without a frozen policy.
	actor, frozenActor *model.Actor
	// firstRow and endRow bound its part.
	firstRow, endRow int

	// cutRows lists the rows that need a bootstrap, and cuts holds the network's
	// input for the observation after each.
	cutRows []int
	cuts    device.Inputs
	// replayed has room for one step of some chunks.
	replayed device.Inputs
	results  []float32
}

func newAppraiser(c *Cohort, actor *model.Actor, firstEnv, endEnv, timeLimit int) *appraiser {
	cuts := 2
	if timeLimit > 0 {
		cuts += c.steps / timeLimit
	}
	cuts *= (endEnv - firstEnv) * c.perEnv
	a := &appraiser{
		Cohort: c, actor: actor, firstRow: firstEnv * c.perEnv * c.steps, endRow: endEnv * c.perEnv * c.steps,
		cutRows: make([]int, 0, cuts), cuts: c.Net.NewInputs(cuts), results: make([]float32, max(cuts, actor.MaxRows())),
	}
	if c.frozen != nil {
		a.frozenActor = model.NewActor(c.frozen.net)
	}
	if c.ChunkLength() > 1 {
		a.replayed = c.Net.NewInputs(actor.MaxRows())
	}
	return a
}

func (a *appraiser) forgetCuts() { a.cutRows, a.cuts = a.cutRows[:0], a.cuts.Slice(0, 0) }

// cut keeps what a seat now sees, whose value will stand for all that follows a row.
func (a *appraiser) cut(row int, s *seat) {
	a.cuts = device.Inputs{Obs: longer(a.cuts.Obs), Images: longer(a.cuts.Images), States: longer(a.cuts.States)}
	a.Input(&a.cuts, len(a.cutRows), s.Agent)
	a.cutRows = append(a.cutRows, row)
}

func longer[T device.Plain](t device.Table[T]) device.Table[T] {
	t.Rows, t.Data = t.Rows+1, slices.Grow(t.Data, t.Cols)[:len(t.Data)+t.Cols]
	return t
}

func (a *appraiser) estimateBootstraps() error {
	a.results = slices.Grow(a.results[:0], cap(a.cutRows))
	values := a.results[:len(a.cutRows)]
	err := a.actor.Values(values, a.cuts)
	for i, row := range a.cutRows {
		a.bootstraps[row] = values[i]
	}
	return err
}

func (a *appraiser) estimateSteps() error {
	length := a.ChunkLength()
	if length == 1 {
		return a.actor.Values(a.Values[a.firstRow:a.endRow], a.Slice(a.firstRow, a.endRow))
	}
	for chunk, end := a.firstRow/length, a.endRow/length; chunk < end; chunk += a.actor.MaxRows() {
		if err := a.replay(chunk, min(chunk+a.actor.MaxRows(), end), length); err != nil {
			return err
		}
	}
	return nil
}

// replay takes some chunks through the network again, each from its stored state.
func (a *appraiser) replay(first, end, length int) error {
	in, values := a.replayed.Slice(0, end-first), a.results[:end-first]
	copy(in.States.Data, a.States.Slice(first, end).Data)
	for t := range length {
		for i := range values {
			in.CopyObservation(i, &a.Inputs, (first+i)*length+t)
		}
		if _, err := a.actor.Act(values, in); err != nil {
			return err
		}
		for i, value := range values {
			row := (first+i)*length + t
			if a.Values[row] = value; a.Continues[row] == 0 {
				clear(in.States.Row(i))
			}
		}
	}
	return nil
}
