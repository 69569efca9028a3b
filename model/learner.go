package model

import (
	"cmp"
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// AdvantageScope is the set of samples over which advantages are standardised.
type AdvantageScope int

// The scopes.
const (
	Unnormalized AdvantageScope = iota
	PerMinibatch
	PerBatch
)

// Plan is how to go through a rollout once.
type Plan struct {
	device.Objective
	device.OptimizerConfig
	// The rollout is split into Minibatches, of which Accumulation make a step.
	Minibatches, Accumulation int
	Advantages                AdvantageScope
	// The critic learns a return y as (y − ValueMean)/ValueStd. A ValueStd of 0 means 1.
	ValueMean, ValueStd float64
}

// Learner improves a network on a rollout, with all the work of an epoch on one
// device. Between updates the host has the weights and the optimiser's state.
type Learner struct {
	// Backend may be replaced by one that works on the host, if the device is local.
	Backend Backend
	// M and V are Adam's moments, and Steps counts its steps.
	M, V  device.Mirror[float32]
	Steps int64
	// Order lists the rollout's chunks in the order that the next epoch takes them.
	// Without memory, a chunk is one step.
	Order device.Mirror[int32]

	replica *Replica
	control device.Mirror[device.Control]
	// whole trains all of the network. halves is nil unless two cores can train it.
	whole  lane
	halves *halves
	// experience and images stay as they were collected, and estimates may be made afresh.
	experience, estimates []device.Mirror[float32]
	images                device.Mirror[uint8]

	// A minibatch goes through the network in slices of width chunks, which bounds
	// the working memory. A chunk has length steps.
	width, length int
	// rows is Order spelt out, slice by slice. Both it and shares follow the plan.
	rows   device.Mirror[int32]
	shares device.Mirror[float32]
	division

	// These are of the epoch under way. queue is l.queueEpoch, bound only once.
	plan  Plan
	steps []step
	queue func()
	err   error
}

// step is the minibatches, from first up to last, whose gradient the optimiser applies at once.
type step struct{ first, last int }

// NewLearner returns a learner for the rollouts that will pass through samples.
// Call [Learner.Upload] before the first.
func NewLearner(r *Replica, samples *device.Samples) *Learner {
	dev, net, length := r.device, r.net, samples.ChunkLength()
	chunks := samples.Obs.Rows / length
	l := &Learner{
		M: device.NewMirror(dev, make([]float32, net.Size)), V: device.NewMirror(dev, make([]float32, net.Size)),
		Order:   device.NewMirror(dev, make([]int32, chunks)),
		replica: r, control: device.NewMirror(dev, make([]device.Control, 1)),
		images: device.NewMirror(dev, samples.Images.Data),
		width:  min(chunks, SliceChunks(dev, &net.Layout, length)), length: length,
		division: division{samples: samples, own: 1, envs: 1, total: chunks},
	}
	if l.Backend, l.rows = newNative(r, l.width, length), l.Order; length > 1 {
		l.rows = device.NewMirror(dev, make([]int32, samples.Obs.Rows))
	}

	placed := *samples
	place := func(columns ...*[]float32) (mirrors []device.Mirror[float32]) {
		for _, column := range columns {
			if len(*column) > 0 {
				mirrors = append(mirrors, device.NewMirror(dev, *column))
				*column = mirrors[len(mirrors)-1].Device
			}
		}
		return mirrors
	}
	l.experience = place(&placed.Obs.Data, &placed.States.Data, &placed.Continues, &placed.Actions.Data, &placed.Frozen.Data, &placed.LogProbs)
	l.estimates = place(&placed.Values, &placed.Advantages, &placed.Returns)
	if placed.Images.Data = l.images.Device; samples.SampleWeights != nil {
		placed.SampleWeights = make([]float32, len(samples.SampleWeights))
		l.shares = place(&placed.SampleWeights)[0]
	}
	l.whole.batch = device.Minibatch{Samples: &placed, Control: l.control.Device}
	l.whole.params = device.Parameters{
		Values: r.params.Device, Grads: device.Make[float32](dev, net.Size), M: l.M.Device, V: l.V.Device,
		LogStd: net.LogStd.Of(r.params.Device), ActorStart: net.Actor[0].Weight.Offset, ActorEnd: net.Critic[0].Weight.Offset,
	}
	l.queue = l.queueEpoch
	return l
}

// SliceChunks returns how many chunks of some length go through a network at once.
// An LSTM's step is a product with a row for each, so it wants several, and best a
// multiple of the rows of a kernel's tile.
func SliceChunks(dev device.Device, layout *Layout, length int) int {
	const least, tileRows = 16, 4
	rows, mostBytes := dev.SliceRows(), 256<<20
	if !dev.Local() {
		mostBytes = 1 << 30
	} else if len(layout.Convolutions) > 0 {
		rows *= 4 // The encoder's weights come from far away, once for each slice.
	}
	chunks := min(max(rows/length, least), mostBytes/(layout.SampleBytes()*length))
	if chunks > tileRows {
		chunks -= chunks % tileRows
	}
	return max(chunks, 1)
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

// ResetOptimizer has Adam forget its moments and its count of steps.
func (l *Learner) ResetOptimizer() {
	clear(l.M.Host)
	clear(l.V.Host)
	l.M.Upload()
	l.V.Upload()
	l.Steps = 0
}

// LoadRollout takes up a new rollout, and puts its chunks in order.
func (l *Learner) LoadRollout() {
	for i := range l.experience {
		l.experience[i].Upload()
	}
	if len(l.images.Host) > 0 {
		l.images.Upload()
	}
	l.LoadEstimates()
	for i := range l.Order.Host {
		l.Order.Host[i] = int32(i)
	}
}

// LoadEstimates takes up new values, advantages and returns for the same rollout.
func (l *Learner) LoadEstimates() {
	for i := range l.estimates {
		l.estimates[i].Upload()
	}
}

// Epoch goes through the rollout once.
func (l *Learner) Epoch(plan Plan) (device.EpochStats, error) {
	dev, control := l.replica.device, &l.control.Host[0]
	*control = device.Control{
		Objective: plan.Objective, OptimizerConfig: plan.OptimizerConfig, Steps: l.Steps,
		AdvantageScale: 1, ValueShift: plan.ValueMean, ValueScale: 1 / cmp.Or(plan.ValueStd, 1),
	}
	l.control.Upload()
	l.Order.Upload()

	l.plan = plan
	if l.length > 1 {
		l.spellOut()
	}
	if l.shares.Host != nil || l.ranks != nil && plan.Advantages != Unnormalized {
		l.takeCensus()
	}
	skipsPadding := l.listSteps()
	if l.shares.Host != nil {
		l.share()
	}
	switch {
	case l.halves != nil && l.Backend == l.halves.replaces:
		l.halves.epoch(control)
	case l.ranks != nil:
		l.queueEpoch() // The host has a part in every step, so there is nothing to record.
	case skipsPadding:
		l.queueEpoch() // A recording would take every step.
	default:
		dev.Replay(device.GraphKey{Params: &l.whole.params, Minibatches: plan.Minibatches, Accumulation: plan.Accumulation, Scope: int(plan.Advantages)}, l.queue)
	}

	l.control.Download()
	l.Steps = control.Steps
	l.ranks.SumFloat64(control.Stats.Losses.Terms())
	return control.Stats, cmp.Or(l.err, dev.Wait())
}

// spellOut lists each slice's rows, step by step.
func (l *Learner) spellOut() {
	rows := l.rows.Host[:0]
	for i := range l.plan.Minibatches {
		for chunks := range slices.Chunk(l.Order.Host[l.edge(i):l.edge(i+1)], l.width) {
			for t := range l.length {
				for _, chunk := range chunks {
					rows = append(rows, chunk*int32(l.length)+int32(t))
				}
			}
		}
	}
	l.rows.Upload()
}

// listSteps lists the epoch's optimiser steps, and reports whether it left any out. It
// leaves out those that are padding on every rank: they have no gradient, but Adam's
// momentum and the weight decay would still move the weights.
func (l *Learner) listSteps() (skipsPadding bool) {
	l.steps = l.steps[:0]
	for first := 0; first < l.plan.Minibatches; first += l.plan.Accumulation {
		last := min(first+l.plan.Accumulation, l.plan.Minibatches)
		if l.shares.Host != nil && l.counted(first, last).live == 0 {
			skipsPadding = true
			continue
		}
		l.steps = append(l.steps, step{first, last})
	}
	return skipsPadding
}

// share hands the weight of each optimiser step's padding to its other rows.
func (l *Learner) share() {
	shares := l.shares.Host
	clear(shares)
	for _, s := range l.steps {
		share := float32(l.rowsOfAll(s.first, s.last)) / float32(l.counted(s.first, s.last).live)
		for _, row := range l.rows.Host[l.edge(s.first)*l.length : l.edge(s.last)*l.length] {
			if !l.samples.IsPadding(int(row)) {
				shares[row] = share * l.samples.SampleWeights[row]
			}
		}
	}
	l.shares.Upload()
}

// lane is some of the parameters, and the samples in hand for them.
type lane struct {
	params device.Parameters
	batch  device.Minibatch
	// valuesOnly says that its loss reads no advantages.
	valuesOnly bool
}

// take makes a lane's batch a stretch of the order.
func (l *Learner) take(own *lane, start, end int) *device.Minibatch {
	own.batch.Chunks, own.batch.Rows = l.Order.Device[start:end], l.rows.Device[start*l.length:end*l.length]
	return &own.batch
}

func (l *Learner) queueEpoch() {
	for i := range l.steps {
		l.err = l.differentiate(&l.whole, l.Backend, l.whole.params.Grads, i)
		if l.err != nil {
			return
		}
		l.sumGradients()
		l.replica.device.AdamW(&l.whole.params, l.whole.batch.Control)
		l.replica.transpose(l.replica.net.DenseLayers)
	}
}

// differentiate adds the gradient of one of the epoch's steps.
func (l *Learner) differentiate(own *lane, backend Backend, grads []float32, index int) error {
	plan := &l.plan
	if plan.Advantages == PerBatch && index == 0 && !own.valuesOnly {
		l.standardize(own, 0, plan.Minibatches)
	}
	first, last := l.steps[index].first, l.steps[index].last
	own.batch.Weight = 1 / float64(l.rowsOfAll(first, last))
	for i := first; i < last; i++ {
		if plan.Advantages == PerMinibatch && !own.valuesOnly {
			l.standardize(own, i, i+1)
		}
		for start, end := l.edge(i), l.edge(i+1); start < end; start += l.width {
			if err := backend.Accumulate(grads, l.take(own, start, min(start+l.width, end))); err != nil {
				return err
			}
		}
	}
	return nil
}
