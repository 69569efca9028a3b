package model

import "github.com/ppotui/ppotui/model/device"

// AdamW is the optimiser's state (Loshchilov and Hutter, 2019). Step t clips the
// gradient g, and then moves the parameters θ as PyTorch does:
//
//	g ← g·min(1, MaxGradNorm/‖g‖)
//	m ← β₁·m + (1 − β₁)·g
//	v ← β₂·v + (1 − β₂)·g²
//	θ ← (1 − LearningRate·WeightDecay)·θ − LearningRate·m̂/(√v̂ + Epsilon)
//
// where m̂ = m/(1 − β₁ᵗ) and v̂ = v/(1 − β₂ᵗ). A step whose gradient is not finite is skipped.
//
// The settings are a [device.OptimizerConfig]. The kernel, [device.Device.AdamW], is in
// device/cpu/adamw.go and device/cuda/kernels/adamw.cuh.
type AdamW struct {
	// M and V are the moments, laid out like the network's parameters.
	M, V device.Mirror[float32]
	// Steps is t, the number of steps that have been applied.
	Steps int64
}

func newAdamW(dev device.Device, size int) AdamW {
	return AdamW{
		M: device.NewMirror(dev, make([]float32, size)),
		V: device.NewMirror(dev, make([]float32, size)),
	}
}

// ResetOptimizer zeroes the moments and the count of steps.
func (a *AdamW) ResetOptimizer() {
	clear(a.M.Host)
	clear(a.V.Host)
	a.M.Upload()
	a.V.Upload()
	a.Steps = 0
}

// optimizerStep applies the gradient that has been accumulated, and zeroes it.
func (l *Learner) optimizerStep() {
	l.whole.soap.rotateGradients()
	l.whole.soap.beforeStep()
	l.replica.device.AdamW(&l.whole.params, l.whole.batch.Control)
	l.whole.soap.afterStep()
	l.replica.transpose(l.replica.net.DenseLayers)
}
