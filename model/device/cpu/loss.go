package cpu

import (
	"math"

	"github.com/ppotui/ppotui/model/device"
)

// Loss implements [device.Device]. loss.go in package model has the equations.
func (d *Device) Loss(grads, outputs *device.Heads, batch *device.Minibatch) {
	d.PolicyLoss(grads, outputs, batch)
	d.ValueLoss(grads, outputs, batch)
}

// clippedSurrogate adds one sample's policy loss to sums,
//
//	−min(r·A, clip(r, 1 − ε, 1 + ε)·A)
//
// for the ratio r and the advantage A. It returns the loss's derivative by log r.
func clippedSurrogate(sums *device.LossSums, o *device.Objective, logRatio, advantage float64) float64 {
	// flat says that the loss does not depend on r here.
	flat := math.Abs(logRatio) > o.LogRatioRange
	if flat {
		logRatio = math.Copysign(o.LogRatioRange, logRatio)
	}
	ratio := math.Exp(logRatio)
	sums.ApproxKL += ratio - 1 - logRatio
	sums.OldApproxKL -= logRatio

	loss := -advantage * ratio
	if math.Abs(ratio-1) > o.Clip {
		sums.Clipped++
		clippedRatio := 1 + math.Copysign(o.Clip, ratio-1)
		clippedLoss := -advantage * clippedRatio
		if clippedLoss > loss {
			loss = clippedLoss
			flat = true
		}
	}
	sums.Policy += loss
	if flat {
		return 0
	}
	return loss // The derivative of −A·r by log r is −A·r itself.
}

// valueLoss adds one sample's value loss to sums,
//
//	½·max((V − R)², (clip(V, V_old − ε, V_old + ε) − R)²)
//
// without the second square unless ClipValue is set. It returns the loss's derivative by V.
func valueLoss(sums *device.LossSums, o *device.Objective, value, oldValue, target float64) float64 {
	residual := value - target
	change := value - oldValue
	if o.ClipValue && math.Abs(change) > o.Clip {
		clippedResidual := oldValue + math.Copysign(o.Clip, change) - target
		if clippedResidual*clippedResidual > residual*residual {
			sums.Value += clippedResidual * clippedResidual / 2
			return 0
		}
	}
	sums.Value += residual * residual / 2
	return residual
}

// boundsLoss returns the squared distance of one sample's means beyond their bounds, and adds
// weight times its gradient to grad.
func boundsLoss(grad, means, bounds []float32, weight float64) (loss float64) {
	lows, highs := bounds[:len(means)], bounds[len(means):]
	for j, mean := range means {
		var excess float64
		switch {
		case mean < lows[j]:
			excess = float64(mean) - float64(lows[j])
		case mean > highs[j]:
			excess = float64(mean) - float64(highs[j])
		default:
			continue
		}
		loss += excess * excess
		grad[j] += float32(2 * weight * excess)
	}
	return loss
}

