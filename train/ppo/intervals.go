package ppo

import (
	"math/bits"
	"time"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// These are the intervals that are left to the trainer. All but longestUnsaved go by
// updates, so a run's curves and its best checkpoint do not depend on its speed.
const (
	savesPerRun       = 20
	longestUnsaved    = 5 * time.Minute
	evaluationsPerRun = 10
	histogramsPerRun  = 100

	// A run of up to shortRun updates logs them all. A longer one begins so, and
	// doubles its interval after each pointsPerDoubling, until that gives pointsPerLongRun.
	shortRun          = 10_000
	pointsPerDoubling = 250
	pointsPerLongRun  = 5_000
	// A long run is evaluated at this step, and each time that the step has doubled,
	// until its regular evaluations begin.
	firstEarlyEvaluation = 1_000_000
)

func (t *Trainer) saveAndEvaluateIfDue() {
	// The end of the run has its own checkpoint and evaluation, and a run that
	// is diverging must not push out its good checkpoints.
	if t.Complete() || t.barren > 0 {
		return
	}
	// The evaluation comes first, so that whoever resumes from the checkpoint knows of it.
	if t.evaluationDue() {
		t.evaluate(nil)
	}
	if t.saveDue() {
		_, _ = t.save(checkpoint.Scheduled) // It has warned, and training goes on.
	}
}

func (t *Trainer) saveDue() bool {
	every := t.timeline.Now.SaveInterval
	waited := t.clock.trained - t.savedAt
	overdue := every == settings.Interval{} && waited >= longestUnsaved
	return overdue || t.due(every, savesPerRun, waited)
}

func (t *Trainer) evaluationDue() bool {
	c := &t.timeline.Now
	doubled := hasDoubled((t.step()-c.BatchSize())/firstEarlyEvaluation, t.step()/firstEarlyEvaluation)
	early := c.EvalInterval == settings.Interval{} && doubled && 2*t.step() <= c.TotalTimesteps/evaluationsPerRun
	return early || t.due(c.EvalInterval, evaluationsPerRun, t.clock.trained-t.evaluatedAt)
}

// due reports whether an interval ends with this update. Left to the trainer,
// it ends perRun times in a run.
func (t *Trainer) due(every settings.Interval, perRun int64, waited time.Duration) bool {
	switch {
	case every.Off:
		return false
	case every.Time > 0:
		return waited >= every.Time
	case every.Updates > 0:
		return t.updates%every.Updates == 0
	}
	total := t.timeline.Now.Updates()
	return t.updates*perRun/total > (t.updates-1)*perRun/total
}

// logInterval returns the updates between logged points, at an update of a run.
func logInterval(c *settings.Config, update int64) int64 {
	if c.LogInterval > 0 {
		return int64(c.LogInterval)
	}
	if c.Updates() <= shortRun {
		return 1
	}
	doublings := bits.Len64(uint64(update / (2 * pointsPerDoubling)))
	return min(int64(1)<<doublings, (c.Updates()+pointsPerLongRun-1)/pointsPerLongRun)
}

// histogramsDue reports whether the present update's report has histograms.
func (t *Trainer) histogramsDue() bool {
	total := t.timeline.Now.Updates()
	part, lastPart := t.updates*histogramsPerRun/total, t.histogramsAt*histogramsPerRun/total
	early := part == 0 && total > shortRun && hasDoubled(t.histogramsAt, t.updates)
	return !t.reported || early || part > lastPart
}

// hasDoubled reports whether a count has reached a new power of two.
func hasDoubled(before, now int64) bool { return bits.Len64(uint64(now)) > bits.Len64(uint64(before)) }
