package cpu

import (
	"math"

	"github.com/ppotui/ppotui/model/device"
)

// adamCoefficients are those that adamWGo names, in its order.
type adamCoefficients = [11]float32

// A dead unit's moments would sink to subnormal numbers, on which many
// processors are a hundred times slower. So momentFlush is added to m and taken
// away again, which rounds a vanishing m to 0, and varianceFloor is added to v.
const (
	momentFlush   = 1e-24
	varianceFloor = 1e-36
)

// AdamW implements [device.Device]. adamw.go in package model has the equations.
func (d *Device) AdamW(p *device.Parameters, control []device.Control) {
	d.AdamWWithNorm(p, control, d.SquaredNorm(p.Grads))
}

// AdamWWithNorm implements [device.Splittable].
func (d *Device) AdamWWithNorm(p *device.Parameters, control []device.Control, squaredNorm float64) {
	mustAgree(len(p.Grads) == len(p.Values) && len(p.M) == len(p.Values) && len(p.V) == len(p.Values))
	c := &control[0]
	norm := math.Sqrt(squaredNorm)
	losses := c.Pending
	c.Pending = device.LossSums{}
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		clear(p.Grads)
		c.Stats.Skipped++
		return
	}
	c.Stats.Add(device.EpochStats{Losses: losses, GradNorms: norm, Applied: 1})
	c.Steps++

	scale := 1.0
	if c.MaxGradNorm > 0 {
		scale = min(1, c.MaxGradNorm/(norm+1e-6))
	}
	d.adam = adamCoefficients{
		float32(scale),
		device.Beta1, 1 - device.Beta1,
		float32(c.Beta2), float32(1 - c.Beta2),
		float32(1 - c.LearningRate*c.WeightDecay),                       // decay
		float32(c.LearningRate / biasCorrection(device.Beta1, c.Steps)), // stepSize
		float32(1 / math.Sqrt(biasCorrection(c.Beta2, c.Steps))),        // varianceScale
		float32(c.Epsilon),
		momentFlush, varianceFloor,
	}
	apply := func(start, end int) {
		if start < end {
			d.adamW(p.Values[start:end], p.Grads[start:end], p.M[start:end], p.V[start:end], &d.adam)
		}
	}
	if c.FreezeActor {
		apply(0, p.ActorStart)
		clear(p.Grads[p.ActorStart:p.ActorEnd])
		apply(p.ActorEnd, len(p.Values))
		return
	}
	apply(0, len(p.Values))

	// The log-std is clamped here and not in the forward pass, where its gradient would be 0
	// beyond a bound, and it could never return.
	for i, logStd := range p.LogStd {
		p.LogStd[i] = min(max(logStd, float32(c.LogStdMin)), float32(c.LogStdMax))
	}
}

// biasCorrection returns 1 − betaᵗ.
func biasCorrection(beta float64, t int64) float64 {
	return -math.Expm1(float64(t) * math.Log(beta))
}

// SquaredNorm implements [device.Splittable].
func (d *Device) SquaredNorm(x []float32) float64 {
	whole := len(x) &^ (sumLanes - 1)
	clear(d.lanes[:])
	d.sumSquares(&d.lanes, x[:whole])
	sum := 0.0
	for _, lane := range &d.lanes {
		sum += float64(lane)
	}
	for _, value := range x[whole:] {
		sum += float64(value) * float64(value)
	}
	return sum
}
