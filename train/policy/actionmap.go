package policy

import (
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// largestBound is the largest that is meant as one. People write 1e10, or the largest
// float32, for none.
const largestBound = 1e9

// ActionMap turns a network's continuous outputs into an environment's values:
// value = Center + Scale·output.
type ActionMap struct{ Center, Scale []float32 }

// NewActionMap returns the map that takes −1 and 1 to a space's bounds. If scaled is
// not set, it returns the map that changes nothing.
func NewActionMap(space envs.ActionSpace, scaled bool) ActionMap {
	size := len(space.Low)
	m := ActionMap{Center: make([]float32, size), Scale: slices.Repeat([]float32{1}, size)}
	if !scaled {
		return m
	}
	for i := range size {
		center, scale := fitBounds(float64(space.Low[i]), float64(space.High[i]), space.IsInteger(i))
		m.Center[i], m.Scale[i] = float32(center), float32(scale)
	}
	return m
}

func fitBounds(low, high float64, integer bool) (center, scale float64) {
	if integer { // Rounding then gives the two ends as large a share as the rest.
		low -= 0.5
		high += 0.5
	}
	// Such bounds are both meant however large they are, as for a frequency.
	isFarFromZero := low*high > 0 && high-low < 1e6*min(math.Abs(low), math.Abs(high))
	switch {
	case low == high:
		return low, 1
	case high-low <= 2*largestBound || isFarFromZero:
		return (low + high) / 2, (high - low) / 2
	}
	// There is no size to go by, so −1 and 1 are only moved within the bounds.
	return min(max(0, low+1), high-1), 1
}

// Value returns what the environment gets for the i-th output.
func (m *ActionMap) Value(i int, output float32) float32 {
	return m.Center[i] + float32(m.Scale[i]*output) // The conversion forbids a fused multiply-add.
}

// Output is the inverse of [ActionMap.Value].
func (m *ActionMap) Output(i int, value float32) float32 { return (value - m.Center[i]) / m.Scale[i] }

// Spans reports whether the i-th outputs of −1 and 1 come about to some bounds.
func (m *ActionMap) Spans(i int, low, high float32) bool {
	const slack = 0.5
	return math.Abs(float64(m.Output(i, low)+1)) <= slack && math.Abs(float64(m.Output(i, high)-1)) <= slack
}

// Refit is for a map that comes from another task. It gives each value whose bounds are out
// of its reach the map for those bounds, and returns how many did. The others keep their units.
func (m *ActionMap) Refit(space envs.ActionSpace) (refitted int) {
	const farOff = 10 // times as wide, or as narrow
	fitting := NewActionMap(space, true)
	for i, scale := range m.Scale {
		widening := fitting.Scale[i] / scale
		startsInside := space.Low[i] <= m.Center[i] && m.Center[i] <= space.High[i]
		if startsInside && math.Abs(math.Log(float64(widening))) < math.Log(farOff) {
			continue
		}
		m.Center[i], m.Scale[i] = fitting.Center[i], fitting.Scale[i]
		refitted++
	}
	return refitted
}

// MisfitWarning returns a warning if the environment's bounds are out of the reach of the
// policy's action map, or else "".
func (p *Policy) MisfitWarning() string {
	misfits := 0
	for _, m := range p.Members {
		trial := m.ActionMap.clone()
		misfits = max(misfits, trial.Refit(m.Action))
	}
	if !p.Config.ScaleActions || misfits == 0 {
		return ""
	}
	return fmt.Sprintf("the bounds of %s are far from those that the policy was trained with, and it keeps its "+
		"old scale; a run with --init-from takes the new bounds", format.Plural(misfits, "action"))
}

func (m *ActionMap) clone() ActionMap {
	return ActionMap{Center: slices.Clone(m.Center), Scale: slices.Clone(m.Scale)}
}

func (m *ActionMap) state(tape *checkpoint.Tape, prefix string) {
	if size := len(m.Center); size > 0 {
		checkpoint.Tensor(tape, prefix+"action_map.center", m.Center, size)
		checkpoint.Tensor(tape, prefix+"action_map.scale", m.Scale, size)
	}
}
