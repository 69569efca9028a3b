package chart

import (
	"iter"
	"math"
)

// roundNumbers yields 1, 2, 2.5 and 5 times each power of ten, in order, from the least that is
// at least a positive number.
func roundNumbers(from float64) iter.Seq[float64] {
	return func(yield func(float64) bool) {
		const largestExponent = 307
		for exponent := int(math.Floor(math.Log10(from))); exponent <= largestExponent; exponent++ {
			for _, digits := range [...]float64{1, 2, 2.5, 5} {
				number := digits * math.Pow10(exponent)
				if number >= from*(1-1e-9) && !yield(number) {
					return
				}
			}
		}
	}
}

// RoundUp returns a round number that is at least x, and at most half as much again.
func RoundUp(x float64) float64 {
	if x <= 0 {
		return 1
	}
	for grain := range roundNumbers(x / 5) {
		return math.Ceil(x/grain) * grain
	}
	return x
}
