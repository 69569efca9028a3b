package health

import (
	"fmt"
	"strconv"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
)

// rule is one problem. It is reported once its symptom has lasted for some updates in a row.
type rule struct {
	symptom  func(*runState) bool
	updates  int
	describe func(*runState) string
	// fix is nil if no live setting helps.
	fix func(*runState) settings.Assignment
}

const highestHealthyKL = 0.3

var rules = [...]rule{
	{
		symptom: func(r *runState) bool { return r.SkippedSteps > 0 },
		updates: 1,
		describe: func(r *runState) string {
			return fmt.Sprintf("%d steps were skipped because their gradients were not finite", r.SkippedSteps)
		},
		fix: lowerLearningRate,
	},
	{
		symptom: func(r *runState) bool { return r.KL > highestHealthyKL },
		updates: 2,
		describe: func(r *runState) string {
			return "KL reached " + format.Number(r.KL) + ": updates move the policy too far"
		},
		fix: lowerLearningRate,
	},
	{
		symptom: func(r *runState) bool { return r.ClipFraction > 0.6 && r.KL <= highestHealthyKL },
		updates: 3,
		describe: func(r *runState) string {
			return fmt.Sprintf("%.0f%% of the samples were clipped, so most taught nothing", 100*r.ClipFraction)
		},
		fix: lowerLearningRate,
	},
	{
		symptom: func(r *runState) bool {
			progress := float64(r.step) / float64(r.timeline.Now.LastStep())
			return progress < 0.7 && (r.ActionStd < 0.02 || r.EntropyShare < 0.01)
		},
		updates:  10,
		describe: func(*runState) string { return "entropy has collapsed: the policy has stopped exploring" },
		fix: func(r *runState) settings.Assignment {
			return assign("ent-coef", min(max(0.01, 3*r.timeline.Now.EntCoef), 1))
		},
	},
	{
		// A solved task leaves nothing to explain, so only a run that is getting nowhere counts.
		symptom: func(r *runState) bool {
			return r.bestExplainedVariance < 0.1 && r.updatesSinceBest > 50 && !r.hasLearned()
		},
		updates:  10,
		describe: func(*runState) string { return "explained variance is stuck near zero: the critic predicts nothing" },
		fix: func(r *runState) settings.Assignment {
			return assign("vf-coef", min(max(0.5, 2*r.timeline.Now.VFCoef), 100))
		},
	},
	{
		symptom:  func(r *runState) bool { return r.Saturation.Share >= 0.9 },
		updates:  3,
		describe: describeSaturation,
	},
}

func describeSaturation(r *runState) string {
	s := r.Saturation
	advice := "if that is not meant, check its bounds and the reward"
	if !s.Scaled && !r.timeline.Now.ScaleActions {
		advice = "start a run with --scale-actions"
	}
	return fmt.Sprintf("action %d sits on a bound in %.0f%% of the steps; %s", s.Action, 100*s.Share, advice)
}

func lowerLearningRate(r *runState) settings.Assignment {
	return assign(settings.LearningRate, lowerRate(r))
}

// lowerRate returns a third of the learning rate, or the rate that the run would have had
// unedited if that is lower and a usual one.
func lowerRate(r *runState) float64 {
	const highestUsual = 1e-3
	unedited := settings.Timeline{Now: r.timeline.Start}
	unedited.Now.TotalTimesteps = r.timeline.Now.TotalTimesteps
	return twoDigits(min(r.rate()/3, unedited.Rate(r.step), highestUsual))
}

func assign(name string, value float64) settings.Assignment {
	return settings.Assignment{Name: name, Value: literal.FormatFloat(twoDigits(value))}
}

// twoDigits rounds a number to two significant digits.
func twoDigits(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 1, 64), 64) // It reads what it has written.
	return rounded
}
