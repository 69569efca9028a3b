package ppo

import (
	"math"
	"time"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/internal/rollout"
)

// updateStats describe an update of one learner, or of all.
type updateStats struct {
	rolloutStats
	device.EpochStats
	plan model.Plan
	// stoppedEarly is the share of the learners whose epochs target-kl cut short.
	stoppedEarly float64
	// actionStd is NaN without continuous actions.
	actionStd float64
	// These are set only for all learners together.
	collectionTime, learningTime time.Duration
}

// combinedStats returns the sums of the learners' epoch statistics, their highest rate, and the means of
// their other figures. A learner whose rollout was all padding counts only for the rate and actionStd.
func combinedStats(learners []*learner) updateStats {
	all := updateStats{plan: learners[0].last.plan}
	var active, continuous float64
	for _, l := range learners {
		if l.Net.Continuous > 0 {
			all.actionStd += l.last.actionStd
			continuous++
		}
		all.plan.LearningRate = max(all.plan.LearningRate, l.last.plan.LearningRate)
		if !l.last.allPadding {
			active++
		}
	}
	all.actionStd /= continuous
	for _, l := range learners {
		own := &l.last
		if own.allPadding {
			continue
		}
		all.Add(own.EpochStats)
		all.explainedVariance += own.explainedVariance / active
		all.absAdvantage += own.absAdvantage / active
		all.absReturn += own.absReturn / active
		all.stoppedEarly += own.stoppedEarly / active
	}
	return all
}

// rolloutStats describe a rollout before it is trained on.
type rolloutStats struct {
	// explainedVariance is 1 − Var(return − value) / Var(return).
	explainedVariance float64
	// These are the means of the absolute values.
	absAdvantage, absReturn float64
	// allPadding says that the rollout has no steps to describe.
	allPadding bool
}

func describeRollout(batch *rollout.GlobalBatch) rolloutStats {
	returns, advantages := describeColumn(batch, batch.Returns), describeColumn(batch, batch.Advantages)
	if returns.count == 0 {
		return rolloutStats{allPadding: true}
	}
	stats := rolloutStats{explainedVariance: math.NaN(), absAdvantage: advantages.meanAbs, absReturn: returns.meanAbs}
	if returns.sumOfSquares > 0 {
		// An advantage is the return less the value.
		stats.explainedVariance = 1 - advantages.sumOfSquares/returns.sumOfSquares
	}
	return stats
}

// columnStats describe a column of a batch, without its padding.
type columnStats struct {
	count, meanAbs float64
	// sumOfSquares is that of the deviations from the mean.
	sumOfSquares float64
}

func describeColumn(batch *rollout.GlobalBatch, column []float32) (stats columnStats) {
	var sum, sumAbs float64
	for row, value := range column {
		if !batch.IsPadding(row) {
			stats.count++
			sum += float64(value)
			sumAbs += math.Abs(float64(value))
		}
	}
	mean := sum / stats.count
	stats.meanAbs = sumAbs / stats.count
	for row, value := range column {
		if !batch.IsPadding(row) {
			deviation := float64(value) - mean
			stats.sumOfSquares += deviation * deviation
		}
	}
	return stats
}
