package protocol

import "math"

// Histogram counts values in buckets of equal width from Min to Max.
type Histogram struct {
	Tag                       string
	Min, Max, Sum, SumSquares float64
	Counts                    []float64
}

// NewHistogram counts the finite values. It has no buckets if there are none.
func NewHistogram[T float32 | float64](tag string, values []T) Histogram {
	const buckets = 30
	h := Histogram{Tag: tag, Min: math.Inf(1), Max: math.Inf(-1)}
	for _, value := range values {
		v := float64(value)
		if !isFinite(v) {
			continue
		}
		h.Min, h.Max = min(h.Min, v), max(h.Max, v)
		h.Sum += v
		h.SumSquares += v * v
	}
	scale := buckets / (h.Max - h.Min)
	switch {
	case h.Min > h.Max:
		return h
	case math.IsInf(scale, 0) || scale == 0:
		h.Counts = make([]float64, 1)
	default:
		h.Counts = make([]float64, buckets)
	}
	for _, value := range values {
		v := float64(value)
		if !isFinite(v) {
			continue
		}
		bucket := 0
		if len(h.Counts) > 1 {
			bucket = min(int((v-h.Min)*scale), buckets-1)
		}
		h.Counts[bucket]++
	}
	return h
}
