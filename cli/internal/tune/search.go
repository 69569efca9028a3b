package tune

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/ppotui/ppotui/cli/internal/child"
	"github.com/ppotui/ppotui/cli/internal/devices"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune/strategy"
	"github.com/ppotui/ppotui/train/session"
)

// mostDraws is how many points may turn out to be impossible, such as a minibatch larger than its batch.
const mostDraws = 200

// search trains trials, some at a time, until only the confirmation's time is left.
func (t *Tuning) search(ctx context.Context, jobs int) (err error) {
	before := t.Progress()
	t.devices, err = devices.Open(before.Plan.Device)
	if err != nil {
		return fmt.Errorf("the tuning cannot go on: %w", err)
	}
	if before.Plan.OneAtATime() { // A killed pass's trainer may still hold the environment.
		for _, trial := range before.Trials {
			session.AwaitExit(ctx, t.trialDir(trial.Number), child.OrphanGrace)
		}
	}
	failures := make([]error, jobs)
	var workers sync.WaitGroup
	for i := range jobs {
		workers.Go(func() { failures[i] = t.trainTrials(ctx, jobs, len(before.Trials)) })
	}
	workers.Wait()
	return cmp.Or(failures...)
}

// trainTrials trains one trial after another. earlier is how many there were before this pass.
func (t *Tuning) trainTrials(ctx context.Context, jobs, earlier int) error {
	for ctx.Err() == nil {
		var trial Trial
		var limit time.Duration
		var err error
		t.change(func(p *Progress) {
			err = p.checkFirstTrials(earlier)
			if err == nil {
				limit = p.trialLimit(jobs, timeLeft(ctx))
			}
			if limit > 0 {
				trial, err = p.startTrial()
			}
		})
		if err != nil || limit <= 0 {
			return err
		}
		// A trial has to be on record before it has a directory, or a later pass might give that to another.
		if err := t.store(); err != nil {
			t.change(func(p *Progress) { p.Trials[trial.Number-1].State = sweep.Stopped })
			return err
		}
		t.trainTrial(ctx, trial, limit)
	}
	return nil
}

// checkFirstTrials ends a search that can give no result, rather than let it spend its budget.
func (p *Progress) checkFirstTrials(earlier int) error {
	const mostFailed, mostUnscored = 8, 3
	if len(p.ranked()) > 0 {
		return nil
	}
	var failures, stats []string
	unscored := 0
	for _, trial := range p.Trials[earlier:] {
		switch trial.State {
		case sweep.Failed:
			failures = append(failures, trial.Error)
		case sweep.Finished:
			unscored++
			stats = sweep.AppendStats(stats, trial.Evaluation)
		default:
		}
	}
	switch {
	case len(failures) >= mostFailed:
		return fmt.Errorf("%d trials have failed, and none has finished; the first with: %s", len(failures), failures[0])
	case unscored >= mostUnscored:
		return p.Plan.RankBy.NotAmong(stats)
	}
	return nil
}

// trialLimit returns how long a trial that starts now may take, or 0 if the search is over. Settings
// that are far slower than the baseline's could not be confirmed, unless the budget is ample.
func (p *Progress) trialLimit(jobs int, left time.Duration) time.Duration {
	// A trial may take this many times as long as the baseline, and this share of the confirmation's time.
	const slowest, overrun = 2.5, 0.2
	if len(p.Trials) == 0 {
		return min(left, p.Plan.Budget/3) // The baseline gets longer, in case the machine has slowed since it was measured.
	}
	reserved := confirmationTime(p.Plan.Budget, p.leadersTime(), jobs)
	if left-reserved < p.leadersTime()/2 || len(p.Trials) >= mostTrials {
		return 0
	}
	longest := max(scaled(p.baselineTime(), slowest), p.Plan.Budget/usualRunsInTurn)
	return min(longest, left-scaled(reserved, 1-overrun))
}

// baselineTime returns how long a run of the baseline takes.
func (p *Progress) baselineTime() time.Duration {
	if p.Trials[0].State == sweep.Finished {
		return p.Trials[0].Time
	}
	return p.Plan.Expected
}

// leadersTime returns the mean time of the best few trials.
func (p *Progress) leadersTime() time.Duration {
	const few = 3
	ranked := p.ranked()
	leaders := ranked[:min(len(ranked), few)]
	if len(leaders) == 0 {
		return p.Plan.Expected
	}
	var sum time.Duration
	for _, trial := range leaders {
		sum += trial.Time
	}
	return sum / time.Duration(len(leaders))
}

// startTrial returns a trial that an earlier pass has stopped, or else a new one.
func (p *Progress) startTrial() (Trial, error) {
	if i := slices.IndexFunc(p.Trials, func(t Trial) bool { return t.State == sweep.Stopped }); i >= 0 {
		p.Trials[i].State = sweep.Running
		return p.Trials[i], nil
	}
	number := len(p.Trials) + 1
	trial := Trial{Number: number, Point: p.Plan.origin, Values: p.Plan.baselineValues()}
	trial.Outcome = Outcome{Seed: p.Plan.trialSeed(number), State: sweep.Running}
	if !trial.isBaseline() {
		var err error
		trial.Point, trial.Values, err = p.propose(number)
		if err != nil {
			return Trial{}, err
		}
	}
	p.Trials = append(p.Trials, trial)
	return trial, nil
}

// propose returns a point whose values can go together.
func (p *Progress) propose(number int) (point strategy.Point, values []string, err error) {
	const mostProposals = 20 // The good trials may lie next to points that are impossible.
	rng := rand.New(rand.NewPCG(uint64(p.Plan.Seed), uint64(number)))
	seen := p.observations()
	for draw := range mostDraws {
		if p.Plan.Sampler == TPE && draw < mostProposals {
			point = p.Plan.space.Propose(rng, seen)
		} else {
			point = p.Plan.space.Uniform(rng)
		}
		values, err = p.Plan.valuesAt(point)
		if err == nil {
			return point, values, nil
		}
	}
	return nil, nil, fmt.Errorf("hardly any values of the space go together: %w", err)
}
