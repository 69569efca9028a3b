package tune

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/cli/internal/estimate"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
)

// verdict is what the fresh seeds say of the best settings.
type verdict string

const (
	// noResult is a tuning in which no run has a score, and unconfirmed one with no fresh seed yet.
	noResult    verdict = "none"
	unconfirmed verdict = "unconfirmed"
	// baselineWins is a tuning in which no finalist's mean is better than the baseline's.
	baselineWins verdict = "baseline"
	// ahead has a better mean than the baseline, which may be luck. better is beyond that.
	ahead  verdict = "ahead"
	better verdict = "better"
)

// standing is some values with their scores.
type standing struct {
	name   string
	values []string
	scores []float64
	// lacking counts the seeds that failed, or ended without the measure.
	lacking int
	// mean and meanReturn are NaN without a score.
	mean, meanReturn float64
}

// result is what a tuning has found so far.
type result struct {
	verdict verdict
	// standings are the best first. Without a fresh seed, the only one is the best trial's.
	standings []standing
	// seeds is how many every finalist has ended.
	seeds int
	// lead is how much better than the baseline's the winner's mean is, and margin is half of its interval.
	lead, margin float64
}

func (p *Progress) standingOf(name string, values []string, runs []Outcome) standing {
	s := standing{name: name, values: values}
	var returns []float64
	for i := range runs {
		if score := p.score(&runs[i]); math.IsNaN(score) {
			s.lacking++
		} else {
			s.scores = append(s.scores, score)
			returns = append(returns, runs[i].Evaluation.Get(protocol.TagEvalReturn))
		}
	}
	s.mean, s.meanReturn = stat.Mean(s.scores, nil), stat.Mean(returns, nil)
	return s
}

// standings ranks the finalists on the seeds that all of them have ended. One that lacks
// a score comes after those that lack fewer, and the baseline wins a tie.
func (p *Progress) standings() (standings []standing) {
	isOpen := func(seed int) bool {
		return slices.ContainsFunc(p.Finalists, func(f Finalist) bool {
			return f.Runs[seed].State != sweep.Finished && f.Runs[seed].State != sweep.Failed
		})
	}
	for _, f := range p.Finalists {
		var runs []Outcome
		for seed, run := range f.Runs {
			if !isOpen(seed) {
				runs = append(runs, run)
			}
		}
		standings = append(standings, p.standingOf(f.Name, f.Values, runs))
	}
	merit := p.Plan.RankBy.Merit
	slices.SortStableFunc(standings, func(a, b standing) int {
		return cmp.Or(a.lacking-b.lacking, cmp.Compare(merit(b.mean), merit(a.mean)))
	})
	return standings
}

func (p *Progress) result() result {
	r := result{standings: p.standings(), lead: math.NaN(), margin: math.NaN()}
	if len(r.standings) == 0 || len(r.standings[0].scores) == 0 {
		r.verdict = noResult
		r.standings = nil
		if trials := p.ranked(); len(trials) > 0 {
			r.verdict = unconfirmed
			r.standings = []standing{p.standingOf(trials[0].name(), trials[0].Values, []Outcome{trials[0].Outcome})}
		}
		return r
	}

	winner := r.standings[0]
	r.seeds = len(winner.scores) + winner.lacking
	at := slices.IndexFunc(r.standings, func(s standing) bool { return s.name == baselineName })
	if at <= 0 {
		r.verdict = baselineWins
		return r
	}
	baseline := r.standings[at]
	// The best of several is ahead by luck more often than one is, so the level is Bonferroni's.
	level := 1 - 0.05/float64(len(r.standings)-1)
	r.lead = p.Plan.RankBy.Merit(winner.mean - baseline.mean)
	r.margin = estimate.DifferenceMargin(winner.scores, baseline.scores, level)
	r.verdict = ahead
	if r.lead > r.margin {
		r.verdict = better
	}
	return r
}

// String gives the verdict in a sentence.
func (r *result) String() string {
	if r.verdict == noResult {
		return "No trial has a score."
	}
	name := r.standings[0].name
	if name == baselineName || name == consensusName {
		name = "the " + name
	}
	seeds := "on " + format.Plural(r.seeds, "fresh seed")
	lead := format.Number(r.lead)
	if !math.IsNaN(r.margin) {
		lead += " +/- " + format.Number(r.margin)
	}
	switch {
	case r.verdict == unconfirmed:
		return fmt.Sprintf("The best single run was %s, which no fresh seed has confirmed.", name)
	case r.verdict == baselineWins:
		return fmt.Sprintf("Nothing beat the baseline %s, so its settings stand.", seeds)
	case r.verdict == better:
		return fmt.Sprintf("The winner is %s, which beat the baseline by %s %s.", name, lead, seeds)
	case r.lead > 0:
		return fmt.Sprintf("The leader is %s, ahead of the baseline by %s %s. That may be luck.", name, lead, seeds)
	}
	return fmt.Sprintf("The leader is %s, since the baseline failed more often %s.", name, seeds)
}

// BestReturn returns the mean return of the best settings so far, or NaN.
func (p *Progress) BestReturn() float64 {
	r := p.result()
	if r.verdict == noResult {
		return math.NaN()
	}
	return r.standings[0].meanReturn
}
