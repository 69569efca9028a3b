package ppo

import (
	"cmp"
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

const (
	// mostDivergedUpdates is how many updates in a row may have no finite gradient before
	// the run is given up.
	mostDivergedUpdates = 3
	// klTolerance is the multiple of target-kl at which an update's epochs end.
	klTolerance = 1.5
)

// learner trains one network on its agents' experience. A team's learners are
// independent: they share only the settings and the environments.
type learner struct {
	*model.Learner
	*rollout.AgentGroup
	index   int
	shuffle *stream.Stream
	last    updateStats
	// rateScale is its learning rate over that of the settings. Only desired-kl moves it from 1.
	rateScale float64
	// reachedTargetKL says that it takes no more epochs on this rollout.
	reachedTargetKL bool
	// err is its last epoch's, when learners run side by side.
	err error
}

// optimize takes several epochs of minibatch gradient steps on the rollout.
func (a *algorithm) optimize() error {
	c := a.settings()
	if err := a.prepareLearners(); err != nil {
		return err
	}
	for epoch := range c.UpdateEpochs {
		if c.RecomputeAdv && epoch > 0 {
			if err := a.recomputeAdvantages(); err != nil {
				return err
			}
		}
		if err := a.runEpoch(epoch); err != nil {
			return err
		}
		if a.allReachedTargetKL() {
			break
		}
	}
	for _, l := range a.learners {
		a.adaptRate(l)
	}
	return a.takeNewWeights()
}

// prepareLearners gives each learner the rollout, and the settings in force.
func (a *algorithm) prepareLearners() error {
	plan := a.plan()
	a.rollout.GatherAdvantages()
	for _, l := range a.learners {
		l.last = updateStats{rolloutStats: describeRollout(l.Global), plan: plan}
		l.rateScale = a.rateScaleNow(l)
		l.last.plan.LearningRate *= l.rateScale
		l.reachedTargetKL = false
		a.prepareToFineTune(l)
		isFirstScale := l.ObserveReturns()
		l.last.plan.ValueMean, l.last.plan.ValueStd = l.ValueScale()
		if isFirstScale {
			if err := a.keepSourceValues(l); err != nil {
				return err
			}
		}
		a.setBounds(l)
		l.LoadRollout()
	}
	return nil
}

// recomputeAdvantages estimates them again, with the critic as the last epoch left it
// (Andrychowicz et al., 2021).
func (a *algorithm) recomputeAdvantages() error {
	if err := a.rollout.RecomputeValues(); err != nil {
		return err
	}
	a.estimateAdvantages()
	return nil
}

// runEpoch has every learner take an epoch: side by side on the CPU, if there are
// workers for that. Ranks must all take their learners in the same order.
func (a *algorithm) runEpoch(epoch int) error {
	sideBySide := len(a.learners) > 1 && a.placement.Device.Local() && a.rollout.Workers() > 1 && a.peers.group == nil
	if sideBySide {
		return a.runEpochSideBySide(epoch)
	}
	for _, l := range a.learners {
		if err := a.runLearnerEpoch(l, epoch); err != nil {
			return err
		}
	}
	return nil
}

func (a *algorithm) runEpochSideBySide(epoch int) (err error) {
	var busy sync.WaitGroup
	for _, l := range a.learners {
		busy.Go(func() { l.err = a.runLearnerEpoch(l, epoch) })
	}
	busy.Wait()
	for _, l := range a.learners {
		err = cmp.Or(err, l.err)
	}
	return err
}

// runLearnerEpoch takes a learner through its rollout once, in a new order.
func (a *algorithm) runLearnerEpoch(l *learner, epoch int) (err error) {
	defer policy.Recover(&err)
	c := a.settings()
	if l.reachedTargetKL {
		return nil
	}
	if c.RecomputeAdv && epoch > 0 {
		l.LoadEstimates()
	}

	// Each rank, learner and epoch of an update has a random stream of its own.
	streamIndex := a.peers.group.Rank()<<32 + l.index<<16 + epoch
	rng := l.shuffle.Open(c.Seed, stream.Shuffle, streamIndex, a.updates)
	order := l.Order.Host
	rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })

	stats, err := l.Epoch(l.last.plan)
	l.last.Add(stats)
	meanKL := stats.Losses.ApproxKL / stats.Losses.Samples
	l.reachedTargetKL = c.TargetKL > 0 && meanKL > klTolerance*c.TargetKL
	if l.reachedTargetKL && epoch < c.UpdateEpochs-1 {
		l.last.stoppedEarly = 1
	}
	return err
}

func (a *algorithm) allReachedTargetKL() bool {
	return !slices.ContainsFunc(a.learners, func(l *learner) bool { return !l.reachedTargetKL })
}

// hasDiverged reports whether the update had gradients, and none was finite. An agent
// that waited out the whole rollout had none.
func (l *learner) hasDiverged() bool { return l.last.Applied == 0 && l.last.Skipped > 0 }

// takeNewWeights copies the weights from the device, unless training has diverged for good.
func (a *algorithm) takeNewWeights() error {
	if slices.ContainsFunc(a.learners, (*learner).hasDiverged) {
		a.divergedUpdates++
	} else {
		a.divergedUpdates = 0
	}
	if a.divergedUpdates >= mostDivergedUpdates {
		return fmt.Errorf("training diverged: every gradient of the last %d updates was NaN or infinite; "+
			"the checkpoints are intact, so resume from an earlier one with a lower learning rate", a.divergedUpdates)
	}
	for _, l := range a.learners {
		if err := l.Download(); err != nil {
			return err
		}
		l.last.actionStd = l.Net.MeanStd()
	}
	a.last = combinedStats(a.learners)
	return nil
}

var advantageScopes = map[settings.AdvantageScope]model.AdvantageScope{
	settings.NormOff:       model.Unnormalized,
	settings.NormMinibatch: model.PerMinibatch,
	settings.NormBatch:     model.PerBatch,
}

// plan returns the hyperparameters of the present update's epochs.
func (a *algorithm) plan() model.Plan {
	c := a.settings()
	optimizer := device.OptimizerConfig{
		LearningRate: a.timeline.Rate(a.step()),
		Epsilon:      c.AdamEps,
		Beta2:        c.AdamBeta2,
		WeightDecay:  c.WeightDecay,
		MaxGradNorm:  c.MaxGradNorm,
		LogStdMin:    a.lowestLogStd(),
		LogStdMax:    c.LogStdMax,
	}
	plan := model.Plan{
		Objective:       a.objective(),
		OptimizerConfig: optimizer,
		Minibatches:     c.NumMinibatches,
		Accumulation:    c.GradientAccumulation,
		Advantages:      advantageScopes[c.NormAdv],
	}
	if a.updates < c.VFWarmup {
		trainCriticOnly(&plan)
	}
	return plan
}

// lowestLogStd returns the present update's floor on the log-std. Left alone, the noise fades
// as fast in a long run as in a short one, and the policy keeps the first way that it found.
func (a *algorithm) lowestLogStd() float64 {
	c := a.settings()
	if c.LogStdFall == 0 {
		return c.LogStdMin
	}
	progress := float64(a.step()) / float64(c.TotalTimesteps)
	return max(c.LogStdMin, c.LogStdInit-progress*c.LogStdFall)
}
