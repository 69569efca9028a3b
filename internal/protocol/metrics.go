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
	TagStepReward        = "charts/step_reward"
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
	TagEvalCut           = "eval/cut_episodes"
)

// The shares of games that were won, drawn and lost are logged in two groups: those against
// the pool of past selves in training, and those of an evaluation.
const (
	SelfPlayGroup = "self_play/"
	EvalGroup     = "eval/"

	WinRate  = "win_rate"
	DrawRate = "draw_rate"
	LossRate = "loss_rate"
	// TagRating is the policy's Elo rating in self-play, where random moves have 0.
	TagRating = SelfPlayGroup + "rating"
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
		b = append(b, tag...)
		b = append(b, ':')
		v := metric.Value
		switch {
		case !isFinite(v):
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

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
