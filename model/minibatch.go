package model

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// minibatchRange is an epoch's minibatches from first up to, but not including, end.
type minibatchRange struct{ first, end int }

// SliceChunks returns how many chunks of some length go through a network at once.
// Each time step of an LSTM is a matrix product with a row for each chunk, which is
// fastest with many rows, in a multiple of the height of a kernel's tile.
func SliceChunks(dev device.Device, layout *Layout, length int) int {
	const tileRows = 4
	limits := dev.Slices()
	rows := limits.Rows
	if dev.Local() && len(layout.allConvolutions()) > 0 {
		rows *= 4 // The encoder's weights do not fit the cache, and each slice reads them once.
	}
	chunks := max(rows/length, limits.MinChunks)
	chunks = min(chunks, limits.MaxBytes/(layout.SampleBytes()*length))
	if chunks > tileRows {
		chunks -= chunks % tileRows
	}
	return max(chunks, 1)
}

// prepareMinibatches works out the epoch's rows, optimiser steps and sample weights from
// Order and the plan. It reports whether any step is left out.
func (l *Learner) prepareMinibatches() (skipsSteps bool) {
	l.findEnds()
	l.Order.Upload()
	if l.chunkLength > 1 {
		l.expandChunks()
	}
	weighted := l.sampleWeights.Host != nil
	standardizesOverRanks := l.ranks != nil && l.plan.Advantages != Unnormalized
	if weighted || standardizesOverRanks {
		l.measureAdvantages()
	}
	skipsSteps = l.listSteps()
	if weighted {
		l.rescaleSampleWeights()
	}
	return skipsSteps
}

// findEnds moves each minibatch's chunks of padding to its end, and fills in ends. Most rows of a
// turn-based game are padding, so the host passes over them. A GPU replays epochs of one shape.
func (l *Learner) findEnds() {
	l.ends = l.ends[:0]
	for i := range l.plan.Minibatches {
		start, end := l.localStart(i), l.localStart(i+1)
		if l.sampleWeights.Host != nil {
			withSteps := l.moveStepsToFront(l.Order.Host[start:end])
			if l.replica.device.Local() {
				end = start + withSteps
			}
		}
		l.ends = append(l.ends, end)
	}
}

// moveStepsToFront puts first the chunks that are not all padding, in their order, and counts them.
func (l *Learner) moveStepsToFront(chunks []int32) (count int) {
	hasWeight := func(weight float32) bool { return weight != 0 }
	for i, chunk := range chunks {
		first := int(chunk) * l.chunkLength
		if slices.ContainsFunc(l.samples.SampleWeights[first:first+l.chunkLength], hasWeight) {
			chunks[count], chunks[i] = chunks[i], chunks[count]
			count++
		}
	}
	return count
}

// expandChunks fills in rows. Each slice of chunks is time-major, as an LSTM reads it.
func (l *Learner) expandChunks() {
	rows := l.rows.Host[:0]
	for i := range l.plan.Minibatches {
		rows = l.appendRows(rows, l.Order.Host[l.localStart(i):l.ends[i]])
		rows = l.appendRows(rows, l.Order.Host[l.ends[i]:l.localStart(i+1)])
	}
	l.rows.Upload()
}

func (l *Learner) appendRows(rows, chunks []int32) []int32 {
	for slice := range slices.Chunk(chunks, l.sliceChunks) {
		for t := range l.chunkLength {
			for _, chunk := range slice {
				rows = append(rows, chunk*int32(l.chunkLength)+int32(t))
			}
		}
	}
	return rows
}

// listSteps lists the epoch's optimiser steps, and reports whether it left any out. It
// leaves out those that are padding on every rank: they have no gradient, but Adam's
// momentum and the weight decay would still move the weights.
func (l *Learner) listSteps() (skipsSteps bool) {
	l.steps = l.steps[:0]
	for first := 0; first < l.plan.Minibatches; first += l.plan.Accumulation {
		step := minibatchRange{first, min(first+l.plan.Accumulation, l.plan.Minibatches)}
		if l.sampleWeights.Host != nil && l.momentsOf(step).count == 0 {
			skipsSteps = true
			continue
		}
		l.steps = append(l.steps, step)
	}
	return skipsSteps
}

// rescaleSampleWeights makes each optimiser step's loss a mean over the rows that are not padding.
func (l *Learner) rescaleSampleWeights() {
	weights := l.sampleWeights.Host
	clear(weights)
	for _, step := range l.steps {
		scale := float32(l.globalRows(step)) / float32(l.momentsOf(step).count)
		for _, row := range l.localRows(step) {
			if !l.samples.IsPadding(int(row)) {
				weights[row] = scale * l.samples.SampleWeights[row]
			}
		}
	}
	l.sampleWeights.Upload()
}

// localRows lists this rank's rows of some minibatches, in the host's memory.
func (l *Learner) localRows(r minibatchRange) []int32 {
	return l.rows.Host[l.localStart(r.first)*l.chunkLength : l.localStart(r.end)*l.chunkLength]
}

// selectChunks makes Order[start:end] a group's batch, and returns that.
func (l *Learner) selectChunks(group *paramGroup, start, end int) *device.Minibatch {
	group.batch.Chunks = l.Order.Device[start:end]
	group.batch.Rows = l.rows.Device[start*l.chunkLength : end*l.chunkLength]
	return &group.batch
}
