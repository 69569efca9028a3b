package placement

import (
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
)

// problem is a random rollout and a network to train on it. The rollout's probabilities and
// values differ a little from the network's, so that some are clipped and some are not.
type problem struct {
	net     *model.Network
	samples *device.Samples
	plan    model.Plan
	// usesSOAP says that its learners rotate their weights.
	usesSOAP bool
}

// newProblem makes a rollout of some chunks. Without an LSTM, their length must be 1.
func newProblem(shape model.Spec, chunks, length int) *problem {
	rows := chunks * length
	rng := rand.New(rand.NewPCG(1, 2))
	noise := func(x []float32, scale float64) []float32 {
		for i := range x {
			x[i] += float32(scale * rng.NormFloat64())
		}
		return x
	}
	column := func(scale float64) []float32 { return noise(make([]float32, rows), scale) }

	net := model.NewNetwork(shape, cpu.New())
	for _, layer := range net.DenseLayers {
		noise(layer.Weight.Of(net.Params), 1/math.Sqrt(float64(layer.In)))
		noise(layer.Bias.Of(net.Params), 0.1)
	}
	noise(net.LogStd.Of(net.Params), 0.3)
	for _, grid := range shape.Grids {
		noise(net.GridShift.Of(net.Params)[grid.Start:][:grid.Size()], 0.3)
	}
	net.Refresh()

	s := &device.Samples{
		Inputs: shape.NewInputs(rows), Actions: device.NewMatrix(rows, shape.ActionSize()),
		LogProbs: column(0), Values: column(0), Advantages: column(1), Returns: column(1),
	}
	s.States = s.States.Slice(0, chunks)
	noise(s.Obs.Data, 1)
	noise(s.CriticObs.Data, 1)
	noise(s.States.Data, 0.5)
	for i := range s.Images.Data {
		s.Images.Data[i] = uint8(rng.Uint32())
	}
	if shape.StateSize() > 0 {
		s.Continues = column(0)
		for i := range s.Continues {
			s.Continues[i] = float32(min(rng.IntN(4), 1))
		}
	}
	if shape.Masked {
		forbidSome(shape, s.Masks, rng)
	}
	play(net, s, rng)

	// The offsets lie on a grid that avoids the clips' edges, where rounding would
	// decide which side a sample is on.
	const grid = 0.03
	for _, old := range [][]float32{s.LogProbs, s.Values} {
		for i := range old {
			old[i] += float32(grid * (math.Floor(0.2*rng.NormFloat64()/grid) + 0.5))
		}
	}

	return &problem{net: net, samples: s, plan: model.Plan{
		Objective: device.Objective{
			PolicyCoef: 1, ValueCoef: 0.5, EntropyCoef: 0.01, BoundsCoef: 0.2,
			Clip: 0.2, ClipValue: true, LogRatioRange: 20,
		},
		OptimizerConfig: device.OptimizerConfig{
			LearningRate: 1e-3, Epsilon: 1e-3, WeightDecay: 0.01, Beta2: 0.999, MaxGradNorm: 0.5,
			LogStdMin: -20, LogStdMax: 2,
		},
		Minibatches: 1, Accumulation: 1, Advantages: model.PerMinibatch,
	}}
}

// forbidSome masks about half of each choice's options, and never all.
func forbidSome(shape model.Spec, masks device.Matrix, rng *rand.Rand) {
	for row := range masks.Rows {
		rest := masks.Row(row)[shape.Continuous:]
		for _, options := range shape.Choices {
			for option := range options {
				rest[option] = device.Forbidden * float32(rng.IntN(2))
			}
			rest[rng.IntN(options)] = 0
			rest = rest[options:]
		}
	}
}

// play fills in a rollout's actions, their probabilities and the values.
func play(net *model.Network, s *device.Samples, rng *rand.Rand) {
	actor := model.NewActor(net)
	length := s.ChunkLength()
	state := device.NewMatrix(1, net.StateSize())
	for row := range s.Obs.Rows {
		if row%length == 0 {
			copy(state.Data, s.States.Row(row/length))
		} else if s.Continues[row-1] == 0 {
			clear(state.Data)
		}
		in := device.Inputs{
			Obs:       s.Obs.Slice(row, row+1),
			CriticObs: s.CriticObs.Slice(row, row+1),
			Images:    s.Images.Slice(row, row+1),
			Masks:     s.Masks.Slice(row, row+1),
			States:    state,
		}
		distribution, _ := actor.Act(s.Values[row:], in) // The host cannot fail.
		s.LogProbs[row] = actor.Sample(s.Actions.Row(row), distribution.Data, rng)
	}
}

// pad turns every third row into padding, as a team's rollout has.
func (p *problem) pad() {
	p.samples.SampleWeights = make([]float32, p.samples.Obs.Rows)
	for i := range p.samples.SampleWeights {
		p.samples.SampleWeights[i] = float32(min((i+1)%3, 1))
	}
}

// fineTune adds a frozen policy to stay near, and normalises the values.
func (p *problem) fineTune() {
	rng := rand.New(rand.NewPCG(5, 6))
	p.samples.Frozen = device.NewMatrix(p.samples.Obs.Rows, p.net.PolicySize()+p.net.Continuous)
	for i := range p.samples.Frozen.Data {
		p.samples.Frozen.Data[i] = float32(0.5 * rng.NormFloat64())
	}
	for row := range p.samples.Masks.Rows {
		for i, mask := range p.samples.Masks.Row(row) {
			p.samples.Frozen.Row(row)[i] += mask
		}
	}
	p.plan.FrozenKLCoef, p.plan.ValueMean, p.plan.ValueStd = 0.3, 1, 2
	for i, value := range p.samples.Values {
		p.samples.Values[i] = 1 + 2*value
	}
}

// learner trains a copy of a problem's network on one device.
type learner struct {
	*model.Learner
	net     *model.Network
	replica *model.Replica
}

// Engine is a device, and the backend to use on it in place of the native one, if any.
type Engine struct {
	Name    string
	Device  device.Device
	Backend func(*model.Network) model.Backend
}

// newLearner returns a learner that is ready for an epoch, with its chunks shuffled.
func (p *problem) newLearner(e Engine) (*learner, error) {
	l := &learner{net: p.net.Clone()}
	l.replica = l.net.On(e.Device)
	l.Learner = model.NewLearner(l.replica, p.samples)
	if e.Backend != nil {
		l.Backend = e.Backend(l.net)
	}
	if p.usesSOAP {
		l.UseSOAP()
	}
	for i := range l.net.Continuous {
		l.SetBounds(i, -0.3*float32(i+1), 0.4)
	}
	if err := l.Upload(); err != nil {
		return nil, err
	}
	l.LoadRollout()
	rng := rand.New(rand.NewPCG(3, 4))
	rng.Shuffle(len(l.Order.Host), reflect.Swapper(l.Order.Host))
	return l, e.Device.Wait()
}
