package model

import (
	"cmp"

	"github.com/ppotui/ppotui/model/device"
)

// Plan holds the settings of an epoch.
type Plan struct {
	device.Objective
	device.OptimizerConfig
	// The rollout is split into Minibatches. An optimiser step sums the gradients of Accumulation of them.
	Minibatches, Accumulation int
	Advantages                AdvantageScope
	// The critic learns a return y as (y − ValueMean)/ValueStd. A ValueStd of 0 means 1.
	ValueMean, ValueStd float64
}

// Learner trains a network on a rollout, with all the work of an epoch on one
// device. Between updates the host has the weights and the optimiser's state.
//
// It shuffles and batches chunks: runs of consecutive steps of one agent, through which
// an LSTM backpropagates. Without an LSTM, a chunk is one step.
type Learner struct {
	// Backend may be replaced by one that works on the host, if the device is local.
	Backend Backend
	AdamW
	// SOAP is empty unless [Learner.UseSOAP] was called.
	SOAP []SOAPLayer
	// Order lists the rollout's chunks in the order that the next epoch takes them.
	Order device.Mirror[int32]

	replica *Replica
	// bounds is [device.Minibatch.Bounds].
	bounds  device.Mirror[float32]
	control device.Mirror[device.Control]
	// whole is all the network's parameters. twoCores is nil unless [Learner.UseSecondCore] has split them.
	whole    paramGroup
	twoCores *twoCores
	shard

	// samples is the rollout on the host, and the mirrors copy its columns to the device.
	// experience and images stay as they were collected. estimates may change between epochs.
	samples               *device.Samples
	experience, estimates []device.Mirror[float32]
	images                device.Mirror[uint8]

	// A minibatch goes through the network sliceChunks chunks at a time, which bounds
	// the working memory. A chunk has chunkLength steps.
	sliceChunks, chunkLength int

	// These describe the epoch under way.
	plan  Plan
	steps []minibatchRange
	// ends has where each minibatch's chunks end in Order, leaving out any that are passed over.
	ends []int
	// refreshesBases says that the epoch ends with a refresh of SOAP's bases.
	refreshesBases bool
	// rows is Order, with each chunk expanded to its rows.
	rows device.Mirror[int32]
	// sampleWeights is empty unless the rollout has [device.Samples.SampleWeights].
	sampleWeights device.Mirror[float32]
	// moments holds the advantageMoments of each minibatch, flat so that ranks can sum them.
	moments []float64
	// advantageNorm is the shift and the scale that standardizeAdvantages uploads.
	advantageNorm [2]float64
	backendErr    error

	// queue is l.queueEpoch. Binding a method allocates, so that is done once.
	queue func()
}

// paramGroup is some parameters that are trained together, and their current samples.
type paramGroup struct {
	params device.Parameters
	batch  device.Minibatch
	soap   soap
	// criticOnly says that the group's loss reads no advantages.
	criticOnly bool
}

// NewLearner returns a learner for the rollouts that will be written into samples.
// Call [Learner.Upload] before the first.
func NewLearner(r *Replica, samples *device.Samples) *Learner {
	dev, net := r.device, r.net
	length := samples.ChunkLength()
	chunks := samples.Obs.Rows / length
	l := &Learner{
		AdamW:       newAdamW(dev, net.Size),
		Order:       device.NewMirror(dev, make([]int32, chunks)),
		replica:     r,
		bounds:      device.NewMirror(dev, make([]float32, 2*net.Continuous)),
		control:     device.NewMirror(dev, make([]device.Control, 1)),
		shard:       shard{ownEnvs: 1, totalEnvs: 1, totalChunks: chunks},
		samples:     samples,
		sliceChunks: min(chunks, SliceChunks(dev, &net.Layout, length)),
		chunkLength: length,
	}
	l.Backend = newNative(r, l.sliceChunks, length)
	l.rows = l.Order
	if length > 1 {
		l.rows = device.NewMirror(dev, make([]int32, samples.Obs.Rows))
	}
	l.whole.batch = device.Minibatch{Samples: l.mirrorSamples(), Control: l.control.Device, Bounds: l.bounds.Device}
	l.whole.params = device.Parameters{
		Values:     r.params.Device,
		Grads:      device.Make[float32](dev, net.Size),
		M:          l.M.Device,
		V:          l.V.Device,
		LogStd:     net.LogStd.Of(r.params.Device),
		ActorStart: net.Actor[0].Weight.Offset,
		ActorEnd:   net.Critic[0].Weight.Offset,
	}
	l.whole.soap = soap{device: dev, params: &l.whole.params}
	l.queue = l.queueEpoch
	return l
}

// mirrorSamples allocates the rollout's columns on the device, and returns the rollout there.
func (l *Learner) mirrorSamples() *device.Samples {
	dev := l.replica.device
	// mirror points each column that is not empty at its copy on the device.
	mirror := func(columns ...*[]float32) (mirrors []device.Mirror[float32]) {
		for _, column := range columns {
			if len(*column) > 0 {
				m := device.NewMirror(dev, *column)
				*column = m.Device
				mirrors = append(mirrors, m)
			}
		}
		return mirrors
	}
	s := *l.samples
	l.experience = mirror(
		&s.Obs.Data, &s.CriticObs.Data, &s.States.Data, &s.Masks.Data,
		&s.Continues, &s.Actions.Data, &s.Frozen.Data, &s.LogProbs,
	)
	l.estimates = mirror(&s.Values, &s.Advantages, &s.Returns)
	l.images = device.NewMirror(dev, s.Images.Data)
	s.Images.Data = l.images.Device
	if s.SampleWeights != nil {
		// Each epoch rescales the weights, so the learner has a copy even on the host.
		l.sampleWeights = device.NewMirror(dev, make([]float32, len(s.SampleWeights)))
		s.SampleWeights = l.sampleWeights.Device
	}
	return &s
}

