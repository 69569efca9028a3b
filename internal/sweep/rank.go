package sweep

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// summary describes some scores. What they are too few for is NaN.
type summary struct {
	n              int
	mean, iqm, std float64
	// low and high bound Student's 95% confidence interval of the mean.
	low, high float64
}

func summarize(scores []float64) summary {
	nan, n := math.NaN(), len(scores)
	s := summary{n, nan, nan, nan, nan, nan}
	if n > 0 {
		// The interquartile mean cuts whole scores, as in Agarwal et al. (2021).
		sorted := slices.Sorted(slices.Values(scores))
		s.mean, s.iqm = stat.Mean(sorted, nil), stat.Mean(sorted[n/4:n-n/4], nil)
	}
	if n > 1 {
		s.std = stat.StdDev(scores, nil)
		margin := distuv.StudentsT{Sigma: 1, Nu: float64(n - 1)}.Quantile(0.975) * stat.StdErr(s.std, float64(n))
		s.low, s.high = s.mean-margin, s.mean+margin
	}
	return s
}

// row is a combination's result.
type row struct {
	*Combination
	summary
	// rank counts from 1 within the environment, and is 0 with no score.
	rank int
	// These are the seeds without a score.
	failed, missing []int64
	// edited are the seeds whose settings are not as planned.
	edited []int64
}

func (r *row) complete() bool { return len(r.failed)+len(r.missing) == 0 }

// rankings returns each environment's combinations, the best first. Those that
// lack a seed come after those that have all, since the seed that diverged
// would seldom have been the best.
func (p *Progress) rankings() (rankings [][]row) {
	var names []string
	for i := range p.Plan.Combinations {
		r := p.row(i)
		at := slices.Index(names, r.config.Env)
		if at < 0 {
			at, names, rankings = len(names), append(names, r.config.Env), append(rankings, nil)
		}
		rankings[at] = append(rankings[at], r)
	}
	lacking := func(r *row) int { return min(len(p.Plan.Seeds)-r.n, 1) }
	for _, rows := range rankings {
		// Compare puts NaN below every number.
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(lacking(&a)-lacking(&b), cmp.Compare(b.mean, a.mean)) })
		for i := range rows {
			if rows[i].n > 0 {
				rows[i].rank = i + 1
			}
		}
	}
	return rankings
}

// runsOf returns the runs of the combination with an index.
func (p *Progress) runsOf(combination int) (runs []*Run) {
	for i := combination; i < len(p.Runs); i += len(p.Plan.Combinations) {
		runs = append(runs, &p.Runs[i])
	}
	return runs
}

func (p *Progress) row(combination int) row {
	r := row{Combination: &p.Plan.Combinations[combination]}
	var scores []float64
	for _, run := range p.runsOf(combination) {
		if run.edited != nil {
			r.edited = append(r.edited, run.Seed)
		}
		switch run.State {
		case Finished:
			scores = append(scores, run.Score)
		case Failed:
			r.failed = append(r.failed, run.Seed)
		default:
			r.missing = append(r.missing, run.Seed)
		}
	}
	r.summary = summarize(scores)
	return r
}
