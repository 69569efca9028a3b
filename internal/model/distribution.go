package model

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Sample draws an action from a distribution, and returns its log-probability.
func (a *Actor) Sample(action, distribution []float32, rng *rand.Rand) float32 {
	const logSqrt2Pi = 0.918938533204672741780329736406
	net, logProb := a.acting.net, 0.0
	for i, logStd := range net.LogStd.Of(net.Params) {
		mean, std := float64(distribution[i]), math.Exp(float64(logStd))
		action[i] = float32(mean + std*rng.NormFloat64())
		z := (float64(action[i]) - mean) / std // of the action as rounded, which is what the loss sees
		logProb -= z*z/2 + float64(logStd) + logSqrt2Pi
	}

	logits := distribution[net.Continuous:]
	for c, options := range net.Choices {
		highest, total := slices.Max(logits[:options]), 0.0
		for j, logit := range logits[:options] {
			a.weights[j] = math.Exp(float64(logit) - float64(highest))
			total += a.weights[j]
		}
		chosen := 0
		for left := total * rng.Float64(); chosen < options-1 && left >= a.weights[chosen]; chosen++ {
			left -= a.weights[chosen]
		}
		action[net.Continuous+c] = float32(chosen)
		logProb += math.Log(a.weights[chosen] / total)
		logits = logits[options:]
	}
	return float32(logProb)
}

// Mode writes a distribution's most likely action.
func (a *Actor) Mode(action, distribution []float32) {
	net := a.acting.net
	logits := distribution[copy(action[:net.Continuous], distribution):]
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

// WriteFrozen writes a distribution as a row of [device.Samples.Frozen].
func (a *Actor) WriteFrozen(dst, distribution []float32) {
	net := a.acting.net
	copy(dst[copy(dst, distribution):], net.LogStd.Of(net.Params))
}

// Encode lays an action out like the actor's output: values, then one-hot choices.
func (s Spec) Encode(dst, action []float32) {
	dst = dst[copy(dst, action[:s.Continuous]):]
	for c, options := range s.Choices {
		clear(dst[:options])
		dst[int(action[s.Continuous+c])], dst = 1, dst[options:]
	}
}
