package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/cli/internal/estimate"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
)

var bootstrap = estimate.Bootstrap{Resamples: 10_000}

// analysis is what one metric shows.
type analysis struct {
	metric Metric
	score  Score
	tasks  []*taskResults
	// variants are in the order in which they first appear.
	variants    []string
	comparisons []comparison
	overall     overall
}

type taskResults struct {
	name       string
	results    []*result
	references []Reference
}

// result is that of one variant on one task.
type result struct {
	variant string
	runs    []scored
	curve   []curvePoint
	// scores are those of the runs that have one, and steps their steps.
	scores []float64
	steps  []int64
	// These are NaN with no score.
	mean, iqm estimate.Estimate
}

func analyse(tasks []task, m Metric, asked Score, notes *notes) (*analysis, error) {
	var variants [][]*run
	for _, t := range tasks {
		for _, runs := range t.variants {
			if measured := withMetric(runs, m, notes); len(measured) > 0 {
				variants = append(variants, measured)
			}
		}
	}
	score, err := chooseScore(variants, m, asked, notes)
	if err != nil {
		return nil, err
	}

	a := &analysis{metric: m, score: score}
	for _, ofTask := range groupBy(variants, func(runs []*run) string { return runs[0].task }) {
		t := &taskResults{name: ofTask[0][0].task}
		for _, runs := range ofTask {
			t.results = append(t.results, a.newResult(runs, notes))
			if !slices.Contains(a.variants, runs[0].variant) {
				a.variants = append(a.variants, runs[0].variant)
			}
		}
		t.noteUnequalSteps(notes)
		a.tasks = append(a.tasks, t)
	}
	a.compare(notes)
	a.aggregate(notes)
	return a, nil
}

// withMetric returns the runs that have a metric.
func withMetric(runs []*run, m Metric, notes *notes) (kept []*run) {
	for _, r := range runs {
		if r.has(m) {
			kept = append(kept, r)
		} else {
			notes.add(lacking(m), r.dir)
		}
	}
	return kept
}

func (a *analysis) newResult(runs []*run, notes *notes) *result {
	r := &result{variant: runs[0].variant, curve: a.curveOf(runs, notes)}
	if a.score == Evaluation {
		r.runs = evaluationScores(runs, a.metric)
	} else {
		r.runs = trainingScores(runs, a.metric)
	}
	for _, s := range r.runs {
		if s.remark != "" {
			notes.add(fmt.Sprintf("No score of %s, since %s", a.metric, s.remark), s.dir)
			continue
		}
		if s.isUnfinished() {
			notes.add("Scored before it has finished", s.dir)
		}
		r.scores = append(r.scores, s.Value)
		r.steps = append(r.steps, s.Step)
	}

	none := estimate.Estimate{Value: math.NaN(), Low: math.NaN(), High: math.NaN()}
	r.mean, r.iqm = none, none
	if r.isScored() {
		r.mean = bootstrap.Mean(r.scores)
		r.iqm = bootstrap.IQM(r.scores)
	}
	return r
}

func (a *analysis) curveOf(runs []*run, notes *notes) []curvePoint {
	var curves [][]tfevents.Point
	for _, r := range runs {
		points := usable(r.curve(a.metric))
		if len(points) < len(r.curve(a.metric)) {
			notes.add("Some values of "+a.metric.String()+" are not finite, and are passed over", r.dir)
		}
		if len(points) > 0 {
			curves = append(curves, points)
		}
	}
	return meanCurve(curves)
}

func (r *result) isScored() bool { return len(r.scores) > 0 }

// scoredResults returns those that have a score.
func (t *taskResults) scoredResults() []*result { return filter(t.results, (*result).isScored) }

// scoresOf returns a variant's scores, if it has any.
func (t *taskResults) scoresOf(variant string) []float64 {
	for _, r := range t.results {
		if r.variant == variant {
			return r.scores
		}
	}
	return nil
}

func (t *taskResults) noteUnequalSteps(notes *notes) {
	var steps []int64
	for _, r := range t.results {
		steps = append(steps, r.steps...)
	}
	if len(steps) > 0 && slices.Min(steps) < startOfLastTenth(slices.Max(steps)) {
		notes.add("Scores are from unequal numbers of steps", t.name)
	}
}

// ranked returns a task's results with the best mean first, and those with no score last.
func (a *analysis) ranked(t *taskResults) []*result {
	return slices.SortedStableFunc(slices.Values(t.results), func(x, y *result) int {
		return cmp.Compare(a.oriented(y.mean.Value), a.oriented(x.mean.Value))
	})
}

// oriented returns a score of which more is better.
func (a *analysis) oriented(score float64) float64 {
	if a.metric.lessIsBetter {
		return -score
	}
	return score
}

func (a *analysis) addReferences(references []Reference) error {
	var names []string
	for _, t := range a.tasks {
		names = append(names, t.name)
		t.references = filter(references, func(r Reference) bool { return r.task == "" || r.task == t.name })
	}
	for _, r := range references {
		if r.task != "" && !slices.Contains(names, r.task) {
			hint := usage.Hint(r.task, names, "choose among "+some(names, mostPanels, ", "))
			return usage.Errorf("--reference: there is no task %s; %s", literal.Quote(r.task), hint)
		}
	}
	return nil
}
