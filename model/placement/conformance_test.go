package placement

import (
	"errors"
	"flag"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
)

var withCUDA = flag.Bool("cuda", false, "test cuda:0 too, and fail if it cannot be opened")

// eachDevice runs a test on each of the CPU's kernel sets, and on a fresh GPU if asked.
func eachDevice(t *testing.T, test func(t *testing.T, dev device.Device)) {
	t.Helper()
	for _, dev := range cpu.All() {
		t.Run(dev.Name(), func(t *testing.T) { test(t, dev) })
	}
	if *withCUDA {
		t.Run("cuda through "+cuda.Binding, func(t *testing.T) {
			gpu, err := cuda.Open(0)
			testenv.Must(t, err)
			defer gpu.Close()
			test(t, gpu)
		})
	}
}

// epochs returns plans that reach every branch of the loss and the step. The
// third differs from the second only in its numbers, as after a live edit.
func epochs(first model.Plan, rows int) []model.Plan {
	first.LearningRate = 0.01
	second := model.Plan{
		Objective: device.Objective{PolicyCoef: 0.7, ValueCoef: 2, EntropyCoef: 0.3, Clip: 0.1, LogRatioRange: 0.25},
		OptimizerConfig: device.OptimizerConfig{
			LearningRate: 0.003, Epsilon: 1e-3, Beta2: 0.99, LogStdMin: -0.1, LogStdMax: 0.1,
		},
		Minibatches: min(5, rows), Accumulation: 2, Advantages: model.PerBatch,
	}
	third, fourth := second, first
	third.Objective = first.Objective
	third.OptimizerConfig = first.OptimizerConfig
	fourth.Advantages = model.Unnormalized
	return []model.Plan{first, second, third, fourth}
}

