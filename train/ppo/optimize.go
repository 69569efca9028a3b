package ppo

import (
	"fmt"
	"slices"
	"sync"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/internal/rollout"
	"github.com/ppotui/ppotui/train/internal/stream"
	"github.com/ppotui/ppotui/train/policy"
)

// mostBarrenUpdates is how many updates in a row may skip every step before the
// run is given up.
const mostBarrenUpdates = 3

// learner trains one network. A team's learners are independent: they share only
// the settings and the environments.
type learner struct {
	*model.Learner
	*rollout.Cohort
	index   int
	shuffle *stream.Stream
	last    updateStats
	// settled says that it takes no more passes over this rollout.
	settled bool
	err     error
}

// optimize makes several passes over the rollout, each in a new order.
func (t *Trainer) optimize() error {
	c, plan := &t.timeline.Now, t.plan()
	t.rollout.PoolEstimates()
	for _, l := range t.learners {
		l.last, l.settled = updateStats{rolloutStats: describeRollout(l.Ledger), plan: plan}, false
		if c.VFWarmup > 0 && t.updates == c.VFWarmup {
			// Adam would take the actor's empty moments for old ones, and overshoot.
			l.ResetOptimizer()
		}
		if t.updates == 0 {
			l.DropUnfitValueScale()
		}
		first := l.ObserveReturns()
		mean, std := l.ValueScale()
		if l.last.plan.ValueMean, l.last.plan.ValueStd = mean, std; first && c.InitFrom != "" && !c.ZeroInitialVF {
			// The source's critic puts out values as they are, and must keep its meaning.
			l.Net.RescaleValues(1/std, -mean/std)
			if err := l.Upload(); err != nil {
				return err
			}
		}
		l.LoadRollout()
	}
	for epoch := 0; epoch < c.UpdateEpochs && slices.ContainsFunc(t.learners, func(l *learner) bool { return !l.settled }); epoch++ {
		if c.RecomputeAdv && epoch > 0 {
			if err := t.rollout.Revalue(); err != nil {
				return err
			}
			t.rollout.EstimateAdvantages(c.Gamma, c.GAELambda)
		}
		if err := t.passAll(epoch); err != nil {
			return err
		}
	}
	return t.settleUpdate()
}

// pass takes a learner through its rollout once.
func (t *Trainer) pass(l *learner, epoch int) (err error) {
	defer policy.Recover(&err)
	c, order := &t.timeline.Now, l.Order.Host
	if l.settled {
		return nil
	}
	if c.RecomputeAdv && epoch > 0 {
		l.LoadEstimates()
	}
	l.shuffle.Open(c.Seed, stream.Shuffle, t.ranks.Rank()<<32+l.index<<16+epoch, t.updates).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	tally, err := l.Epoch(l.last.plan)
	l.last.Add(tally)
	if l.settled = c.TargetKL > 0 && tally.Losses.ApproxKL/tally.Losses.Samples > 1.5*c.TargetKL; l.settled && epoch < c.UpdateEpochs-1 {
		l.last.stoppedEarly = 1
	}
	return err
}

// passAll has every learner make a pass: side by side on the CPU, if there are
// workers for that. Ranks must all take their learners in the same order.
func (t *Trainer) passAll(epoch int) error {
	if len(t.learners) > 1 && t.placement.Device.Local() && t.rollout.Workers() > 1 && t.ranks == nil {
		var busy sync.WaitGroup
		for _, l := range t.learners {
			busy.Go(func() { l.err = t.pass(l, epoch) })
		}
		busy.Wait()
	} else {
		for _, l := range t.learners {
			if l.err = t.pass(l, epoch); l.err != nil {
				return l.err
			}
		}
	}
	for _, l := range t.learners {
		if l.err != nil {
			return l.err
		}
	}
	return nil
}

// skippedEveryStep reports whether the update had gradients, and none was finite. An
// agent that waited out the whole rollout had none.
func (l *learner) skippedEveryStep() bool { return l.last.Applied == 0 && l.last.Skipped > 0 }

// settleUpdate gives the host the new weights, unless training has diverged.
func (t *Trainer) settleUpdate() error {
	if slices.ContainsFunc(t.learners, (*learner).skippedEveryStep) {
		t.barren++
	} else {
		t.barren = 0
	}
	if t.barren >= mostBarrenUpdates {
		return fmt.Errorf("training diverged: every gradient of the last %d updates was NaN or infinite; "+
			"the checkpoints are intact, so resume from an earlier one with a lower learning rate", t.barren)
	}
	for _, l := range t.learners {
		if err := l.Download(); err != nil {
			return err
		}
		l.last.actionStd = l.Net.MeanStd()
	}
	t.last = pooled(t.learners)
	return nil
}

var advantageScopes = map[settings.AdvantageScope]model.AdvantageScope{
	settings.NormOff: model.Unnormalized, settings.NormMinibatch: model.PerMinibatch, settings.NormBatch: model.PerBatch,
}

// plan returns how the settings in force have an epoch go.
func (t *Trainer) plan() model.Plan {
	c := &t.timeline.Now
	plan := model.Plan{
		Objective: device.Objective{
			PolicyCoef: c.PolicyCoef, ValueCoef: c.VFCoef, EntropyCoef: c.EntCoef, FrozenKLCoef: t.timeline.KLCoef(t.step()),
			Clip: c.ClipCoef, ClipValue: c.ClipVLoss, LogRatioRange: c.LogRatioRange,
		},
		OptimizerConfig: device.OptimizerConfig{
			LearningRate: t.timeline.Rate(t.step()), Epsilon: c.AdamEps, WeightDecay: c.WeightDecay,
			MaxGradNorm: c.MaxGradNorm, LogStdMin: c.LogStdMin, LogStdMax: c.LogStdMax,
		},
		Minibatches: c.NumMinibatches, Accumulation: c.GradientAccumulation, Advantages: advantageScopes[c.NormAdv],
	}
	if t.updates < c.VFWarmup { // Only the critic learns, and the KL keeps a shared trunk from moving the policy.
		plan.PolicyCoef, plan.EntropyCoef, plan.FrozenKLCoef, plan.FreezeActor = 0, 0, 1, true
	}
	return plan
}
