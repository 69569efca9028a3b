package placement

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/autodiff"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
)

// Gorgonia returns the engine that differentiates with gorgonia.
func Gorgonia() Engine {
	return Engine{
		Name:    "cpu gorgonia",
		Device:  cpu.New(),
		Backend: func(net *model.Network) model.Backend { return autodiff.New(net) },
	}
}

func cpuEngine() Engine { return Engine{Name: "the CPU", Device: cpu.New()} }

// Check trains a network of some shape for one minibatch on a device, and
// compares all that comes out with the CPU's. The CPU itself is compared with gorgonia.
func Check(dev device.Device, shape model.Spec) error {
	reference := cpuEngine()
	if dev.Local() {
		reference = Gorgonia()
	}
	// Rounding can switch a ReLU that is at its threshold, which moves one
	// sample's share of a gradient. A wrong kernel is off by far more.
	tolerance := 1e-3
	if shape.Activation == device.ReLU || shape.HasPictures() {
		tolerance = 2e-2
	}
	return matches(reference, tolerance, oneMinibatch(shape))(dev)
}

func oneMinibatch(shape model.Spec) exercise {
	return func() (*problem, []model.Plan) {
		rows, length := 300, 1 // enough for every sum to come in several parts
		if shape.HasPictures() {
			rows = 15 // An image is many patches.
		}
		if shape.StateSize() > 0 {
			length = 5
		}
		p := newProblem(shape, rows/length, length)
		p.pad()
		p.fineTune()
		// Small minibatches take another path through the kernels. They go first, with a learning rate of 0.
		inParts := p.plan
		inParts.Minibatches = 3
		inParts.Accumulation = 3
		inParts.LearningRate = 0
		return p, []model.Plan{inParts, p.plan}
	}
}

// checkSOAP compares a device's steps with the CPU's, in the first bases and in refreshed ones.
func checkSOAP(dev device.Device) error { return matches(cpuEngine(), 1e-2, twoEpochsOfSOAP)(dev) }

func twoEpochsOfSOAP() (*problem, []model.Plan) {
	p := newProblem(model.Spec{Inputs: 11, Hidden: []int{21}, Activation: device.Tanh, Continuous: 3}, 120, 1)
	p.usesSOAP = true
	p.plan.Minibatches = 4
	return p, []model.Plan{p.plan, p.plan}
}

// CheckTF32 compares a GPU with the CPU on a layer that is large enough for cuBLAS to take in TF32.
func CheckTF32(gpu device.Device) error {
	return matches(cpuEngine(), 1e-2, largeLayer)(gpu)
}

func largeLayer() (*problem, []model.Plan) {
	const width = 512
	shape := model.Spec{
		Inputs: 3, Hidden: []int{width, width}, CriticHidden: []int{}, Activation: device.Tanh, Continuous: 2,
	}
	p := newProblem(shape, cuda.LargeProduct/(width*width), 1)
	return p, []model.Plan{p.plan}
}

// CheckEveryKernel is [Check] on networks whose layers, odd sizes and kinds of
// action reach every kernel and its edges.
func CheckEveryKernel(dev device.Device) error {
	if gpu, isGPU := dev.(*cuda.Device); isGPU {
		if err := gpu.CheckTiles(); err != nil {
			return err
		}
	}
	perceptron := model.Spec{Inputs: 11, Hidden: []int{67, 40}, Activation: device.Tanh, Continuous: 3, Choices: []int{4}}
	if err := Check(dev, perceptron); err != nil {
		return err
	}
	asymmetric := model.Spec{
		Inputs: 5, CriticInputs: 3, Encoder: 9, Hidden: []int{21}, Activation: device.ELU, Continuous: 1,
	}
	if err := Check(dev, asymmetric); err != nil {
		return err
	}
	centered := model.Spec{Image: model.Image{Height: 17, Width: 19, Channels: 2}, Centered: true, Continuous: 1}
	if err := Check(dev, centered); err != nil {
		return err
	}
	everyLayer := model.Spec{
		Inputs: 62, Grids: []model.Grid{{Start: 1, Planes: 2, Height: 5, Width: 6, Depth: 1}},
		Image: model.Image{Height: 20, Width: 29, Channels: 1}, Channels: []int{5, 3},
		Encoder: 7, LSTMSize: 19, LSTMLayers: 1, Choices: []int{3},
	}
	if err := Check(dev, everyLayer); err != nil {
		return err
	}
	return checkSOAP(dev)
}

// exercise makes a problem, and the plans of some epochs on it.
type exercise func() (*problem, []model.Plan)

