package autodiff

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/device/cpu"
	"github.com/ppotui/ppotui/internal/model"
)

// problem returns a network, and samples that it drew before it was perturbed,
// so that ratios and values lie on both sides of their clips.
func problem(spec model.Spec, dev device.Device, rows int) (*model.Network, *device.Minibatch) {
	rng := rand.New(rand.NewPCG(1, 2))
	noise := func(x []float32, scale float64) []float32 {
		for i := range x {
			x[i] += float32(scale * rng.NormFloat64())
		}
		return x
	}
	net := model.NewNetwork(spec, dev)
	net.Initialize(rng, -0.5)
	samples := &device.Samples{
		Obs: device.NewMatrix(rows, spec.Inputs), Actions: device.NewMatrix(rows, spec.ActionSize()),
		LogProbs: make([]float32, rows), Values: make([]float32, rows),
		Advantages: noise(make([]float32, rows), 1), Returns: noise(make([]float32, rows), 1),
	}
	noise(samples.Obs.Data, 1)
	actor := model.NewActor(net)
	actor.Values(samples.Values, samples.Obs)
	batch := &device.Minibatch{Samples: samples, AdvantageShift: 0.1, AdvantageScale: 1.5, Weight: 1 / float64(rows)}
	for i, row := range rng.Perm(rows) {
		samples.LogProbs[i] = actor.Sample(samples.Actions.Row(i), actor.Policy(samples.Obs.Slice(i, i+1)).Data, rng)
		batch.Rows = append(batch.Rows, int32(row))
	}
	for _, tensor := range net.Tensors {
		noise(tensor.Of(net.Params), 0.03)
	}
	noise(samples.LogProbs, 0.2)
	noise(samples.Values, 0.2)
	net.Refresh()
	return net, batch
}

func TestNativeGradientsMatchGorgonia(t *testing.T) {
	objectives := []device.Objective{
		{PolicyCoef: 1, ValueCoef: 0.5, EntropyCoef: 0.01, Clip: 0.2, ClipValue: true, LogRatioRange: 20},
		{PolicyCoef: 0.7, ValueCoef: 2, EntropyCoef: 0.3, Clip: 0.1, LogRatioRange: 0.25},
	}
	for _, tt := range []struct {
		name string
		spec model.Spec
		rows int
	}{
		{"hopper", model.Spec{Inputs: 11, Hidden: []int{64, 64}, Activation: device.Tanh, Continuous: 3}, 64},
		{"cartpole", model.Spec{Inputs: 4, Hidden: []int{64, 64}, Activation: device.Tanh, Choices: []int{2}}, 128},
		{"mixed", model.Spec{Inputs: 7, Hidden: []int{33, 5, 70}, Activation: device.ReLU, Continuous: 2, Choices: []int{3, 1, 5}}, 77},
		{"linear", model.Spec{Inputs: 1, Continuous: 1}, 30},
		{"one sample", model.Spec{Inputs: 3, Hidden: []int{1}, Activation: device.Tanh, Continuous: 1}, 1},
	} {
		for _, dev := range cpu.All() {
			t.Run(tt.name+"/"+dev.Name(), func(t *testing.T) {
				net, batch := problem(tt.spec, dev, tt.rows)
				native, reference := model.NewNative(net), New(net)
				got, want := make([]float32, net.Size), make([]float32, net.Size)
				for _, batch.Objective = range append(objectives, objectives[1]) { // Each round adds to the last.
					gotSums, _ := native.Accumulate(got, batch)
					wantSums, err := reference.Accumulate(want, batch)
					if err != nil {
						t.Fatal(err)
					}
					if tt.rows > 1 && (wantSums.Clipped == 0 || wantSums.Clipped == wantSums.Samples) {
						t.Fatalf("%v of the ratios are clipped, so one branch is untested", wantSums.Clipped)
					}
					compare(t, "sums", flatten(gotSums), flatten(wantSums))
					for _, tensor := range net.Tensors {
						compare(t, tensor.Name, tensor.Of(got), tensor.Of(want))
					}
				}
			})
		}
	}
}

func flatten(s device.LossSums) []float32 {
	return []float32{float32(s.Samples), float32(s.Policy), float32(s.Value), float32(s.Entropy), float32(s.KL), float32(s.OldKL), float32(s.Clipped)}
}

// compare holds got to want within 1e-5 of want's largest element.
func compare(t *testing.T, name string, got, want []float32) {
	t.Helper()
	largest, worst := 0.0, 0.0
	for i := range want {
		largest, worst = max(largest, math.Abs(float64(want[i]))), max(worst, math.Abs(float64(got[i]-want[i])))
	}
	if math.IsNaN(worst) || worst > 1e-5*largest {
		t.Errorf("%s is off by %g, where its largest element is %g", name, worst, largest)
	}
}

func BenchmarkMinibatch(b *testing.B) {
	spec := model.Spec{Inputs: 11, Hidden: []int{64, 64}, Activation: device.Tanh, Continuous: 3}
	run := func(name string, dev device.Device, backend func(*model.Network) model.Backend) {
		b.Run(name, func(b *testing.B) {
			net, batch := problem(spec, dev, 64)
			batch.Objective = device.Objective{PolicyCoef: 1, ValueCoef: 0.5, Clip: 0.2, ClipValue: true, LogRatioRange: 20}
			differentiate, optimizer := backend(net), model.NewOptimizer(net)
			for b.Loop() {
				if _, err := differentiate.Accumulate(optimizer.Grads, batch); err != nil {
					b.Fatal(err)
				}
				optimizer.Step(model.StepConfig{Epsilon: 1e-5, MaxGradNorm: 0.5, LogStdMin: -5, LogStdMax: 2})
			}
		})
	}
	for _, dev := range cpu.All() {
		run(dev.Name(), dev, func(net *model.Network) model.Backend { return model.NewNative(net) })
	}
	run("gorgonia", cpu.New(), func(net *model.Network) model.Backend { return New(net) })
}
