package cpu

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/model/device"
)

// newOptimizer returns 100 parameters, of which the last is a log-std.
func newOptimizer() (*device.Parameters, []device.Control) {
	vector := func() []float32 { return make([]float32, 100) }
	p := &device.Parameters{Values: vector(), Grads: vector(), M: vector(), V: vector()}
	p.LogStd = p.Values[99:]
	config := device.OptimizerConfig{LearningRate: 0.1, Epsilon: 1e-8, Beta2: 0.999, LogStdMin: -20}
	return p, []device.Control{{OptimizerConfig: config}}
}

func TestAdamWByHand(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device, _ *rand.Rand) {
		p, control := newOptimizer()
		control[0].WeightDecay = 0.5
		control[0].MaxGradNorm = 1
		p.Values[0] = 2

		// The first gradient, (3, 4), is clipped to (0.6, 0.8). Debiased, m/√v = 1.
		p.Grads[0], p.Grads[1] = 3, 4
		d.AdamW(p, control)
		if control[0].Stats != (device.EpochStats{GradNorms: 5, Applied: 1}) {
			t.Fatalf("the statistics are %+v", control[0].Stats)
		}
		want := 2*0.95 - 0.1
		// The second is short enough to stay.
		p.Grads[0] = -0.3
		d.AdamW(p, control)
		m := (0.9*0.1*0.6 + 0.1*-0.3) / (1 - 0.9*0.9)
		v := (0.999*0.001*0.36 + 0.001*0.09) / (1 - 0.999*0.999)
		want = want*0.95 - 0.1*m/math.Sqrt(v)
		if got := float64(p.Values[0]); math.Abs(got-want) > 1e-6 {
			t.Errorf("the parameter is %v, want %v", got, want)
		}
	})
}

func TestANonFiniteGradientChangesNothing(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *Device, _ *rand.Rand) {
		for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
			p, control := newOptimizer()
			p.Grads[0] = 1
			p.Grads[50] = float32(bad)
			control[0].Pending.Samples = 7
			d.AdamW(p, control)
			c := control[0]
			if c.Stats != (device.EpochStats{Skipped: 1}) || c.Steps != 0 || c.Pending.Samples != 0 ||
				!slices.Equal(slices.Concat(p.Values, p.Grads, p.M, p.V), make([]float32, 400)) {
				t.Errorf("a gradient of %v left a trace", bad)
			}
		}
	})
}

func TestALogStdAtItsBoundCanLeaveIt(t *testing.T) {
	p, control := newOptimizer()
	push := func(grad float32, steps int) float32 {
		for range steps {
			p.Grads[99] = grad
			New().AdamW(p, control)
		}
		return p.LogStd[0]
	}
	if got := push(-1, 200); got != 0 {
		t.Fatalf("the log-std is %v, want its bound of 0", got)
	}
	if got := push(1, 10); got >= 0 {
		t.Errorf("the log-std is stuck at %v", got)
	}
}