// Upload copies the weights and the optimiser's state from the host to the device.
func (l *Learner) Upload() error {
	l.replica.Upload()
	l.M.Upload()
	l.V.Upload()
	for i := range l.SOAP {
		l.SOAP[i].Outputs.upload(l.replica.device)
		l.SOAP[i].Inputs.upload(l.replica.device)
	}
	return l.replica.device.Wait()
}

// Download copies the weights and the optimiser's state back to the host, at the end of an update.
func (l *Learner) Download() error {
	l.replica.params.Download()
	l.M.Download()
	l.V.Download()
	for i := range l.SOAP {
		l.SOAP[i].Outputs.download()
		l.SOAP[i].Inputs.download()
	}
	err := l.replica.device.Wait()
	if !l.replica.device.Local() {
		l.replica.net.Refresh()
	}
	return err
}

// SetBounds gives the range in which the i-th continuous value's mean has no bounds loss,
// from the next [Learner.LoadRollout] on.
func (l *Learner) SetBounds(i int, low, high float32) {
	l.bounds.Host[i] = low
	l.bounds.Host[l.replica.net.Continuous+i] = high
}

// LoadRollout copies a new rollout to the device, and resets Order.
func (l *Learner) LoadRollout() {
	for i := range l.experience {
		l.experience[i].Upload()
	}
	if len(l.images.Host) > 0 {
		l.images.Upload()
	}
	if len(l.bounds.Host) > 0 {
		l.bounds.Upload()
	}
	l.LoadEstimates()
	for i := range l.Order.Host {
		l.Order.Host[i] = int32(i)
	}
}

// LoadEstimates copies new values, advantages and returns for the same rollout to the device.
func (l *Learner) LoadEstimates() {
	for i := range l.estimates {
		l.estimates[i].Upload()
	}
}

// Epoch goes through the rollout once, in minibatches that follow Order.
func (l *Learner) Epoch(plan Plan) (device.EpochStats, error) {
	dev := l.replica.device
	control := &l.control.Host[0]
	*control = device.Control{
		Objective:       plan.Objective,
		OptimizerConfig: plan.OptimizerConfig,
		AdvantageScale:  1,
		ValueShift:      plan.ValueMean,
		ValueScale:      1 / cmp.Or(plan.ValueStd, 1),
		Steps:           l.Steps,
	}
	l.control.Upload()
	l.plan = plan
	skipsSteps := l.prepareMinibatches()
	l.refreshesBases = isRefreshDue(l.Steps, len(l.steps))

	if l.twoCores != nil && l.Backend == l.twoCores.replaces {
		l.twoCores.epoch(control)
	} else {
		l.wholeEpoch(skipsSteps)
	}

	l.control.Download()
	deviceErr := dev.Wait()
	l.Steps = control.Steps
	l.ranks.SumFloat64(control.Stats.Losses.Terms())
	return control.Stats, cmp.Or(l.backendErr, deviceErr)
}

// wholeEpoch trains all the parameters on the learner's device.
func (l *Learner) wholeEpoch(skipsSteps bool) {
	net := l.replica.net
	l.whole.soap.chooseLayers(l, net.DenseLayers)
	l.whole.soap.beginEpoch()
	switch {
	case l.ranks != nil:
		l.queueEpoch() // The host sums the gradients of every step, so the device cannot replay the epoch.
	case skipsSteps:
		l.queueEpoch() // A replay would take every step.
	default:
		key := device.GraphKey{
			Params:        &l.whole.params,
			Minibatches:   l.plan.Minibatches,
			Accumulation:  l.plan.Accumulation,
			Scope:         int(l.plan.Advantages),
			RotatedLayers: len(l.whole.soap.layers),
		}
		l.replica.device.Replay(key, l.queue)
	}
	if l.refreshesBases {
		l.whole.soap.refresh(net.host.device)
	}
}

// queueEpoch queues all the epoch's kernels on the device.
func (l *Learner) queueEpoch() {
	for step := range l.steps {
		l.backendErr = l.accumulateGradient(&l.whole, l.Backend, l.whole.params.Grads, step)
		if l.backendErr != nil {
			return
		}
		l.sumGradientsOverRanks()
		l.optimizerStep()
	}
}

// accumulateGradient adds to grads the gradient of the mean loss over one optimiser step's minibatches.
func (l *Learner) accumulateGradient(group *paramGroup, backend Backend, grads []float32, step int) error {
	scope := l.plan.Advantages
	if group.criticOnly {
		scope = Unnormalized
	}
	if scope == PerBatch && step == 0 {
		l.standardizeAdvantages(group, minibatchRange{0, l.plan.Minibatches})
	}
	minibatches := l.steps[step]
	group.batch.Weight = 1 / float64(l.globalRows(minibatches))
	for i := minibatches.first; i < minibatches.end; i++ {
		if scope == PerMinibatch {
			l.standardizeAdvantages(group, minibatchRange{i, i + 1})
		}
		end := l.ends[i]
		for start := l.localStart(i); start < end; start += l.sliceChunks {
			batch := l.selectChunks(group, start, min(start+l.sliceChunks, end))
			if err := backend.Accumulate(grads, batch); err != nil {
				return err
			}
		}
	}
	return nil
}
