package ppo

import (
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// With desired-kl, each learner's rate follows its KL by the rule of rsl_rl (Rudin et al., 2022).
const (
	// rateFactor divides the rate after an update whose KL is over klBand times the desired
	// one, and multiplies it after one whose KL is under the desired one by as much.
	rateFactor, klBand = 1.5, 2
	// The rule takes a rate no further than these, before annealing.
	lowestRate, highestRate = 1e-5, 1e-2
)

// rateScaleNow returns a learner's rateScale for the update that starts now. An edit of
// learning-rate sets the rate itself, so it undoes what the rule has done.
func (a *algorithm) rateScaleNow(l *learner) float64 {
	if a.settings().DesiredKL == 0 || a.timeline.RateEditStep == a.step() {
		return 1
	}
	return l.rateScale
}

// highestRateScale returns the highest of the learners' scales, which is the one that the user sees.
func (a *algorithm) highestRateScale() (highest float64) {
	for _, l := range a.learners {
		highest = max(highest, a.rateScaleNow(l))
	}
	return highest
}

// shownTimeline returns the settings in force, with the rate where the rule has taken it.
func (a *algorithm) shownTimeline() settings.Timeline {
	shown := a.timeline.Present()
	shown.Now.LearningRate *= a.highestRateScale()
	return shown
}

// adaptRate moves a learner's rate after an update. The KL is summed over ranks, so all agree.
func (a *algorithm) adaptRate(l *learner) {
	c := a.settings()
	if c.DesiredKL == 0 || c.LearningRate == 0 || l.last.plan.FreezeActor {
		return
	}
	desired := c.DesiredKL
	if c.AnnealLR { // Otherwise the rule would undo the annealing.
		desired *= 1 - float64(a.step())/float64(c.TotalTimesteps)
	}
	kl := l.last.Losses.ApproxKL / l.last.Losses.Samples // Without samples it is NaN, and moves nothing.
	l.rateScale = nextRateScale(l.rateScale, c.LearningRate, kl/desired)
}

// nextRateScale applies the rule to the multiple of a base rate, given the KL over the desired one.
func nextRateScale(scale, base, klRatio float64) float64 {
	switch {
	case klRatio > klBand:
		return max(scale/rateFactor, min(scale, lowestRate/base))
	case klRatio < 1.0/klBand:
		return min(scale*rateFactor, max(scale, highestRate/base))
	}
	return scale
}

// rateState saves or loads what the rule has done. A checkpoint has it only if that is anything.
func (l *learner) rateState(tape *checkpoint.Tape) {
	name := l.Prefix + "adam.rate_scale"
	switch {
	case tape.Lacks(name):
		l.rateScale = 1
	case tape.IsLoading() || l.rateScale != 1:
		checkpoint.Scalar(tape, name, &l.rateScale)
	}
}
