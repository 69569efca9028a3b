package ppo

import (
	"math/bits"
	"time"

	"github.com/ppotui/ppotui/internal/settings"
)

// These are the intervals that are left to the trainer. All but longestUnsaved go by
// updates, so a run's curves and its best checkpoint do not depend on its speed.
const (
	savesPerRun      = 20
	longestUnsaved   = 5 * time.Minute
	usualEvaluations = 10
	histogramsPerRun = 100

	// A run of up to shortRun updates logs them all. A longer one begins so, and
	// doubles its interval after each pointsPerDoubling, until that gives pointsPerLongRun.
	shortRun          = 10_000
	pointsPerDoubling = 250
	pointsPerLongRun  = 5_000
	// A long run is evaluated at this step, and each time that the step has doubled,
	// until its regular evaluations begin.
	firstEarlyEvaluation = 1_000_000
)

// intervalEnds reports whether an interval ends with an update. waited is the training time
// since it last did. An interval that is left to the trainer ends perRun times in a run.
func intervalEnds(c *settings.Config, every settings.Interval, perRun, update int64, waited time.Duration) bool {
	switch {
	case every.Off:
		return false
	case every.Time > 0:
		return waited >= every.Time
	case every.Updates > 0:
		return update%every.Updates == 0
	}
	total := c.Updates()
	return update*perRun/total > (update-1)*perRun/total
}

// evaluationDue reports whether an update is followed by an evaluation, of perRun by default.
func evaluationDue(c *settings.Config, perRun, update int64, waited time.Duration) bool {
	step := update * c.BatchSize()
	doubled := hasDoubled((step-c.BatchSize())/firstEarlyEvaluation, step/firstEarlyEvaluation)
	early := c.EvalInterval == settings.Interval{} && doubled && 2*step <= c.TotalTimesteps/perRun
	return early || intervalEnds(c, c.EvalInterval, perRun, update, waited)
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
	longest := (c.Updates() + pointsPerLongRun - 1) / pointsPerLongRun
	return min(int64(1)<<doublings, longest)
}

// histogramsDue reports whether an update's report has histograms, given the last that had.
func histogramsDue(c *settings.Config, update, last int64) bool {
	total := c.Updates()
	part, lastPart := update*histogramsPerRun/total, last*histogramsPerRun/total
	early := part == 0 && total > shortRun && hasDoubled(last, update)
	return early || part > lastPart
}

// hasDoubled reports whether a count has reached a new power of two.
func hasDoubled(before, now int64) bool { return bits.Len64(uint64(now)) > bits.Len64(uint64(before)) }