func TestEveryDeviceMatchesGorgonia(t *testing.T) {
	for _, tt := range []struct {
		name  string
		shape model.Spec
		// A chunk has length steps. A third of them are padding if padded is set.
		chunks, length int
		padded         bool
	}{
		{"hopper", model.Spec{
			Inputs: 11, Hidden: []int{64, 64}, Activation: device.Tanh, Continuous: 3,
		}, 64, 1, false},
		{"cartpole", model.Spec{
			Inputs: 4, Hidden: []int{64, 64}, Activation: device.Tanh, Choices: []int{2},
		}, 128, 1, false},
		{"mixed", model.Spec{
			Inputs: 7, Hidden: []int{33, 5, 70}, Activation: device.ReLU, Continuous: 2, Choices: []int{3, 1, 5},
		}, 77, 1, false},
		{"elu and a critic of its own", model.Spec{
			Inputs: 9, CriticInputs: 5, Hidden: []int{33, 17}, CriticHidden: []int{40}, Activation: device.ELU, Continuous: 3,
		}, 150, 1, false},
		{"the critic's own inputs after memory", model.Spec{
			Inputs: 3, CriticInputs: 1, Encoder: 7, LSTMSize: 5, LSTMLayers: 1,
			Hidden: []int{6}, CriticHidden: []int{}, Activation: device.ELU, Choices: []int{3},
		}, 11, 5, true},
		{"the critic's own inputs after a picture", model.Spec{
			Inputs: 2, CriticInputs: 3, Image: model.Image{Height: 13, Width: 12, Channels: 1}, Channels: []int{5}, Encoder: 6,
			Hidden: []int{6}, Activation: device.ELU, Continuous: 1,
		}, 23, 1, false},
		{"several tiles", model.Spec{
			Inputs: 67, Hidden: []int{129, 65}, Activation: device.Tanh, Continuous: 17,
		}, 531, 1, false},
		{"several slices", model.Spec{
			Inputs: 3, Hidden: []int{5}, Activation: device.Tanh, Continuous: 1, Choices: []int{2},
		}, 8300, 1, false},
		{"linear", model.Spec{Inputs: 1, Continuous: 1}, 30, 1, false},
		{"one sample", model.Spec{
			Inputs: 3, Hidden: []int{1}, Activation: device.Tanh, Continuous: 1,
		}, 1, 1, false},
		{"padding", small, 90, 1, true},
		{"encoder", model.Spec{
			Inputs: 6, Encoder: 19, Hidden: []int{8}, Activation: device.Tanh, Choices: []int{4},
		}, 70, 1, false},
		{"recurrent", model.Spec{
			Inputs: 2, Encoder: 64, LSTMSize: 64, LSTMLayers: 1, Hidden: []int{64}, Activation: device.Tanh, Choices: []int{2},
		}, 6, 16, false},
		{"two layers", model.Spec{
			Inputs: 5, LSTMSize: 21, LSTMLayers: 2, Activation: device.Tanh, Continuous: 2, Choices: []int{3},
		}, 37, 6, true},
		{"chunks of a step", model.Spec{Inputs: 3, LSTMSize: 1, LSTMLayers: 3, Continuous: 1}, 40, 1, false},
		{"masks", model.Spec{
			Inputs: 5, Hidden: []int{16}, Activation: device.Tanh, Continuous: 1, Choices: []int{7, 1, 40}, Masked: true,
		}, 300, 1, false},
		{"masks with memory", model.Spec{
			Inputs: 3, LSTMSize: 8, LSTMLayers: 1, Activation: device.Tanh, Choices: []int{6}, Masked: true,
		}, 11, 5, true},
		{"bare pixels", model.Spec{
			Inputs: 2, Image: model.Image{Height: 3, Width: 4, Channels: 2}, Encoder: 5, Choices: []int{3},
		}, 23, 1, false},
		{"one convolution", model.Spec{
			Image: model.Image{Height: 13, Width: 21, Channels: 1}, Channels: []int{5},
			Choices: []int{3},
		}, 23, 1, false},
		{"image and vector", model.Spec{
			Inputs: 1, Image: model.Image{Height: 29, Width: 24, Channels: 2}, Channels: []int{3, 17},
			Continuous: 1,
		}, 21, 1, false},
		{"a centred image", model.Spec{
			Image: model.Image{Height: 21, Width: 24, Channels: 3}, Centered: true, Channels: []int{5}, Choices: []int{3},
		}, 23, 1, false},
		{"a grid alone", model.Spec{
			Inputs: 105, Grids: []model.Grid{{Planes: 3, Height: 5, Width: 7, Depth: 1}}, Channels: []int{4, 3, 2},
			Choices: []int{3},
		}, 23, 1, false},
		{"two grids and an image", model.Spec{
			Inputs: 2300, Grids: []model.Grid{
				{Start: 2, Planes: 2, Height: 13, Width: 15, Depth: 2}, {Start: 785, Planes: 1, Height: 41, Width: 36, Depth: 1},
			},
			Image: model.Image{Height: 20, Width: 25, Channels: 1}, Channels: []int{4, 3},
			Encoder: 9, LSTMSize: 5, LSTMLayers: 1, Continuous: 1, Choices: []int{3},
		}, 7, 3, true},
		{"teams", model.Spec{
			Inputs: 4, Image: model.Image{Height: 44, Width: 47, Channels: 3}, Channels: []int{16, 32, 32},
			Encoder: 24, LSTMSize: 16, LSTMLayers: 2,
			Hidden: []int{9}, Activation: device.Tanh, Continuous: 2, Choices: []int{3},
		}, 7, 4, true},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p := newProblem(tt.shape, tt.chunks, tt.length)
			rows := tt.chunks * tt.length
			if tt.padded {
				p.pad()
			}
			if ends := p.samples.Continues; tt.length > 1 && !slices.Contains(ends[:len(ends)-1], 0) {
				t.Fatal("no episode ends inside a chunk")
			}
			plans := epochs(p.plan, tt.chunks)
			want, err := p.solve(Gorgonia(), plans...)
			testenv.Must(t, err)
			counts := want[slices.IndexFunc(want, func(q quantity) bool { return q.name == "the count of samples" })]
			if clipped := counts.values[1]; rows > 1 && (clipped == 0 || clipped == counts.values[0]) {
				t.Fatalf("%v of the ratios are clipped, so one branch is untested", clipped)
			}
			eachDevice(t, func(t *testing.T, dev device.Device) {
				got, err := p.solve(Engine{Device: dev}, plans...)
				testenv.Must(t, err)
				testenv.Must(t, compare(got, want, 1e-4, "gorgonia"))
			})
		})
	}
}

