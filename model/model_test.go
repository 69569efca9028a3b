package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
)

func newTestNetwork(dev device.Device) *Network {
	spec := Spec{Inputs: 5, Hidden: []int{40, 9}, Activation: device.Tanh, Continuous: 2, Choices: []int{3}}
	net := NewNetwork(spec, dev)
	net.Initialize(rand.New(rand.NewPCG(1, 2)), -0.5)
	return net
}

func TestInitialWeightsAreOrthogonalWithTheirGains(t *testing.T) {
	net := newTestNetwork(cpu.New())
	gains := []float64{math.Sqrt2, math.Sqrt2, 0.01, math.Sqrt2, math.Sqrt2, 1}
	for l, layer := range slices.Concat(net.Actor, net.Critic) {
		w := layer.weights(net.Params)
		if w.Rows > w.Cols {
			w = layer.transposed(net.host.transposed)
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
	actor := NewActor(newTestNetwork(cpu.New()))
	rng := rand.New(rand.NewPCG(3, 4))
	probs := []float64{0.2, 0.7, 0.1}
	distribution := []float32{1, -2, float32(math.Log(2)), float32(math.Log(7)), 0}
	std := math.Exp(-0.5)
	density := func(x, mean float32) float64 {
		z := float64(x-mean) / std
		return math.Exp(-z*z/2) / (std * math.Sqrt(2*math.Pi))
	}

	const n = 20000
	action := make([]float32, 3)
	second := make([]float64, n)
	counts := make([]float64, 3)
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
	actor.Mode(action, distribution)
	if !slices.Equal(action, []float32{1, -2, 1}) {
		t.Errorf("the mode is %v", action)
	}
}

func TestShiftingAndDisconnectingAnInputKeepTheOutputs(t *testing.T) {
	image := Image{Height: 8, Width: 8, Channels: 1}
	for name, spec := range map[string]Spec{
		"perceptron":     {},
		"encoder":        {Encoder: 6, LSTMSize: 4, LSTMLayers: 1},
		"LSTM":           {LSTMSize: 4, LSTMLayers: 2},
		"image":          {Image: image, Channels: []int{2}, Encoder: 6},
		"image and LSTM": {Image: image, Encoder: 6, LSTMSize: 4, LSTMLayers: 1},
	} {
		spec.Inputs = 3
		spec.Hidden = []int{5}
		spec.Activation = device.Tanh
		spec.Continuous = 2
		net := NewNetwork(spec, cpu.New())
		net.Initialize(rand.New(rand.NewPCG(1, 2)), 0)
		outputs := func(vector ...float32) []float32 {
			in := spec.NewInputs(1)
			value := make([]float32, 1)
			copy(in.Obs.Data, vector)
			means, err := NewActor(net).Act(value, in)
			if err != nil {
				t.Fatal(err)
			}
			return append(value, means.Data...)
		}
		near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }

		want := outputs(0.3, 0.5, -0.2)
		net.ShiftInput(1, 2)
		if got := outputs(0.3, -1.5, -0.2); !slices.EqualFunc(got, want, near) {
			t.Errorf("%s: after a shift the outputs are %v, want %v", name, got, want)
		}
		net.DisconnectInput(1, -1.5)
		net.Refresh()
		if got := outputs(0.3, 10, -0.2); !slices.EqualFunc(got, want, near) {
			t.Errorf("%s: once disconnected the outputs are %v, want %v", name, got, want)
		}
	}
}
