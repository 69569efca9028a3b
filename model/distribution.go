package model

import (
	"math"
	"math/rand/v2"
	"slices"
)

const logSqrt2Pi = 0.918938533204672741780329736406

// Sample draws an action from a distribution, and returns its log-probability.
func (a *Actor) Sample(action, distribution []float32, rng *rand.Rand) float32 {
	net, stds := a.acting.net, a.deviations()
	for i, std := range stds {
		action[i] = float32(float64(distribution[i]) + std*rng.NormFloat64())
	}
	logProb, logits := a.logDensity(action, distribution, stds), distribution[net.Continuous:] // of the action as rounded, which is what the loss sees
	for c, options := range net.Choices {
		total, chosen := a.weigh(logits[:options]), 0
		for left := total * rng.Float64(); chosen < options-1 && left >= a.weights[chosen]; chosen++ {
			left -= a.weights[chosen]
		}
		action[net.Continuous+c] = float32(chosen)
		logProb += math.Log(a.weights[chosen] / total)
		logits = logits[options:]
	}
	return float32(logProb)
}

// LogProb returns the log-probability of an action that was drawn elsewhere.
func (a *Actor) LogProb(action, distribution []float32) float32 {
	net := a.acting.net
	logProb, logits := a.logDensity(action, distribution, a.deviations()), distribution[net.Continuous:]
	for c, options := range net.Choices {
		own := logits[:options]
		logProb += float64(own[int(action[net.Continuous+c])]) - float64(slices.Max(own)) - math.Log(a.weigh(own))
		logits = logits[options:]
	}
	return float32(logProb)
}

// deviations returns the continuous actions' standard deviations, which seldom change.
func (a *Actor) deviations() []float64 {
	net := a.acting.net
	for i, logStd := range net.LogStd.Of(net.Params) {
		if logStd != a.logStds[i] {
			a.logStds[i], a.stds[i] = logStd, math.Exp(float64(logStd))
		}
	}
	return a.stds
}

func (a *Actor) logDensity(action, means []float32, stds []float64) (sum float64) {
	for i, std := range stds {
		z := (float64(action[i]) - float64(means[i])) / std
		sum -= z*z/2 + float64(a.logStds[i]) + logSqrt2Pi
	}
	return sum
}

// weigh sets the weights of a choice's options, and returns their total.
func (a *Actor) weigh(logits []float32) (total float64) {
	highest := slices.Max(logits)
	for j, logit := range logits {
		a.weights[j] = math.Exp(float64(logit) - float64(highest))
		total += a.weights[j]
	}
	return total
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
