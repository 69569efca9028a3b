package tune

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
)

const (
	// Runs are shortened until the budget has room for usualRuns whole ones, and for usualRunsInTurn
	// one after another, so that later trials can learn from earlier ones.
	usualRuns, usualRunsInTurn = 24, 8
	// A budget without room for this many is refused.
	fewestRuns, fewestRunsInTurn = 12, 5
	// fewestUpdates is the shortest run that says anything about its settings.
	fewestUpdates = 8

	mostTrials = 2000
	// The finalists include the baseline.
	mostFinalists = 6
	// The fewest seeds are tried even if they may not fit, since only the deadline can tell.
	fewestSeeds, mostSeeds = 2, 10
	// The confirmation gets usualShare of the budget, or up to largestShare if it needs that for fewestConfirming runs.
	usualShare, largestShare, fewestConfirming = 0.3, 0.45, 8
	// slack allows for runs that take longer than earlier ones did.
	slack = 1.15
	// stopPatience is how long a run may take to stop before it is killed.
	stopPatience = 5 * time.Second
)

func scaled(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

// fitTo sets the length of the runs.
func (p *Plan) fitTo(s speed, jobs int, spent time.Duration) error {
	left := p.Budget - spent
	full, batch := p.baseline.TotalTimesteps, p.baseline.BatchSize()
	shortest := min(full, fewestUpdates*batch)
	if p.FixedLength {
		shortest = full
	}
	affordable := s.stepsIn(scaled(left, 1/max(float64(usualRuns)/float64(jobs), usualRunsInTurn)))
	p.Steps = full
	if affordable < full {
		wholeBatches := affordable - affordable%(longestRollout*batch) // Every trial then ends at the same step.
		p.Steps = max(wholeBatches, shortest)
	}
	p.Expected = max(s.timeFor(p.Steps), time.Millisecond)

	needed := scaled(p.Expected, max(float64(fewestRuns)/float64(jobs), fewestRunsInTurn))
	if needed <= left {
		return nil
	}
	otherwise := "a smaller batch with --num-steps or --num-envs"
	if p.FixedLength {
		otherwise = "leave out total-timesteps, so that trials can be shorter"
	}
	return usage.Errorf("a budget of %s is too small: at %s steps/s, a trial of %s steps takes %s, and a search "+
		"needs %d of them; give --budget %s or more, or %s", clock(p.Budget), format.Compact(s.stepsPerSecond),
		format.Count(p.Steps), clock(p.Expected), fewestRuns, clock(roundUp(scaled(needed+spent, 1.25))), otherwise)
}

// roundUp returns a time that is quick to type.
func roundUp(d time.Duration) time.Duration {
	unit := time.Second
	if d > 2*time.Minute {
		unit = time.Minute
	}
	return d.Truncate(unit) + unit
}

// clock writes a time as a flag takes it: 0.3s, 45s, 8m, 1h30m.
func clock(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.2gs", d.Seconds())
	}
	text := d.Round(time.Second).String()
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
}

// stoppingTime is kept at the end of a budget, for runs to save and stop.
func stoppingTime(budget time.Duration) time.Duration { return min(budget/20, 3*time.Second) }

// confirmationTime returns what the search leaves for the confirmation, given how long a leader's run takes.
func confirmationTime(budget, run time.Duration, jobs int) time.Duration {
	timeFor := func(runs int) time.Duration { return scaled(run, slack*math.Ceil(float64(runs)/float64(jobs))) }
	wanted := min(max(scaled(budget, usualShare), timeFor(fewestConfirming)), timeFor(mostFinalists*mostSeeds))
	return min(wanted, scaled(budget, largestShare))
}

// confirmationSize returns how many of some candidates, whose runs take these times, are
// confirmed, and on how many seeds. It takes no more candidates than they can have seeds.
func confirmationSize(runs []time.Duration, jobs int, left time.Duration) (finalists, seeds int) {
	for finalists = min(len(runs), mostFinalists); finalists > 2; finalists-- {
		if seedsThatFit(runs[:finalists], jobs, left) >= finalists {
			break
		}
	}
	return finalists, max(seedsThatFit(runs[:finalists], jobs, left), fewestSeeds)
}

// seedsThatFit returns how many times some runs can all be trained, as a sweep takes them in turn.
func seedsThatFit(runs []time.Duration, jobs int, left time.Duration) int {
	busyUntil := make([]time.Duration, jobs)
	for seeds := range mostSeeds {
		for _, run := range runs {
			firstFree := slices.Index(busyUntil, slices.Min(busyUntil))
			busyUntil[firstFree] += scaled(run, slack)
		}
		if slices.Max(busyUntil) > left {
			return seeds
		}
	}
	return mostSeeds
}
