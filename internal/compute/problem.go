package compute

import (
	"cmp"
	"math"
	"math/rand/v2"
	"reflect"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/device/cpu"
	"github.com/ppotui/ppotui/internal/model"
)

// problem is a made-up rollout, and a network that has moved on since it drew
// it, so that ratios and values lie on both sides of their clips.
type problem struct {
	net     *model.Network
	samples *device.Samples
	plan    model.Plan
}

func newProblem(shape model.Spec, rows int) *problem {
	rng := rand.New(rand.NewPCG(1, 2))
	noise := func(x []float32, scale float64) []float32 {
		for i := range x {
			x[i] += float32(scale * rng.NormFloat64())
		}
		return x
	}
	column := func(scale float64) []float32 { return noise(make([]float32, rows), scale) }

	net := model.NewNetwork(shape, cpu.New())
	for _, layers := range [][]model.Dense{net.Actor, net.Critic} {
		for _, layer := range layers {
			noise(layer.Weight.Of(net.Params), 1/math.Sqrt(float64(layer.In)))
			noise(layer.Bias.Of(net.Params), 0.1)
		}
	}
	noise(net.LogStd.Of(net.Params), 0.3)
	net.Refresh()

	s := &device.Samples{
		Obs: device.NewMatrix(rows, shape.Inputs), Actions: device.NewMatrix(rows, shape.ActionSize()),
		LogProbs: column(0), Values: column(0), Advantages: column(1), Returns: column(1),
	}
	noise(s.Obs.Data, 1)
	actor := model.NewActor(net)
	_ = actor.Values(s.Values, s.Obs) // The host cannot fail.
	for start := 0; start < rows; start += actor.MaxRows() {
		distributions, _ := actor.Policy(s.Obs.Slice(start, min(start+actor.MaxRows(), rows)))
		for i := range distributions.Rows {
			s.LogProbs[start+i] = actor.Sample(s.Actions.Row(start+i), distributions.Row(i), rng)
		}
	}
	// The offsets lie on a grid that avoids the clips' edges, where rounding would
	// decide which side a sample is on.
	const grid = 0.03
	for _, old := range [][]float32{s.LogProbs, s.Values} {
		for i := range old {
			old[i] += float32(grid * (math.Floor(0.2*rng.NormFloat64()/grid) + 0.5))
		}
	}

	return &problem{net, s, model.Plan{
		Objective:   device.Objective{PolicyCoef: 1, ValueCoef: 0.5, EntropyCoef: 0.01, Clip: 0.2, ClipValue: true, LogRatioRange: 20},
		StepConfig:  device.StepConfig{LearningRate: 1e-3, Epsilon: 1e-3, WeightDecay: 0.01, MaxGradNorm: 0.5, LogStdMin: -20, LogStdMax: 2},
		Minibatches: 1, Accumulation: 1, Advantages: model.PerMinibatch,
	}}
}

// attempt is a copy of a problem's network, ready to learn on a device.
type attempt struct {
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

func (p *problem) on(e Engine) (*attempt, error) {
	a := &attempt{net: p.net.Clone()}
	a.replica = a.net.On(e.Device)
	if a.Learner = model.NewLearner(a.replica, p.samples); e.Backend != nil {
		a.Backend = e.Backend(a.net)
	}
	err := a.Upload()
	a.TakeRollout()
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(a.Order.Host), reflect.Swapper(a.Order.Host))
	return a, cmp.Or(err, e.Device.Wait())
}
