package placement

import (
	"errors"
	"flag"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/model/device/cuda"
)

var withCUDA = flag.Bool("cuda", false, "test cuda:0 too, and fail if it cannot be opened")

// eachDevice runs a test on each of the CPU's kernel sets and, if asked, on a fresh GPU: with
// our own products, and with cuBLAS's.
func eachDevice(t *testing.T, test func(t *testing.T, dev device.Device)) {
	t.Helper()
	for _, dev := range cpu.All() {
		t.Run(dev.Name(), func(t *testing.T) { test(t, dev) })
	}
	if !*withCUDA {
		return
	}
	t.Run("cuda through "+cuda.Binding, func(t *testing.T) { test(t, openGPU(t)) })
	t.Run("cuBLAS through "+cuda.Binding, func(t *testing.T) {
		gpu := openGPU(t)
		testenv.Must(t, gpu.UseCuBLAS(cuda.EveryProduct))
		test(t, gpu)
	})
}

func openGPU(t *testing.T) *cuda.Device {
	t.Helper()
	if !*withCUDA {
		t.Skip("it needs -cuda")
	}
	gpu, err := cuda.Open(0)
	testenv.Must(t, err)
	t.Cleanup(gpu.Close)
	return gpu
}

func TestConformance(t *testing.T) {
	for _, c := range Conformance() {
		t.Run(c.Name, func(t *testing.T) {
			eachDevice(t, func(t *testing.T, dev device.Device) { testenv.Must(t, c.Run(dev)) })
		})
	}
}

func TestTheSampleNetworksReachEveryBranch(t *testing.T) {
	for _, network := range sampleNetworks {
		p, plans := network.training()
		if ends := p.samples.Continues; network.length > 1 && !slices.Contains(ends[:len(ends)-1], 0) {
			t.Errorf("%s: no episode ends inside a chunk", network.name)
		}
		l, err := p.newLearner(Engine{Device: cpu.New()})
		testenv.Must(t, err)
		stats, err := l.Epoch(plans[0])
		testenv.Must(t, err)
		if losses := stats.Losses; losses.Samples > 1 && (losses.Clipped == 0 || losses.Clipped == losses.Samples) {
			t.Errorf("%s: %v of the ratios are clipped, so one branch is untested", network.name, losses.Clipped)
		}
	}
}

func TestTF32IsCloseToFloat32AndIsUsed(t *testing.T) {
	gpu := openGPU(t)
	testenv.Must(t, gpu.UseCuBLAS(cuda.LargeProducts))
	testenv.Must(t, CheckTF32(gpu))
	if err := matches(cpuEngine(), 1e-5, largeLayer)(gpu); !errors.Is(err, device.ErrWrongResult) {
		t.Errorf("the results are as close as float32's: %v", err)
	}
}

// countingDevice has memory like a GPU's. It counts the bytes that are allocated, but returns
// the same buffer every time.
type countingDevice struct {
	*cpu.Device
	buffer    []byte
	allocated int
}

func (*countingDevice) Local() bool { return false }
func (*countingDevice) Slices() device.Slices {
	return (&cuda.Device{Info: cuda.Info{Memory: 8 << 30}}).Slices()
}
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

func (d slightlyWrong) AddDenseGrads(dw device.Matrix, dBias []float32, dy, x device.Matrix) {
	d.Device.AddDenseGrads(dw, dBias, dy, x)
	for i := range dBias {
		dBias[i] *= 1.01
	}
}

func TestTheCheckPassesARightDeviceAndCatchesAWrongOne(t *testing.T) {
	eachDevice(t, func(t *testing.T, dev device.Device) {
		testenv.Must(t, errors.Join(Check(dev, small), Check(dev, whole), CheckEveryKernel(dev)))
	})
	err := Check(slightlyWrong{cpu.New()}, model.Spec{Inputs: 3, Continuous: 1})
	if !errors.Is(err, device.ErrWrongResult) {
		t.Errorf("got %v", err)
	}
}

func TestTheChecksCatchEverySpoiledKernel(t *testing.T) {
	if openGPU(t).Info.Name != "test double" {
		t.Skip("only the double can spoil a kernel")
	}
	ptx, err := os.ReadFile("../device/cuda/kernels.ptx")
	testenv.Must(t, err)
	kernels := regexp.MustCompile(`\.entry (\w+)\(`).FindAllStringSubmatch(string(ptx), -1)
	if len(kernels) == 0 {
		t.Fatal("the PTX has no kernels")
	}
	for _, kernel := range kernels {
		t.Run(kernel[1], func(t *testing.T) {
			t.Setenv("CUDA_DOUBLE_SPOIL", kernel[1])
			gpu := openGPU(t)
			err := CheckEveryKernel(gpu)
			if err == nil {
				err = gpu.CheckCuBLAS()
			}
			if !errors.Is(err, device.ErrWrongResult) {
				t.Errorf("got %v", err)
			}
		})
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