// matches returns a check that a device's results in an exercise are within a tolerance of a reference's.
func matches(reference Engine, tolerance float64, e exercise) func(device.Device) error {
	prepare := sync.OnceValues(e)
	expect := sync.OnceValues(func() ([]quantity, error) {
		p, plans := prepare()
		return p.solve(reference, plans...)
	})
	return func(dev device.Device) error {
		want, err := expect()
		if err != nil {
			return err
		}
		p, plans := prepare()
		got, err := p.solve(Engine{Device: dev}, plans...)
		if err != nil {
			return err
		}
		return compare(got, want, tolerance, reference.Name)
	}
}

// quantity is a named result, to compare between devices.
type quantity struct {
	name   string
	values []float32
}

func newQuantity(name string, values ...float32) quantity {
	return quantity{name, slices.Clone(values)}
}

// solve returns the network's outputs on an engine, and then the results of an epoch for each plan.
func (p *problem) solve(e Engine, plans ...model.Plan) ([]quantity, error) {
	l, err := p.newLearner(e)
	if err != nil {
		return nil, err
	}
	results, err := l.forwardResults(p.samples)
	if err != nil {
		return nil, err
	}
	for _, plan := range plans {
		epoch, err := l.epochResults(plan)
		if err != nil {
			return nil, err
		}
		results = append(results, epoch...)
	}
	return results, nil
}

// forwardResults runs the network on some of a rollout's observations.
func (l *learner) forwardResults(samples *device.Samples) ([]quantity, error) {
	actor := l.replica.NewActor(true)
	// There is a state only for each chunk, so that many rows are used.
	in := samples.Slice(0, samples.States.Rows)
	values := make([]float32, in.Obs.Rows)
	if err := actor.Values(values, in); err != nil {
		return nil, err
	}
	few := in.Slice(0, min(in.Obs.Rows, 64))
	few.States.Data = slices.Clone(few.States.Data) // Act overwrites them.
	policy, err := actor.Act(nil, few)
	if err != nil {
		return nil, err
	}
	return []quantity{
		newQuantity("the actor's output", policy.Data...),
		newQuantity("the next state", few.States.Data...),
		newQuantity("the critic's output", values...),
	}, nil
}

// train takes an epoch, and copies the results to the host.
func (l *learner) train(plan model.Plan) (device.EpochStats, error) {
	stats, err := l.Epoch(plan)
	if err != nil {
		return stats, err
	}
	return stats, l.Download()
}

// epochResults trains for an epoch, and returns its statistics, gradients and change of weights.
func (l *learner) epochResults(plan model.Plan) ([]quantity, error) {
	before := slices.Clone(l.net.Params)
	stats, err := l.train(plan)
	if err != nil {
		return nil, err
	}

	losses := stats.Losses
	// A sum whose terms cancel has a large relative error. A constant beside it bounds that.
	floor := float32(losses.Samples / 50)
	results := []quantity{
		newQuantity("the count of steps", float32(stats.Applied), float32(stats.Skipped), float32(l.Steps)),
		newQuantity("the count of samples", float32(losses.Samples), float32(losses.Clipped)),
		newQuantity("the policy loss", float32(losses.Policy), floor),
		newQuantity("the value loss", float32(losses.Value), floor),
		newQuantity("the entropy", float32(losses.Entropy), floor),
		newQuantity("the KL", float32(losses.ApproxKL), floor),
		newQuantity("the old KL", float32(losses.OldApproxKL), floor),
		newQuantity("the bounds loss", float32(losses.Bounds), floor),
		newQuantity("the divergence", float32(losses.FrozenKL), floor),
	}
	// Adam's first moment is a weighted sum of the gradients so far.
	for _, tensor := range l.net.Tensors {
		results = append(results, newQuantity("the gradient of "+tensor.Name, tensor.Of(l.M.Host)...))
	}
	change := make([]float32, len(before))
	for i, value := range l.net.Params {
		change[i] = value - before[i]
	}
	return append(results,
		newQuantity("the gradient's norm", float32(stats.GradNorms)),
		newQuantity("Adam's second moment", l.V.Host...),
		newQuantity("the step", change...),
	), nil
}

// compare returns an error for the first quantity whose distance from its
// reference is more than a share of the reference's length.
func compare(got, want []quantity, tolerance float64, reference string) error {
	for i, w := range want {
		var distance, length float64
		for k, value := range w.values {
			difference := float64(got[i].values[k]) - float64(value)
			distance += difference * difference
			length += float64(value) * float64(value)
		}
		if off := math.Sqrt(distance / length); math.IsNaN(distance) || off > tolerance {
			return fmt.Errorf("%w: %s is off by %.2g of what %s gets", device.ErrWrongResult, w.name, off, reference)
		}
	}
	return nil
}
