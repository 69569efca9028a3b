package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/device/cpu"
)

func newTestNetwork(dev device.Device) *Network {
	net := NewNetwork(Spec{Inputs: 5, Hidden: []int{40, 9}, Activation: device.Tanh, Continuous: 2, Choices: []int{3}}, dev)
	net.Initialize(rand.New(rand.NewPCG(1, 2)), -0.5)
	return net
}

var plainStep = StepConfig{LearningRate: 0.1, Epsilon: 1e-8, LogStdMin: -20, LogStdMax: 2}

func TestInitialWeightsAreOrthogonalWithTheirGains(t *testing.T) {
	net := newTestNetwork(cpu.New())
	gains := []float64{math.Sqrt2, math.Sqrt2, 0.01, math.Sqrt2, math.Sqrt2, 1}
	for l, layer := range slices.Concat(net.Actor, net.Critic) {
		w := layer.weights(net.Params)
		if w.Rows > w.Cols {
			w = layer.transposed(net.transposed)
		}
		for i := range w.Rows {
			for j := range w.Rows {
				dot := 0.0
				for k := range w.Cols {
					dot += float64(w.Row(i)[k]*w.Row(j)[k]) / (gains[l] * gains[l])
				}
				if i == j {
					dot--
				}
				if math.Abs(dot) > 1e-5 {
					t.Fatalf("%s: vectors %d and %d are off by %v", layer.Weight.Name, i, j, dot)
				}
			}
		}
		if slices.Max(layer.Bias.Of(net.Params)) != 0 {
			t.Errorf("%s is not zero", layer.Bias.Name)
		}
	}
}

func TestSamplesFollowTheirDistribution(t *testing.T) {
	actor, rng := NewActor(newTestNetwork(cpu.New())), rand.New(rand.NewPCG(3, 4))
	probs := []float64{0.2, 0.7, 0.1}
	distribution := []float32{1, -2, float32(math.Log(2)), float32(math.Log(7)), 0}
	std := math.Exp(-0.5)
	density := func(x, mean float32) float64 {
		z := float64(x-mean) / std
		return math.Exp(-z*z/2) / (std * math.Sqrt(2*math.Pi))
	}

	const n = 20000
	action, second, counts := make([]float32, 3), make([]float64, n), make([]float64, 3)
	for i := range n {
		logProb := actor.Sample(action, distribution, rng)
		want := math.Log(density(action[0], 1) * density(action[1], -2) * probs[int(action[2])])
		if math.Abs(float64(logProb)-want) > 1e-5 {
			t.Fatalf("log p(%v) = %v, want %v", action, logProb, want)
		}
		second[i] = float64(action[1])
		counts[int(action[2])]++
	}
	if mean, got := stat.MeanStdDev(second, nil); math.Abs(mean+2) > 0.02 || math.Abs(got-std) > 0.02 {
		t.Errorf("the second value is %v ± %v, want -2 ± %v", mean, got, std)
	}
	for option, p := range probs {
		if math.Abs(counts[option]/n-p) > 0.015 {
			t.Errorf("option %d has frequency %v, want %v", option, counts[option]/n, p)
		}
	}
	if actor.Mode(action, distribution); !slices.Equal(action, []float32{1, -2, 1}) {
		t.Errorf("the mode is %v", action)
	}
}

func TestAdamWByHand(t *testing.T) {
	net := newTestNetwork(cpu.New())
	o, config := NewOptimizer(net), plainStep
	config.WeightDecay, config.MaxGradNorm = 0.5, 1
	net.Params[0] = 2

	// The first gradient, (3, 4), is clipped to (0.6, 0.8). Debiased, m/√v = 1.
	o.Grads[0], o.Grads[1] = 3, 4
	if norm, applied := o.Step(config); norm != 5 || !applied {
		t.Fatalf("Step = %v, %v", norm, applied)
	}
	want := 2*0.95 - 0.1
	// The second is short enough to stay.
	o.Grads[0] = -0.3
	o.Step(config)
	m := (0.9*0.1*0.6 + 0.1*-0.3) / (1 - 0.9*0.9)
	v := (0.999*0.001*0.36 + 0.001*0.09) / (1 - 0.999*0.999)
	want = want*0.95 - 0.1*m/math.Sqrt(v)
	if got := float64(net.Params[0]); math.Abs(got-want) > 1e-6 {
		t.Errorf("the parameter is %v, want %v", got, want)
	}
}

func TestANonFiniteGradientChangesNothing(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		net := newTestNetwork(cpu.New())
		o, before := NewOptimizer(net), slices.Clone(net.Params)
		o.Grads[0], o.Grads[100] = 1, float32(bad)
		_, applied := o.Step(plainStep)
		zero := make([]float32, net.Size)
		if applied || o.Steps != 0 || !slices.Equal(net.Params, before) || !slices.Equal(o.M, zero) || !slices.Equal(o.Grads, zero) {
			t.Errorf("a gradient of %v left a trace", bad)
		}
	}
}

func TestALogStdAtItsBoundCanLeaveIt(t *testing.T) {
	net := newTestNetwork(cpu.New())
	o, config := NewOptimizer(net), plainStep
	config.LogStdMax = 0
	push := func(grad float32, steps int) float32 {
		for range steps {
			net.LogStd.Of(o.Grads)[0] = grad
			o.Step(config)
		}
		return net.LogStd.Of(net.Params)[0]
	}
	if got := push(-1, 200); got != 0 {
		t.Fatalf("the log-std is %v, want its bound of 0", got)
	}
	if got := push(1, 10); got >= 0 {
		t.Errorf("the log-std is stuck at %v", got)
	}
}

func TestVectorWidthDoesNotChangeTheBits(t *testing.T) {
	devices := cpu.All()
	if len(devices) < 3 {
		t.Skip("this processor has one vector width at most")
	}
	var results [2][]float32
	for i := range results {
		net, rng := newTestNetwork(devices[i]), rand.New(rand.NewPCG(5, 6))
		const rows = 70
		column := func(n int) []float32 {
			x := make([]float32, n)
			for i := range x {
				x[i] = rng.Float32()
			}
			return x
		}
		batch := &device.Minibatch{
			Samples: &device.Samples{
				Obs: device.Matrix{Rows: rows, Cols: 5, Data: column(5 * rows)}, Actions: device.Matrix{Rows: rows, Cols: 3, Data: column(3 * rows)},
				LogProbs: column(rows), Values: column(rows), Advantages: column(rows), Returns: column(rows),
			},
			Objective:      device.Objective{PolicyCoef: 1, ValueCoef: 1, Clip: 0.2, LogRatioRange: 20},
			AdvantageScale: 1, Weight: 1,
		}
		for row := range int32(rows) {
			batch.Rows = append(batch.Rows, row)
		}
		backend, o, config := NewNative(net), NewOptimizer(net), plainStep
		config.MaxGradNorm = 0.5
		for range 5 {
			_, _ = backend.Accumulate(o.Grads, batch)
			o.Step(config)
		}
		results[i] = net.Params
	}
	if !slices.Equal(results[0], results[1]) {
		t.Errorf("%s and %s give different weights", devices[0].Name(), devices[1].Name())
	}
}
