package sweep

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/cli/internal/estimate"
	"github.com/ppotui/ppotui/internal/protocol"
)

// summary describes some scores. What they are too few for is NaN.
type summary struct {
	n              int
	mean, iqm, std float64
	// low and high bound Student's 95% confidence interval of the mean.
	low, high float64
}

func summarize(scores []float64) summary {
	n := len(scores)
	nan := math.NaN()
	s := summary{n: n, mean: nan, iqm: nan, std: nan, low: nan, high: nan}
	if n > 0 {
		sorted := slices.Sorted(slices.Values(scores))
		s.mean = stat.Mean(sorted, nil)
		s.iqm = estimate.IQM(sorted)
	}
	if n > 1 {
		s.std = stat.StdDev(scores, nil)
		margin := estimate.MeanMargin(scores)
		s.low, s.high = s.mean-margin, s.mean+margin
	}
	return s
}

// row is a combination's result.
type row struct {
	*Combination
	// summary describes the seeds' scores by the plan's measure.
	summary
	// rank counts from 1 within the group. It is 0 with no score, or with no other to be ranked against.
	rank int
	// runs are those that have finished.
	runs []*Run
	// These are the seeds without a score. Those that are unscored finished without the measure.
	failed, missing, unscored []int64
	// edited are the seeds whose settings are not as planned.
	edited []int64
}

func (r *row) complete() bool { return len(r.failed)+len(r.missing)+len(r.unscored) == 0 }

// meanOf returns an evaluation tag's mean over the runs that have it, or NaN.
func (r *row) meanOf(tag string) float64 {
	var sum, n float64
	for _, run := range r.runs {
		if value := run.evaluation.Get(tag); isFinite(value) {
			sum += value
			n++
		}
	}
	return sum / n
}

// group is the combinations whose scores compare, the best first.
type group struct {
	env string
	// name is the environment, with the variant if that sets the group apart.
	name string
	rows []row
}

// isLone reports whether the group is a variant with one combination, which has no rank.
func (g *group) isLone() bool { return g.name != g.env && len(g.rows) == 1 }

// groups returns the ranked groups, with each environment's together.
func (p *Progress) groups() (groups []group) {
	groupAt, envAt := map[string]int{}, map[string]int{}
	for i := range p.Plan.Combinations {
		r := p.row(i)
		env, name := r.config.Env, r.task()
		if !p.Plan.RankBy.IsZero() {
			name = env
		}
		if _, seen := envAt[env]; !seen {
			envAt[env] = len(envAt)
		}
		if _, seen := groupAt[name]; !seen {
			groupAt[name] = len(groups)
			groups = append(groups, group{env: env, name: name})
		}
		g := &groups[groupAt[name]]
		g.rows = append(g.rows, r)
	}
	slices.SortStableFunc(groups, func(a, b group) int { return envAt[a.env] - envAt[b.env] })
	for i := range groups {
		groups[i].rank(p.Plan.RankBy)
	}
	return groups
}

// rank sorts and numbers the rows. Those that lack a seed come after those that
// have all, since the seed that diverged would seldom have been the best.
func (g *group) rank(by Measure) {
	if g.isLone() {
		return
	}
	lacking := func(r *row) int {
		if r.complete() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(g.rows, func(a, b row) int {
		return cmp.Or(lacking(&a)-lacking(&b), by.compare(a.mean, b.mean))
	})
	for i := range g.rows {
		if g.rows[i].n > 0 {
			g.rows[i].rank = i + 1
		}
	}
}

// BestReturn returns the mean return of the leading combination, or NaN unless there is just one ranking.
func (p *Progress) BestReturn() float64 {
	groups := p.groups()
	if len(groups) > 1 {
		return math.NaN()
	}
	return groups[0].rows[0].meanOf(protocol.TagEvalReturn)
}

// stats names the environments' statistics that any final evaluation has, as env/NAME.
func (p *Progress) stats() (names []string) {
	for i := range p.Runs {
		names = AppendStats(names, p.Runs[i].evaluation)
	}
	return names
}

// AppendStats adds the names of an evaluation's statistics to a sorted list.
func AppendStats(names []string, evaluation protocol.Metrics) []string {
	for _, metric := range evaluation {
		name := measureName(metric.Tag)
		at, known := slices.BinarySearch(names, name)
		if !known && strings.HasPrefix(name, StatPrefix) {
			names = slices.Insert(names, at, name)
		}
	}
	return names
}

// runsOf returns the runs of the combination with an index.
func (p *Progress) runsOf(combination int) (runs []*Run) {
	for i := combination; i < len(p.Runs); i += len(p.Plan.Combinations) {
		runs = append(runs, &p.Runs[i])
	}
	return runs
}

// score returns a run's figure by the plan's measure, or NaN.
func (p *Progress) score(r *Run) float64 { return r.evaluation.Get(p.Plan.RankBy.Tag()) }

func (p *Progress) row(combination int) row {
	r := row{Combination: &p.Plan.Combinations[combination]}
	var scores []float64
	for _, run := range p.runsOf(combination) {
		if run.edited != nil {
			r.edited = append(r.edited, run.Seed)
		}
		switch run.State {
		case Finished:
			r.runs = append(r.runs, run)
			if score := p.score(run); isFinite(score) {
				scores = append(scores, score)
			} else {
				r.unscored = append(r.unscored, run.Seed)
			}
		case Failed:
			r.failed = append(r.failed, run.Seed)
		default:
			r.missing = append(r.missing, run.Seed)
		}
	}
	r.summary = summarize(scores)
	return r
}
