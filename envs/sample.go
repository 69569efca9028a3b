package envs

import (
	"math"
	"math/rand/v2"
)

// Sample writes a random action: each value uniform within its bounds, or normal where it lacks
// one, and each choice uniform among the options that a mask allows. The mask may be empty.
func (a ActionSpace) Sample(action *Action, mask []bool, rng *rand.Rand) {
	for i := range action.Continuous {
		action.Continuous[i] = float32(a.sampleValue(i, rng))
	}
	for i, options := range a.Choices {
		if len(mask) == 0 {
			action.Discrete[i] = rng.IntN(options)
			continue
		}
		action.Discrete[i] = sampleAllowed(mask[:options], rng)
		mask = mask[options:]
	}
}

func (a ActionSpace) sampleValue(i int, rng *rand.Rand) float64 {
	const widest = 2e9 // People write 1e10, or the largest float32, for no bound.
	low, high := float64(a.Low[i]), float64(a.High[i])
	var value float64
	switch {
	case high-low > widest:
		value = rng.NormFloat64()
	case a.IsInteger(i):
		value = low - 0.5 + rng.Float64()*(high-low+1)
	default:
		value = low + rng.Float64()*(high-low)
	}
	if a.IsInteger(i) {
		value = math.Round(value)
	}
	return min(max(value, low), high)
}

// sampleAllowed returns one of the options that a mask allows, or 0 if it allows none.
func sampleAllowed(mask []bool, rng *rand.Rand) (chosen int) {
	seen := 0
	for option, allowed := range mask {
		if !allowed {
			continue
		}
		seen++
		if rng.IntN(seen) == 0 {
			chosen = option
		}
	}
	return chosen
}
