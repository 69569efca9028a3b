package rollout

import (
	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
)

// lockstep has the workers meet at every step, so that one actor can choose all
// of their actions in one batch. That suits a GPU, where each batch is a round trip.
type lockstep struct {
	actor *model.Actor
	// These have a row for each environment.
	inputs, distributions device.Matrix
}

func newLockstep(actor *model.Actor, envs int, shape model.Spec) *lockstep {
	return &lockstep{actor, device.NewMatrix(envs, shape.Inputs), device.NewMatrix(envs, shape.PolicySize())}
}

func (l *lockstep) gather(c *Collector, update int64) error {
	for turn := range c.steps + 1 {
		if err := c.crew.run(job{advance, update, turn}); err != nil {
			return err
		}
		for start := 0; turn < c.steps && start < l.inputs.Rows; start += l.actor.MaxRows() {
			end := min(start+l.actor.MaxRows(), l.inputs.Rows)
			chosen, err := l.actor.Policy(l.inputs.Slice(start, end))
			if err != nil {
				return err
			}
			copy(l.distributions.Slice(start, end).Data, chosen.Data)
		}
	}
	return c.Revalue()
}

// advance is a worker's turn: it takes the last step's actions, and observes the next.
func (l *lockstep) advance(w *worker, j job) error {
	first, end := w.own[0].index, w.own[0].index+len(w.own)
	if j.turn == 0 {
		w.begin(j.update)
	} else if err := w.act(w.own, j.turn-1, l.distributions.Slice(first, end)); err != nil {
		return err
	}
	if j.turn < w.steps {
		w.observe(w.own, j.turn, l.inputs.Slice(first, end))
	}
	return nil
}