func TestEveryDeviceFineTunesAsGorgoniaDoes(t *testing.T) {
	for name, shape := range map[string]model.Spec{
		"perceptrons": small,
		"trunk":       whole,
		"one choice":  {Inputs: 2, Choices: []int{4}},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProblem(shape, 30, 1+shape.LSTMLayers)
			p.fineTune()
			warmUp := p.plan
			warmUp.FreezeActor = true
			want, err := p.solve(Gorgonia(), warmUp, p.plan, warmUp)
			testenv.Must(t, err)
			eachDevice(t, func(t *testing.T, dev device.Device) {
				got, err := p.solve(Engine{Device: dev}, warmUp, p.plan, warmUp)
				testenv.Must(t, err)
				testenv.Must(t, compare(got, want, 1e-4, "gorgonia"))
			})
		})
	}
}

var small = model.Spec{Inputs: 5, Hidden: []int{40, 9}, Activation: device.ReLU, Continuous: 2, Choices: []int{3}}

// whole has every kind of layer.
var whole = model.Spec{
	Inputs: 5, Image: model.Image{Height: 20, Width: 25, Channels: 1}, Channels: []int{4, 3},
	Encoder: 7, LSTMSize: 19, LSTMLayers: 2,
	Hidden: []int{40, 9}, Activation: device.ReLU, Continuous: 2, Choices: []int{3},
}

func TestEveryDeviceTakesSOAPsStepsAlike(t *testing.T) {
	p := newProblem(whole, 30, 1+whole.LSTMLayers)
	p.usesSOAP = true
	p.plan.Minibatches = 3
	warmUp := p.plan
	warmUp.FreezeActor = true
	want, err := p.solve(Gorgonia(), warmUp, p.plan, warmUp)
	testenv.Must(t, err)
	eachDevice(t, func(t *testing.T, dev device.Device) {
		got, err := p.solve(Engine{Device: dev}, warmUp, p.plan, warmUp)
		testenv.Must(t, err)
		testenv.Must(t, compare(got, want, 1e-2, "gorgonia"))
	})
}

func TestEveryDeviceDiscardsAStepThatIsNotFinite(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev device.Device) {
		p := newProblem(small, 40, 1)
		p.samples.Obs.Data[7] = float32(math.NaN())
		p.plan.Minibatches = 4
		a, err := p.newLearner(Engine{Device: dev})
		testenv.Must(t, err)
		stats, err := a.Epoch(p.plan)
		testenv.Must(t, errors.Join(err, a.Download()))
		finite := !math.IsNaN(stats.Losses.Value + float64(slices.Max(a.net.Params)))
		if stats.Applied != 3 || stats.Skipped != 1 || stats.Losses.Samples != 30 || !finite {
			t.Errorf("got %+v", stats)
		}
	})
}

func TestNoDeviceTakesAStepOnPaddingAlone(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev device.Device) {
		p := newProblem(small, 40, 1)
		p.pad()
		p.plan.Minibatches, p.plan.WeightDecay = 4, 0.1
		a, err := p.newLearner(Engine{Device: dev})
		testenv.Must(t, err)
		// The first epoch gives Adam its momentum, and a GPU its recording.
		for _, c := range []struct{ padding, steps int }{{0, 4}, {10, 3}, {40, 0}} {
			for _, row := range a.Order.Host[:c.padding] {
				p.samples.SampleWeights[row] = 0
			}
			before := slices.Concat(a.net.Params, a.M.Host, a.V.Host)
			stats, err := a.Epoch(p.plan)
			testenv.Must(t, errors.Join(err, a.Download()))
			moved := !slices.Equal(before, slices.Concat(a.net.Params, a.M.Host, a.V.Host))
			if stats.Applied != int64(c.steps) || stats.Skipped != 0 || moved != (c.steps > 0) {
				t.Errorf("with %d rows of padding, got %+v, and whether anything moved is %v", c.padding, stats, moved)
			}
		}
	})
}

