package ppo

import (
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/internal/health"
	"github.com/ppotui/ppotui/train/policy"
)

// mostSaturated returns the continuous action that lay on a bound most often, in a sample of
// a rollout. A scaled policy may rightly swing from one bound to the other, so there only
// the commoner of the two counts.
func mostSaturated(m *policy.Member, samples *device.Samples) (worst health.Saturation) {
	const sampledRows = 128
	space := &m.Action
	stride := samples.Actions.Rows/sampledRows | 1 // Being odd, it is out of step with most episodes.
	for i, low := range space.Low {
		high := space.High[i]
		if low == high || space.IsInteger(i) && high-low == 1 { // Every value is on a bound.
			continue
		}
		var rows, onLow, onHigh float64
		for row := 0; row < samples.Actions.Rows; row += stride {
			if samples.IsPadding(row) {
				continue
			}
			rows++
			value := m.ActionMap.Value(i, samples.Actions.Row(row)[i])
			switch {
			case value <= low:
				onLow++
			case value >= high:
				onHigh++
			}
		}
		share := (onLow + onHigh) / rows
		scaled := m.ActionMap.Spans(i, low, high)
		if scaled {
			share = max(onLow, onHigh) / rows
		}
		if share > worst.Share {
			worst = health.Saturation{Action: i, Share: share, Scaled: scaled}
		}
	}
	return worst
}
