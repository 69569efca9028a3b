package chart

import "math"

// scale maps values to the range 0 to 1, in a line or by their logarithm.
type scale struct {
	low, high float64 // as transformed
	log       bool
	ticks     []float64 // as values
}

// transform returns NaN for a value that the scale cannot show.
func transform(value float64, log bool) float64 {
	if log && value <= 0 {
		return math.NaN()
	}
	if log {
		return math.Log10(value)
	}
	return value
}

// newScale returns a scale with round ends that covers low to high, which are
// transformed, and has at most about the given number of intervals. Round ends
// seldom move, so a growing curve is seldom drawn again.
func newScale(low, high float64, log bool, intervals int) scale {
	if high-low <= 1e-9*max(math.Abs(low), math.Abs(high)) {
		margin := math.Abs(low) / 10
		if margin == 0 {
			margin, low = 0.5, 0.5
		}
		low, high = low-margin, low+margin
	}
	// A short chart labels only its ends, so it can afford finer steps.
	endsOnly := intervals < 3
	if endsOnly {
		intervals = 6
	}
	step := roundStep((high - low) / float64(intervals))
	if log {
		step = math.Ceil(step)
	}
	s := scale{low: math.Floor(low/step) * step, high: math.Ceil(high/step) * step, log: log}
	if endsOnly {
		s.ticks = []float64{s.value(s.low), s.value(s.high)}
		return s
	}
	for i := math.Ceil(s.low/step - 1e-6); i*step <= s.high+step*1e-6 && len(s.ticks) < 100; i++ {
		s.ticks = append(s.ticks, s.value(i*step))
	}
	return s
}

func (s scale) value(transformed float64) float64 {
	if s.log {
		return math.Pow(10, transformed)
	}
	return transformed
}

// share returns how far up a value lies, held to the range, or NaN.
func (s scale) share(value float64) float64 {
	return min(max((transform(value, s.log)-s.low)/(s.high-s.low), 0), 1)
}

// roundStep returns the least of 1, 2 or 5 times a power of ten that is at least x.
func roundStep(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, digit := range [...]float64{1, 2, 5} {
		if digit*power >= x*(1-1e-9) {
			return digit * power
		}
	}
	return 10 * power
}

// RoundUp returns a round number that is at least x, and at most half as much again.
func RoundUp(x float64) float64 {
	if x <= 0 {
		return 1
	}
	grain := roundStep(x / 5)
	return math.Ceil(x/grain) * grain
}