func TestAnEpochTooLongForAGraph(t *testing.T) {
	p := newProblem(model.Spec{Inputs: 2, Continuous: 1}, 2000, 1)
	p.plan.Minibatches, p.plan.LearningRate = 1000, 1e-5
	want, err := p.solve(Engine{Device: cpu.New()}, p.plan, p.plan)
	testenv.Must(t, err)
	eachDevice(t, func(t *testing.T, dev device.Device) {
		got, err := p.solve(Engine{Device: dev}, p.plan, p.plan)
		testenv.Must(t, err)
		testenv.Must(t, compare(got, want, 1e-4, "the CPU"))
	})
}

// Two learners take turns on a device, as a team's do, so each must replay its own epoch.
func TestLearnersShareADevice(t *testing.T) {
	problems := []*problem{newProblem(whole, 4, 3), newProblem(small, 20, 1)}
	eachDevice(t, func(t *testing.T, dev device.Device) {
		var turns []*learner
		for _, p := range problems {
			a, err := p.newLearner(Engine{Device: dev})
			testenv.Must(t, err)
			turns = append(turns, a)
		}
		const rounds = 3
		for i := range 2 * rounds {
			_, err := turns[i%2].Epoch(problems[i%2].plan)
			testenv.Must(t, err)
		}
		for i, p := range problems {
			alone, err := p.newLearner(Engine{Device: dev})
			testenv.Must(t, err)
			for range rounds {
				_, err := alone.Epoch(p.plan)
				testenv.Must(t, err)
			}
			testenv.Must(t, errors.Join(alone.Download(), turns[i].Download()))
			if !slices.Equal(turns[i].net.Params, alone.net.Params) || slices.Equal(alone.net.Params, p.net.Params) {
				t.Errorf("learner %d ends elsewhere than alone, or learns nothing", i)
			}
		}
	})
}

// An epoch of one minibatch fits a CUDA graph, and one of five does not.
func TestChunksOfAThousandSteps(t *testing.T) {
	p := newProblem(model.Spec{Inputs: 2, LSTMSize: 3, LSTMLayers: 1, Continuous: 1}, 5, 1000)
	apart := p.plan
	apart.Minibatches = 5
	want, err := p.solve(Engine{Device: cpu.New()}, p.plan, apart)
	testenv.Must(t, err)
	eachDevice(t, func(t *testing.T, dev device.Device) {
		got, err := p.solve(Engine{Device: dev}, p.plan, apart)
		testenv.Must(t, err)
		testenv.Must(t, compare(got, want, 1e-4, "the CPU"))
	})
}

// countingDevice has memory like a GPU's. It counts the bytes that are allocated, but returns
// the same buffer every time.
type countingDevice struct {
	*cpu.Device
	buffer    []byte
	allocated int
}

func (*countingDevice) Local() bool    { return false }
func (*countingDevice) SliceRows() int { return new(cuda.Device).SliceRows() }
func (m *countingDevice) Alloc(size int) []byte {
	m.allocated += size
	return m.buffer[:size]
}

func TestAGPUsWorkingMemoryIsBounded(t *testing.T) {
	teams := model.Spec{
		Inputs: 5, Image: model.Image{Height: 64, Width: 64, Channels: 3}, Channels: []int{16, 32, 32},
		Encoder: 256, LSTMSize: 256, LSTMLayers: 1,
		Hidden: []int{64, 64}, Continuous: 4,
	}
	const chunks, length = 128, 1000
	m := &countingDevice{Device: cpu.New(), buffer: make([]byte, 256<<20)}
	// The rollout has its shape and no data, so that it takes no memory itself.
	samples := &device.Samples{Inputs: device.Inputs{
		Obs: device.Matrix{Rows: chunks * length}, States: device.Matrix{Rows: chunks, Cols: teams.StateSize()},
	}}
	model.NewLearner(model.NewNetwork(teams, cpu.New()).On(m), samples)
	if mebibytes := m.allocated >> 20; mebibytes < 256 || mebibytes > 1024 {
		t.Errorf("the learner takes %d MiB", mebibytes)
	}
}

