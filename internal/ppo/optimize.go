package ppo

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/stream"
)

// mostBarrenUpdates is how many updates in a row may apply no step before the
// run is given up.
const mostBarrenUpdates = 3

type updateStats struct {
	rolloutStats
	device.Tally
	plan         model.Plan
	stoppedEarly bool
}

// optimize makes several passes over the rollout, each in a new order.
func (t *Trainer) optimize() error {
	c, order := &t.timeline.Now, t.learner.Order.Host
	t.last = updateStats{rolloutStats: describeRollout(&t.rollout.Samples), plan: t.plan()}
	t.learner.TakeRollout()

	for epoch := range c.UpdateEpochs {
		if c.RecomputeAdv && epoch > 0 {
			if err := t.rollout.Revalue(); err != nil {
				return err
			}
			t.rollout.EstimateAdvantages(c.Gamma, c.GAELambda)
			t.learner.TakeEstimates()
		}
		t.shuffle.Open(c.Seed, stream.Shuffle, epoch, t.updates).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		tally, err := t.learner.Epoch(t.last.plan)
		if err != nil {
			return err
		}
		t.last.Add(tally)
		if c.TargetKL > 0 && tally.Losses.KL/tally.Losses.Samples > 1.5*c.TargetKL {
			t.last.stoppedEarly = epoch < c.UpdateEpochs-1
			break
		}
	}

	if t.barren++; t.last.Applied > 0 {
		t.barren = 0
	}
	if t.barren >= mostBarrenUpdates {
		return fmt.Errorf("training diverged: every gradient of the last %d updates was NaN or infinite; "+
			"the checkpoints are intact, so resume from an earlier one with a lower learning rate", t.barren)
	}
	return t.learner.Download()
}

var advantageScopes = map[settings.AdvantageScope]model.Scope{
	settings.NormOff: model.Raw, settings.NormMinibatch: model.PerMinibatch, settings.NormBatch: model.PerBatch,
}

// plan returns how the settings in force have an epoch go.
func (t *Trainer) plan() model.Plan {
	c := &t.timeline.Now
	return model.Plan{
		Objective: device.Objective{
			PolicyCoef: c.PolicyCoef, ValueCoef: c.VFCoef, EntropyCoef: c.EntCoef,
			Clip: c.ClipCoef, ClipValue: c.ClipVLoss, LogRatioRange: c.LogRatioRange,
		},
		StepConfig: device.StepConfig{
			LearningRate: t.timeline.Rate(t.step()), Epsilon: c.AdamEps, WeightDecay: c.WeightDecay,
			MaxGradNorm: c.MaxGradNorm, LogStdMin: c.LogStdMin, LogStdMax: c.LogStdMax,
		},
		Minibatches: c.NumMinibatches, Accumulation: c.GradientAccumulation, Advantages: advantageScopes[c.NormAdv],
	}
}
