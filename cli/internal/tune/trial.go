package tune

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/ppotui/ppotui/cli/internal/child"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune/strategy"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/run"
)

// These are the causes when a trial is ended early.
var (
	errHopeless = errors.New("its curve is behind")
	errTooSlow  = errors.New("it ran out of time")
)

func (t *Tuning) trialDir(number int) string { return filepath.Join(t.Dir(), trialPath(number)) }

// trainTrial takes a trial as far as it will go, or is worth going, within a limit of time.
func (t *Tuning) trainTrial(ctx context.Context, trial Trial, limit time.Duration) {
	trialCtx, cancel := context.WithTimeoutCause(ctx, limit, errTooSlow)
	defer cancel()
	trialCtx, giveUp := context.WithCancelCause(trialCtx)
	defer giveUp(nil)

	plan := &t.now.Plan // It does not change during a pass.
	began := time.Now().Add(-trial.Time)
	meter := stageMeter{steps: plan.Steps}
	onUpdate := func(update child.Update) {
		t.change(func(p *Progress) {
			own := &p.Trials[trial.Number-1]
			own.Step = update.Step
			own.Time = time.Since(began)
			means := meter.add(update.Step, update.Metrics.Get(plan.Curve()), len(own.Curve))
			for _, mean := range means {
				own.Curve = append(own.Curve, format.Figure(mean))
			}
			secondsNeeded := float64(plan.Steps-update.Step) / update.Metrics.Get(protocol.TagSPS)
			switch {
			case means == nil || own.isBaseline():
			case secondsNeeded > slack*timeLeft(trialCtx).Seconds():
				giveUp(errTooSlow)
			case p.isHopeless(own):
				giveUp(errHopeless)
			}
		})
	}

	var evaluation protocol.Metrics
	config, err := plan.runConfig(trial.Values)
	if err == nil {
		config.Seed = trial.Seed
		work := child.Assignment{Config: config, Dir: t.trialDir(trial.Number), Patience: stopPatience}
		_, err = work.Train(trialCtx, t.devices, onUpdate)
		evaluation = run.EvaluationAt(work.Dir, config.LastStep())
	}
	t.change(func(p *Progress) {
		own := &p.Trials[trial.Number-1]
		own.Time = time.Since(began)
		own.end(evaluation, context.Cause(trialCtx), err)
	})
}

// isHopeless reports whether a running trial is to be pruned.
func (p *Progress) isHopeless(trial *Trial) bool {
	others := slices.Delete(p.observations(), trial.Number-1, trial.Number)
	return p.Plan.Prune && strategy.IsHopeless(p.observation(trial).Curve, others)
}

// end notes what has become of a trial. evaluation is its final one, cause is why it was
// told to stop, and err is why it failed. Each may be nil.
func (t *Trial) end(evaluation protocol.Metrics, cause, err error) {
	finalReturn := evaluation.Get(protocol.TagEvalReturn)
	switch {
	case !math.IsNaN(finalReturn) && !math.IsInf(finalReturn, 0):
		t.State = sweep.Finished
		t.Evaluation = evaluation
	case evaluation != nil:
		t.State = sweep.Failed
		t.Error = "the final evaluation's return is not finite"
	case errors.Is(cause, errHopeless):
		t.State = Pruned
	case errors.Is(cause, errTooSlow) || errors.Is(cause, context.DeadlineExceeded):
		t.State = TimedOut
	case cause != nil:
		t.State = sweep.Stopped
	case err != nil:
		t.State = sweep.Failed
		t.Error = err.Error()
	default: // Somebody has stopped this run alone, and would not want it started again.
		t.State = Pruned
	}
}

// stageMeter averages a training curve over each of a trial's stages.
type stageMeter struct {
	steps      int64
	sum, count float64
}

// add takes a point of the curve, whose value may be NaN. It returns the means of the stages that
// end with it, given how many have ended before. A trial that is resumed may repeat steps of those.
func (m *stageMeter) add(step int64, value float64, ended int) (means []float64) {
	endOf := func(stages int) int64 { return m.steps * int64(stages) / strategy.Stages }
	if step > endOf(ended) && !math.IsNaN(value) && !math.IsInf(value, 0) {
		m.sum += value
		m.count++
	}
	for stage := ended + 1; stage <= strategy.Stages && step >= endOf(stage); stage++ {
		means = append(means, m.sum/m.count)
	}
	if means != nil {
		m.sum, m.count = 0, 0
	}
	return means
}