func TestAnEpochAndAStepAllocateNothing(t *testing.T) {
	for name, shape := range map[string]model.Spec{
		"perceptron": small,
		"recurrent": {
			Inputs: 2, Encoder: 64, LSTMSize: 80, LSTMLayers: 1, Hidden: []int{64}, Activation: device.Tanh, Choices: []int{2},
		},
		"convolutional": {Image: whole.Image, Channels: whole.Channels, Encoder: 7, Choices: []int{2}},
		"whole":         whole,
	} {
		for _, dev := range cpu.All() {
			p := newProblem(shape, 20, 1+min(shape.StateSize(), 2))
			p.pad()
			a, err := p.newLearner(Engine{Device: dev})
			testenv.Must(t, err)
			actor := a.replica.NewActor(true)
			values := make([]float32, 20)
			in := shape.NewInputs(20)
			allocations := testing.AllocsPerRun(3, func() {
				_, errAct := actor.Act(values, in)
				a.LoadRollout()
				_, err := a.Epoch(p.plan)
				testenv.Must(t, errors.Join(errAct, err, a.Download()))
			})
			if allocations != 0 {
				t.Errorf("%s on %s: %v allocations", name, dev.Name(), allocations)
			}
		}
	}
}

func TestActorsShareADeviceAndARowIgnoresItsBatch(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev device.Device) {
		p := newProblem(whole, 70, 1)
		a, err := p.newLearner(Engine{Device: dev})
		testenv.Must(t, err)
		together, alone := make([]float32, 70), make([]float32, 70)
		testenv.Must(t, a.replica.NewActor(true).Values(together, p.samples.Inputs))
		var workers sync.WaitGroup
		for first := range 3 {
			actor := a.replica.NewActor(true)
			workers.Go(func() {
				for i := first; i < 70; i += 3 {
					if err := actor.Values(alone[i:i+1], p.samples.Slice(i, i+1)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		workers.Wait()
		if !slices.Equal(together, alone) {
			t.Error("the values differ")
		}
	})
}

func TestLargeCopiesArriveWhole(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev device.Device) {
		sent, back := make([]int32, 10_000_003), make([]int32, 10_000_003)
		for i := range sent {
			sent[i] = int32(i)
		}
		there := device.Bytes(device.Make[int32](dev, len(sent)))
		dev.Upload(there, device.Bytes(sent))
		dev.Download(device.Bytes(back), there)
		if err := dev.Wait(); err != nil || !slices.Equal(back, sent) {
			t.Errorf("the copy differs; %v", err)
		}
	})
}

func TestVectorWidthDoesNotChangeTheBits(t *testing.T) {
	devices := cpu.All()
	if len(devices) < 3 {
		t.Skip("this processor has one vector width at most")
	}
	p := newProblem(whole, 70, 2)
	wide, errWide := p.solve(Engine{Device: devices[0]}, epochs(p.plan, 70)...)
	narrow, errNarrow := p.solve(Engine{Device: devices[1]}, epochs(p.plan, 70)...)
	testenv.Must(t, errors.Join(errWide, errNarrow, compare(wide, narrow, 0, devices[1].Name())))
}

// slightlyWrong is a device whose bias gradients are 1% too large.
type slightlyWrong struct{ *cpu.Device }

func (d slightlyWrong) AddRows(sum []float32, a device.Matrix) {
	d.Device.AddRows(sum, a)
	for i := range sum {
		sum[i] *= 1.01
	}
}

func TestTheCheckPassesARightDeviceAndCatchesAWrongOne(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev device.Device) {
		testenv.Must(t, errors.Join(Check(dev, small), Check(dev, whole), CheckEveryKernel(dev)))
	})
	if err := Check(slightlyWrong{cpu.New()}, model.Spec{Inputs: 3, Continuous: 1}); !errors.Is(err, ErrWrongResult) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkMinibatch(b *testing.B) {
	engines := []Engine{Gorgonia()}
	for _, dev := range cpu.All() {
		engines = append(engines, Engine{Name: dev.Name(), Device: dev})
	}
	p := newProblem(model.Spec{Inputs: 11, Hidden: []int{64, 64}, Activation: device.Tanh, Continuous: 3}, 64, 1)
	p.plan.LearningRate = 0
	for _, e := range engines {
		b.Run(e.Name, func(b *testing.B) {
			a, err := p.newLearner(e)
			for b.Loop() && err == nil {
				_, err = a.Epoch(p.plan)
			}
			testenv.Must(b, err)
		})
	}
}
