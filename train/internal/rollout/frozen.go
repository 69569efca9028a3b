package rollout

import (
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// frozenPolicy is the network that a fine-tuned one started as. It never acts: it
// watches each rollout afterwards, and says what it would have done.
type frozenPolicy struct {
	net *model.Network
	// inputs has a row for each seat. Its states carry on from rollout to rollout,
	// and are this rank's stretch of all the seats' states.
	inputs device.Inputs
	states device.Matrix
}

func (f *frozenPolicy) state(tape *checkpoint.Tape, prefix string) {
	policy.Weights(tape, prefix+"frozen.", f.net)
	table(tape, prefix+"envs.frozen_state", f.states)
}

// consult fills in the frozen policy's distributions for the seats from first up to end.
func (c *Cohort) consult(actor *model.Actor, first, end int) error {
	for ; first < end; first += actor.MaxRows() {
		in := c.frozen.inputs.Slice(first, min(first+actor.MaxRows(), end))
		for t := range c.steps {
			for i := range in.Obs.Rows {
				in.CopyObservation(i, &c.Inputs, c.seats[first+i].row(t))
			}
			distributions, err := actor.Act(nil, in)
			if err != nil {
				return err
			}
			for i := range in.Obs.Rows {
				row := c.seats[first+i].row(t)
				if actor.WriteFrozen(c.Frozen.Row(row), distributions.Row(i)); c.endings[row].endsEpisode() || c.endings[row] == padding {
					clear(in.States.Row(i))
				}
			}
		}
	}
	return nil
}
