package placement

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/autodiff"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
)

// ErrWrongResult is the cause when a device does not compute what its reference does.
var ErrWrongResult = errors.New("it computes wrongly")

// Gorgonia returns the engine that differentiates with gorgonia.
func Gorgonia() Engine {
	return Engine{"cpu gorgonia", cpu.New(), func(net *model.Network) model.Backend { return autodiff.New(net) }}
}

// Check trains a network of some shape for one minibatch on a device, and
// compares all that comes out with the CPU's. It holds the CPU to gorgonia.
func Check(dev device.Device, shape model.Spec) error {
	rows, length := 300, 1 // enough for every sum to come in several parts
	if shape.Image.Size() > 0 {
		rows = 15 // An image is many patches.
	}
	if shape.StateSize() > 0 {
		length = 5
	}
	reference := Engine{Name: "the CPU", Device: cpu.New()}
	if dev.Local() {
		reference = Gorgonia()
	}
	// Rounding can switch a rectifier that is at its threshold, which moves one
	// sample's share of a gradient. A wrong kernel is off by far more.
	tolerance := 1e-3
	if shape.Activation == device.ReLU || shape.Image.Size() > 0 {
		tolerance = 2e-2
	}
	p := newProblem(shape, rows/length, length)
	p.pad()
	p.fineTune()
	// Small minibatches take another path. They go first and move nothing.
	inParts := p.plan
	inParts.Minibatches, inParts.Accumulation, inParts.LearningRate = 3, 3, 0
	got, err := p.solve(Engine{Device: dev}, inParts, p.plan)
	if err != nil {
		return err
	}
	want, err := p.solve(reference, inParts, p.plan)
	if err == nil {
		err = compare(got, want, tolerance, reference.Name)
	}
	return err
}

// CheckEveryKernel is [Check] on networks whose layers, odd sizes and kinds of
// action reach every kernel and its edges.
func CheckEveryKernel(dev device.Device) error {
	if err := Check(dev, model.Spec{Inputs: 11, Hidden: []int{67, 40}, Activation: device.Tanh, Continuous: 3, Choices: []int{4}}); err != nil {
		return err
	}
	return Check(dev, model.Spec{
		Inputs: 2, Image: model.Image{Height: 20, Width: 29, Channels: 1}, Channels: []int{5, 3}, Encoder: 7, LSTMSize: 19, LSTMLayers: 1, Choices: []int{3},
	})
}

// quantity is something that came out of a problem.
type quantity struct {
	name   string
	values []float32
}

// solve returns the network's outputs, and what each of some epochs does.
func (p *problem) solve(e Engine, plans ...model.Plan) (results []quantity, err error) {
	a, err := p.on(e)
	if err != nil {
		return nil, err
	}
	add := func(name string, values ...float32) { results = append(results, quantity{name, slices.Clone(values)}) }

	// Each chunk's state serves for one of the first rows.
	actor, in := a.replica.NewActor(true), p.samples.Slice(0, p.samples.States.Rows)
	few, values := in.Slice(0, min(in.Obs.Rows, 64)), make([]float32, in.Obs.Rows)
	few.States.Data = slices.Clone(few.States.Data)
	errValues := actor.Values(values, in)
	policy, err := actor.Act(nil, few)
	if err := cmp.Or(errValues, err); err != nil {
		return nil, err
	}
	add("the actor's output", policy.Data...)
	add("the next state", few.States.Data...)
	add("the critic's output", values...)

	for _, plan := range plans {
		before := slices.Clone(a.net.Params)
		t, err := a.Epoch(plan)
		if err := cmp.Or(err, a.Download()); err != nil {
			return nil, err
		}
		l := t.Losses
		add("the count of steps", float32(t.Applied), float32(t.Skipped), float32(a.Steps))
		add("the count of samples", float32(l.Samples), float32(l.Clipped))
		// A sum whose terms cancel is held to a floor beside it.
		for i, sum := range []float64{l.Policy, l.Value, l.Entropy, l.ApproxKL, l.OldApproxKL, l.FrozenKL} {
			add([...]string{"the policy loss", "the value loss", "the entropy", "the KL", "the old KL", "the divergence"}[i], float32(sum), float32(l.Samples/50))
		}
		for i, value := range a.net.Params {
			before[i] = value - before[i]
		}
		// Adam's first moment is a weighted sum of the gradients so far.
		for _, tensor := range a.net.Tensors {
			add("the gradient of "+tensor.Name, tensor.Of(a.M.Host)...)
		}
		add("the gradient's norm", float32(t.GradNorms))
		add("Adam's second moment", a.V.Host...)
		add("the step", before...)
	}
	return results, nil
}

// compare returns an error for the first quantity whose distance from its
// reference is more than a share of the reference's length.
func compare(got, want []quantity, tolerance float64, reference string) error {
	for i, w := range want {
		var distance, length float64
		for k, value := range w.values {
			miss := float64(got[i].values[k]) - float64(value)
			distance, length = distance+miss*miss, length+float64(value)*float64(value)
		}
		if off := math.Sqrt(distance / length); math.IsNaN(distance) || off > tolerance {
			return fmt.Errorf("%w: %s is off by %.2g of what %s gets", ErrWrongResult, w.name, off, reference)
		}
	}
	return nil
}
