package protocol

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
)

// The tags that viewers single out. docs/metrics.md lists them all.
const (
	TagReturn            = "charts/episodic_return"
	TagReturn100         = "charts/episodic_return_last100"
	TagLength            = "charts/episodic_length"
	TagSPS               = "charts/SPS"
	TagKL                = "losses/approx_kl"
	TagDivergence        = "losses/kl_divergence"
	TagClipFraction      = "losses/clipfrac"
	TagExplainedVariance = "losses/explained_variance"
	TagEntropy           = "losses/entropy"
	TagSkippedSteps      = "debug/skipped_steps"
	TagActionStd         = "debug/action_std"
	TagEvalReturn        = "eval/avg_return"
	TagEvalStd           = "eval/std_return"
	TagEvalLength        = "eval/avg_length"
)

// Metric is one value of a tag.
type Metric struct {
	Tag   string
	Value float64
}

// Metrics is a JSON object from tags to values, with null for those that are
// not finite.
type Metrics []Metric

// Add appends a value.
func (m *Metrics) Add(tag string, value float64) { *m = append(*m, Metric{tag, value}) }

// Get returns a tag's value, or NaN if there is none.
func (m Metrics) Get(tag string) float64 {
	for _, metric := range m {
		if metric.Tag == tag {
			return metric.Value
		}
	}
	return math.NaN()
}

// MarshalJSON implements [json.Marshaler].
func (m Metrics) MarshalJSON() ([]byte, error) {
	b := []byte{'{'}
	for i, metric := range m {
		if i > 0 {
			b = append(b, ',')
		}
		tag, err := json.Marshal(metric.Tag)
		if err != nil {
			return nil, err
		}
		b = append(append(b, tag...), ':')
		switch v := metric.Value; {
		case math.IsNaN(v) || math.IsInf(v, 0):
			b = append(b, "null"...)
		case v == math.Trunc(v) && math.Abs(v) < 1e15:
			b = strconv.AppendInt(b, int64(v), 10)
		default:
			b = strconv.AppendFloat(b, v, 'g', -1, 64)
		}
	}
	return append(b, '}'), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Metrics) UnmarshalJSON(data []byte) error {
	var values map[string]*float64
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	*m = nil
	for _, tag := range slices.Sorted(maps.Keys(values)) {
		if value := values[tag]; value != nil {
			m.Add(tag, *value)
		} else {
			m.Add(tag, math.NaN())
		}
	}
	return nil
}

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
	finite := func(yield func(float64) bool) {
		for _, value := range values {
			if v := float64(value); !math.IsNaN(v) && !math.IsInf(v, 0) && !yield(v) {
				return
			}
		}
	}
	for v := range finite {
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
	for v := range finite {
		bucket := 0
		if len(h.Counts) > 1 {
			bucket = min(int((v-h.Min)*scale), buckets-1)
		}
		h.Counts[bucket]++
	}
	return h
}
