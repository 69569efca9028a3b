package ppo

import (
	"fmt"
	"math"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/stream"
)

// mostBarrenUpdates is how many updates in a row may apply no step before the
// run is given up.
const mostBarrenUpdates = 3

// learner is the working space of the optimisation phase.
type learner struct {
	backend model.Backend
	shuffle *stream.Stream
	order   []int32 // the rollout's rows, shuffled
	batch   device.Minibatch
	// last describes the latest update.
	last updateStats
	// barren counts the updates in a row that applied no step.
	barren int
}

type updateStats struct {
	rolloutStats
	losses           device.LossSums
	rate             float64
	gradNorms        float64 // summed over the applied steps
	applied, skipped int
	stoppedEarly     bool
}

// optimize makes several passes over the rollout.
func (t *Trainer) optimize() error {
	c := &t.timeline.Now
	t.last = updateStats{rolloutStats: describeRollout(&t.rollout.Samples), rate: t.timeline.Rate(t.step())}
	t.batch.Objective = device.Objective{
		PolicyCoef: c.PolicyCoef, ValueCoef: c.VFCoef, EntropyCoef: c.EntCoef,
		Clip: c.ClipCoef, ClipValue: c.ClipVLoss, LogRatioRange: c.LogRatioRange,
	}
	for i := range t.order {
		t.order[i] = int32(i)
	}

	for epoch := range c.UpdateEpochs {
		if c.RecomputeAdv && epoch > 0 {
			if err := t.rollout.Revalue(); err != nil {
				return err
			}
			t.rollout.EstimateAdvantages(c.Gamma, c.GAELambda)
		}
		losses, err := t.runEpoch(epoch)
		if err != nil {
			return err
		}
		t.last.losses.Add(losses)
		if c.TargetKL > 0 && losses.KL/losses.Samples > 1.5*c.TargetKL {
			t.last.stoppedEarly = epoch < c.UpdateEpochs-1
			break
		}
	}

	if t.barren++; t.last.applied > 0 {
		t.barren = 0
	}
	if t.barren >= mostBarrenUpdates {
		return fmt.Errorf("training diverged: every gradient of the last %d updates was NaN or infinite; "+
			"the checkpoints are intact, so resume from an earlier one with a lower learning rate", t.barren)
	}
	return nil
}

// runEpoch shuffles the rollout and steps through it.
func (t *Trainer) runEpoch(epoch int) (losses device.LossSums, err error) {
	c := &t.timeline.Now
	rng := t.shuffle.Open(c.Seed, stream.Shuffle, epoch, t.updates)
	rng.Shuffle(len(t.order), func(i, j int) { t.order[i], t.order[j] = t.order[j], t.order[i] })

	t.batch.AdvantageShift, t.batch.AdvantageScale = 0, 1
	if c.NormAdv == settings.NormBatch {
		t.normalizeAdvantages(t.order)
	}
	// The edges spread any remainder, so sizes differ by one at most.
	edge := func(minibatch int) int { return minibatch * len(t.order) / c.NumMinibatches }
	for first := 0; first < c.NumMinibatches; first += c.GradientAccumulation {
		end := min(first+c.GradientAccumulation, c.NumMinibatches)
		t.batch.Weight = 1 / float64(edge(end)-edge(first))

		var sums device.LossSums
		for i := first; i < end; i++ {
			t.batch.Rows = t.order[edge(i):edge(i+1)]
			if c.NormAdv == settings.NormMinibatch {
				t.normalizeAdvantages(t.batch.Rows)
			}
			part, err := t.backend.Accumulate(t.optimizer.Grads, &t.batch)
			if err != nil {
				return losses, err
			}
			sums.Add(part)
		}
		if t.applyGradients() {
			losses.Add(sums)
		}
	}
	return losses, nil
}

// applyGradients takes an optimiser step, unless the gradients are not finite.
func (t *Trainer) applyGradients() bool {
	c := &t.timeline.Now
	norm, applied := t.optimizer.Step(model.StepConfig{
		LearningRate: t.last.rate, Epsilon: c.AdamEps, WeightDecay: c.WeightDecay,
		MaxGradNorm: c.MaxGradNorm, LogStdMin: c.LogStdMin, LogStdMax: c.LogStdMax,
	})
	if applied {
		t.last.applied++
		t.last.gradNorms += norm
	} else {
		t.last.skipped++
	}
	return applied
}

// normalizeAdvantages has the loss see the rows' advantages with mean 0 and
// sample standard deviation 1. One sample has no deviation, and stays as it is.
func (t *Trainer) normalizeAdvantages(rows []int32) {
	t.batch.AdvantageShift, t.batch.AdvantageScale = 0, 1
	if len(rows) < 2 {
		return
	}
	advantages, n := t.batch.Advantages, float64(len(rows))
	var sum, squares float64
	for _, row := range rows {
		sum += float64(advantages[row])
	}
	mean := sum / n
	for _, row := range rows {
		deviation := float64(advantages[row]) - mean
		squares += deviation * deviation
	}
	t.batch.AdvantageShift, t.batch.AdvantageScale = mean, 1/(math.Sqrt(squares/(n-1))+1e-8)
}
