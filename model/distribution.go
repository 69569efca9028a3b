package model

import (
	"math"
	"math/rand/v2"
	"slices"
)

// An action has independent parts: continuous values from a diagonal Gaussian, and then
// discrete choices, each from a categorical distribution.
//
//	a ~ N(μ, σ²)      log p(a) = −½·((a − μ)/σ)² − log σ − log √(2π)
//	j ~ softmax(l)    log p(j) = l_j − log Σ exp l
//
// A distribution is a row of the actor's output: the means μ, and then each choice's
// logits l. log σ is a parameter, and does not depend on the observation.
//
// This file samples. The entropy and the gradients are part of the loss, in
// device/cpu/distribution.go and device/cuda/kernels/loss.cuh.

const logSqrt2Pi = 0.918938533204672741780329736406

// Sample draws an action from a distribution, and returns its log-probability.
func (a *Actor) Sample(action, distribution []float32, rng *rand.Rand) float32 {
	net := a.acting.net
	stds := a.currentStds()
	for i, std := range stds {
		action[i] = float32(float64(distribution[i]) + std*rng.NormFloat64())
	}
	// This is the density of the action as rounded to float32, which is what the loss sees.
	logProb := a.gaussianLogProb(action, distribution, stds)

	logits := distribution[net.Continuous:]
	for c, options := range net.Choices {
		total := a.exponentiate(logits[:options])
		chosen := pick(a.expLogits[:options], total*rng.Float64())
		action[net.Continuous+c] = float32(chosen)
		logProb += math.Log(a.expLogits[chosen] / total)
		logits = logits[options:]
	}
	return float32(logProb)
}

// pick returns the option within whose weight a point lies, with the weights laid end to
// end. Even where rounding puts the point past the last, it picks none of weight 0.
func pick(weights []float64, point float64) (chosen int) {
	for option, weight := range weights {
		if weight == 0 {
			continue
		}
		chosen = option
		if point < weight {
			break
		}
		point -= weight
	}
	return chosen
}

// LogProb returns the log-probability of an action that was drawn elsewhere.
func (a *Actor) LogProb(action, distribution []float32) float32 {
	net := a.acting.net
	logProb := a.gaussianLogProb(action, distribution, a.currentStds())
	rest := distribution[net.Continuous:]
	for c, options := range net.Choices {
		logits := rest[:options]
		chosen := int(action[net.Continuous+c])
		logProb += float64(logits[chosen]) - float64(slices.Max(logits)) - math.Log(a.exponentiate(logits))
		rest = rest[options:]
	}
	return float32(logProb)
}

// currentStds returns the Gaussian's standard deviations. They are cached, since they
// change only in an update.
func (a *Actor) currentStds() []float64 {
	net := a.acting.net
	for i, logStd := range net.LogStd.Of(net.Params) {
		if logStd != a.logStds[i] {
			a.logStds[i] = logStd
			a.stds[i] = math.Exp(float64(logStd))
		}
	}
	return a.stds
}

func (a *Actor) gaussianLogProb(action, means []float32, stds []float64) (sum float64) {
	for i, std := range stds {
		z := (float64(action[i]) - float64(means[i])) / std
		sum -= z*z/2 + float64(a.logStds[i]) + logSqrt2Pi
	}
	return sum
}

// exponentiate sets expLogits to exp(logit − the highest logit), and returns their sum.
func (a *Actor) exponentiate(logits []float32) (total float64) {
	highest := slices.Max(logits)
	for j, logit := range logits {
		a.expLogits[j] = math.Exp(float64(logit) - float64(highest))
		total += a.expLogits[j]
	}
	return total
}

// Mode writes a distribution's most likely action.
func (a *Actor) Mode(action, distribution []float32) {
	net := a.acting.net
	copy(action[:net.Continuous], distribution)
	logits := distribution[net.Continuous:]
	for c, options := range net.Choices {
		chosen := 0
		for j, logit := range logits[:options] {
			if logit > logits[chosen] {
				chosen = j
			}
		}
		action[net.Continuous+c] = float32(chosen)
		logits = logits[options:]
	}
}

// WriteFrozen writes a distribution and its log-std as a row of [device.Samples.Frozen].
func (a *Actor) WriteFrozen(dst, distribution []float32) {
	net := a.acting.net
	n := copy(dst, distribution)
	copy(dst[n:], net.LogStd.Of(net.Params))
}

// Encode lays an action out like the actor's output: values, then one-hot choices.
func (s Spec) Encode(dst, action []float32) {
	copy(dst, action[:s.Continuous])
	dst = dst[s.Continuous:]
	for c, options := range s.Choices {
		clear(dst[:options])
		dst[int(action[s.Continuous+c])] = 1
		dst = dst[options:]
	}
}
