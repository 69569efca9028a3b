package model

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// AdvantageScope is the set of samples over which advantages are standardised.
type AdvantageScope int

// Advantages are left as they are, or standardised over each minibatch or over the whole rollout.
const (
	Unnormalized AdvantageScope = iota
	PerMinibatch
	PerBatch
)

// advantageMoments counts the rows that are not padding, and sums their advantages and
// the squares of those.
type advantageMoments struct{ count, sum, squares float64 }

// momentsSize is the number of values in an advantageMoments.
const momentsSize = 3

// measureAdvantages finds the moments of each minibatch, over all ranks.
func (l *Learner) measureAdvantages() {
	l.moments = slices.Grow(l.moments[:0], momentsSize*l.plan.Minibatches)
	for i := range l.plan.Minibatches {
		var m advantageMoments
		for _, row := range l.localRows(minibatchRange{i, i + 1}) {
			if l.samples.IsPadding(int(row)) {
				continue
			}
			advantage := float64(l.samples.Advantages[row])
			m.count++
			m.sum += advantage
			m.squares += advantage * advantage
		}
		l.moments = append(l.moments, m.count, m.sum, m.squares)
	}
	l.ranks.SumFloat64(l.moments)
}

// momentsOf adds up what measureAdvantages found for some minibatches.
func (l *Learner) momentsOf(r minibatchRange) (total advantageMoments) {
	for m := range slices.Chunk(l.moments[momentsSize*r.first:momentsSize*r.end], momentsSize) {
		total.count += m[0]
		total.sum += m[1]
		total.squares += m[2]
	}
	return total
}

// standardizeAdvantages is [device.Device.StandardizeAdvantages] for some minibatches, over all ranks.
func (l *Learner) standardizeAdvantages(group *paramGroup, r minibatchRange) {
	dev := l.replica.device
	if l.ranks == nil {
		dev.StandardizeAdvantages(l.selectChunks(group, l.localStart(r.first), l.localStart(r.end)))
		return
	}
	shift, scale := 0.0, 1.0
	if m := l.momentsOf(r); m.count > 1 {
		mean := m.sum / m.count
		variance := max(0, m.squares-mean*m.sum) / (m.count - 1)
		shift = mean
		scale = 1 / (math.Sqrt(variance) + device.AdvantageEpsilon)
	}
	l.advantageNorm = [2]float64{shift, scale}
	dev.Upload(device.AdvantageBytes(l.control.Device), device.Bytes(l.advantageNorm[:]))
}