// PolicyLoss implements [device.Splittable]. It takes the clipped objective, the entropy
// bonus, the bounds loss and any KL from a frozen policy.
func (d *Device) PolicyLoss(grads, outputs *device.Heads, batch *device.Minibatch) {
	dist := &d.distribution
	dist.resize(outputs)
	control := &batch.Control[0]
	continuous := len(outputs.LogStd)

	// In each dimension, a Gaussian's log-density is −z²/2 − log(σ·√(2π)), and its entropy is
	// log(σ·√(2π)) + ½. logNormalizer sums those logarithms, which all samples share.
	logNormalizer := float64(continuous) * math.Log(2*math.Pi) / 2
	for j, logStd := range outputs.LogStd {
		logNormalizer += float64(logStd)
		dist.invStd[j] = math.Exp(-float64(logStd))
		dist.logStdGrad[j] = 0
	}

	var sums device.LossSums
	for i, row := range batch.Rows {
		output := outputs.Policy.Row(i)
		grad := grads.Policy.Row(i)
		action := batch.Actions.Row(int(row))
		if batch.IsPadding(int(row)) {
			clear(grad)
			continue
		}
		weight := sampleWeight(batch, row)
		sums.Samples++

		// The action's log-probability, without logNormalizer, and the policy's entropy.
		var logProb, entropy float64
		if len(outputs.Choices) > 0 {
			logProb, entropy = dist.categorical(output[continuous:], action[continuous:], outputs.Choices)
		}
		for j, invStd := range dist.invStd {
			z := (float64(action[j]) - float64(output[j])) * invStd
			dist.z[j] = z
			logProb -= z * z / 2
		}
		sums.Entropy += entropy + logNormalizer + float64(continuous)/2

		// The loss, and its gradients by the log-probability and by the entropy.
		advantage := (float64(batch.Advantages[row]) - control.AdvantageShift) * control.AdvantageScale
		logRatio := logProb - logNormalizer - float64(batch.LogProbs[row])
		logProbGrad := clippedSurrogate(&sums, &control.Objective, logRatio, advantage) * control.PolicyCoef * weight
		entropyGrad := -control.EntropyCoef * weight

		// The chain rule, with ∂log p/∂μ = z/σ, ∂log p/∂log σ = z² − 1 and ∂H/∂log σ = 1.
		for j, z := range dist.z {
			grad[j] = float32(logProbGrad * z * dist.invStd[j])
			dist.logStdGrad[j] += logProbGrad*(z*z-1) + entropyGrad
		}
		if len(outputs.Choices) > 0 {
			dist.categoricalBackward(grad[continuous:], action[continuous:], outputs.Choices, logProbGrad, entropyGrad)
		}
		if control.BoundsCoef > 0 {
			sums.Bounds += boundsLoss(grad, output[:continuous], batch.Bounds, control.BoundsCoef*weight)
		}
		if batch.Frozen.Cols > 0 {
			frozen := batch.Frozen.Row(int(row))
			sums.FrozenKL += dist.frozenKL(grad, output, frozen, outputs, control.FrozenKLCoef*weight)
		}
	}
	for j, grad := range dist.logStdGrad {
		grads.LogStd[j] += float32(grad)
	}
	control.Pending.Add(sums)
}

// ValueLoss implements [device.Splittable].
func (*Device) ValueLoss(grads, outputs *device.Heads, batch *device.Minibatch) {
	var sums device.LossSums
	control := &batch.Control[0]
	for i, row := range batch.Rows {
		if batch.IsPadding(int(row)) {
			grads.Values[i] = 0
			continue
		}
		oldValue := (float64(batch.Values[row]) - control.ValueShift) * control.ValueScale
		target := (float64(batch.Returns[row]) - control.ValueShift) * control.ValueScale
		valueGrad := valueLoss(&sums, &control.Objective, float64(outputs.Values[i]), oldValue, target)
		grads.Values[i] = float32(valueGrad * control.ValueCoef * sampleWeight(batch, row))
	}
	control.Pending.Value += sums.Value
}

// sampleWeight returns the factor of a row's gradient, which is 0 for padding.
func sampleWeight(batch *device.Minibatch, row int32) float64 {
	if batch.SampleWeights == nil {
		return batch.Weight
	}
	return batch.Weight * float64(batch.SampleWeights[row])
}

// StandardizeAdvantages implements [device.Device].
func (*Device) StandardizeAdvantages(batch *device.Minibatch) {
	var count, sum, squares float64
	for _, row := range batch.Rows {
		if !batch.IsPadding(int(row)) {
			count++
			sum += float64(batch.Advantages[row])
		}
	}
	control := &batch.Control[0]
	if count < 2 {
		control.AdvantageShift, control.AdvantageScale = 0, 1
		return
	}
	mean := sum / count
	for _, row := range batch.Rows {
		if !batch.IsPadding(int(row)) {
			deviation := float64(batch.Advantages[row]) - mean
			squares += deviation * deviation
		}
	}
	control.AdvantageShift = mean
	control.AdvantageScale = 1 / (math.Sqrt(squares/(count-1)) + device.AdvantageEpsilon)
}
