package model

import (
	"math"

	"github.com/ppotui/ppotui/internal/device"
)

// Optimizer is AdamW (Loshchilov and Hutter, 2019), as PyTorch computes it,
// after clipping the gradient's norm.
type Optimizer struct {
	// Grads is where a [Backend] accumulates. M and V are Adam's moments, and
	// Steps counts the steps taken.
	Grads, M, V []float32
	Steps       int64

	net *Network
}

// StepConfig holds the settings of one optimiser step.
type StepConfig struct {
	LearningRate, Epsilon, WeightDecay float64
	// MaxGradNorm is 0 for no clipping.
	MaxGradNorm          float64
	LogStdMin, LogStdMax float64
}

// NewOptimizer returns an optimiser for net.
func NewOptimizer(net *Network) *Optimizer {
	vector := func() []float32 { return make([]float32, net.Size) }
	return &Optimizer{Grads: vector(), M: vector(), V: vector(), net: net}
}

// Step applies Grads and zeroes them. It returns their norm before clipping. If
// that is not finite, it discards them, changes nothing else and returns false.
func (o *Optimizer) Step(c StepConfig) (norm float64, applied bool) {
	const beta1, beta2 = 0.9, 0.999
	net := o.net
	norm = math.Sqrt(net.device.SumSquares(o.Grads))
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		clear(o.Grads)
		return norm, false
	}
	scale := 1.0
	if c.MaxGradNorm > 0 {
		scale = min(1, c.MaxGradNorm/(norm+1e-6))
	}

	o.Steps++
	net.device.AdamW(net.Params, o.Grads, o.M, o.V, device.AdamStep{
		GradScale:     scale,
		Beta1:         beta1,
		Beta2:         beta2,
		Decay:         1 - c.LearningRate*c.WeightDecay,
		StepSize:      c.LearningRate / debias(beta1, o.Steps),
		VarianceScale: 1 / math.Sqrt(debias(beta2, o.Steps)),
		Epsilon:       c.Epsilon,
	})

	// Clamping in the forward pass would leave the log-std no gradient to come back by.
	logStds := net.LogStd.Of(net.Params)
	for i, logStd := range logStds {
		logStds[i] = min(max(logStd, float32(c.LogStdMin)), float32(c.LogStdMax))
	}
	net.Refresh()
	return norm, true
}

// debias returns 1 − betaᵗ.
func debias(beta float64, t int64) float64 {
	return -math.Expm1(float64(t) * math.Log(beta))
}
