package model

import (
	"cmp"

	"github.com/ppotui/ppotui/internal/device"
)

// Scope is the set of samples over which advantages are standardised.
type Scope int

// The scopes.
const (
	Raw Scope = iota
	PerMinibatch
	PerBatch
)

// Plan is how to go through a rollout once.
type Plan struct {
	device.Objective
	device.StepConfig
	// The rollout is split into Minibatches, of which Accumulation make a step.
	Minibatches, Accumulation int
	Advantages                Scope
}

// Learner improves a network on a rollout, with all the work of an epoch on one
// device. Between updates the host has the weights and the optimiser's state.
type Learner struct {
	// Backend may be replaced by one that works on the host, if the device is local.
	Backend Backend
	// M and V are Adam's moments, and Steps counts its steps.
	M, V  device.Mirror[float32]
	Steps int64
	// Order lists the rollout's rows in the order that the next epoch takes them.
	Order device.Mirror[int32]

	replica *Replica
	params  device.Parameters
	control device.Mirror[device.Control]
	// experience stays as it was collected, and estimates may be made afresh.
	experience, estimates [3]device.Mirror[float32]
	batch                 device.Minibatch

	// These are of the epoch under way. queue is l.queueEpoch, bound only once.
	plan  Plan
	queue func()
	err   error
}

// NewLearner returns a learner for the rollouts that will pass through samples.
// Call [Learner.Upload] before the first.
func NewLearner(r *Replica, samples *device.Samples) *Learner {
	dev, net, rows := r.device, r.net, samples.Obs.Rows
	mirror := func(host []float32) device.Mirror[float32] { return device.NewMirror(dev, host) }
	l := &Learner{
		Backend: newNative(r, rows),
		M:       mirror(make([]float32, net.Size)), V: mirror(make([]float32, net.Size)),
		Order:   device.NewMirror(dev, make([]int32, rows)),
		replica: r, control: device.NewMirror(dev, make([]device.Control, 1)),

		experience: [...]device.Mirror[float32]{mirror(samples.Obs.Data), mirror(samples.Actions.Data), mirror(samples.LogProbs)},
		estimates:  [...]device.Mirror[float32]{mirror(samples.Values), mirror(samples.Advantages), mirror(samples.Returns)},
	}
	placed := *samples
	placed.Obs.Data, placed.Actions.Data, placed.LogProbs = l.experience[0].Device, l.experience[1].Device, l.experience[2].Device
	placed.Values, placed.Advantages, placed.Returns = l.estimates[0].Device, l.estimates[1].Device, l.estimates[2].Device
	l.batch = device.Minibatch{Samples: &placed, Control: l.control.Device}
	l.params = device.Parameters{
		Values: r.params.Device, Grads: device.Make[float32](dev, net.Size), M: l.M.Device, V: l.V.Device,
		LogStd: net.LogStd.Of(r.params.Device),
	}
	l.queue = l.queueEpoch
	return l
}

// Upload takes up the weights and the moments as the host has them.
func (l *Learner) Upload() error {
	l.replica.Upload()
	l.M.Upload()
	l.V.Upload()
	return l.replica.device.Wait()
}

// Download gives the host the weights and the moments, at the end of an update.
func (l *Learner) Download() error {
	l.replica.download()
	l.M.Download()
	l.V.Download()
	return l.replica.device.Wait()
}

// TakeRollout takes up a new rollout, and puts its rows in order.
func (l *Learner) TakeRollout() {
	for i := range l.experience {
		l.experience[i].Upload()
	}
	l.TakeEstimates()
	for i := range l.Order.Host {
		l.Order.Host[i] = int32(i)
	}
}

// TakeEstimates takes up new values, advantages and returns for the same rollout.
func (l *Learner) TakeEstimates() {
	for i := range l.estimates {
		l.estimates[i].Upload()
	}
}

// Epoch goes through the rollout once.
func (l *Learner) Epoch(plan Plan) (device.Tally, error) {
	dev, control := l.replica.device, &l.control.Host[0]
	*control = device.Control{Objective: plan.Objective, StepConfig: plan.StepConfig, AdvantageScale: 1, Steps: l.Steps}
	l.control.Upload()
	l.Order.Upload()

	l.plan = plan
	dev.Replay(device.Recipe{Of: &l.params, Minibatches: plan.Minibatches, Accumulation: plan.Accumulation, Scope: int(plan.Advantages)}, l.queue)

	l.control.Download()
	l.Steps = control.Steps
	return control.Tally, cmp.Or(l.err, dev.Wait())
}

func (l *Learner) queueEpoch() {
	dev, plan, order, batch := l.replica.device, &l.plan, l.Order.Device, &l.batch
	if batch.Rows = order; plan.Advantages == PerBatch {
		dev.StandardizeAdvantages(batch)
	}
	// The edges spread any remainder, so sizes differ by one at most.
	edge := func(minibatch int) int { return minibatch * len(order) / plan.Minibatches }
	for first := 0; first < plan.Minibatches; first += plan.Accumulation {
		end := min(first+plan.Accumulation, plan.Minibatches)
		batch.Weight = 1 / float64(edge(end)-edge(first))
		for i := first; i < end; i++ {
			if batch.Rows = order[edge(i):edge(i+1)]; plan.Advantages == PerMinibatch {
				dev.StandardizeAdvantages(batch)
			}
			if l.err = l.Backend.Accumulate(l.params.Grads, batch); l.err != nil {
				return
			}
		}
		dev.Step(&l.params, batch.Control)
		l.replica.transpose()
	}
}
