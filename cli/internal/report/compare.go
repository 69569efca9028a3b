package report

import (
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/cli/internal/estimate"
)

// mostPaired is how many variants are compared in every pair. Among more, the best is compared with each.
const mostPaired = 6

// comparison is the probability that a run of x is better than a run of y.
type comparison struct {
	// task is "" for the mean over all the tasks that have both, which are then counted.
	task  string
	tasks int
	x, y  string
	estimate.Estimate
}

// compare compares the variants on each task, and then over all.
func (a *analysis) compare(notes *notes) {
	byAppearance := func(x, y *result) int {
		return slices.Index(a.variants, x.variant) - slices.Index(a.variants, y.variant)
	}
	for _, t := range a.tasks {
		results := slices.SortedFunc(slices.Values(t.scoredResults()), byAppearance)
		firsts := len(results)
		if len(results) > mostPaired {
			results = filter(a.ranked(t), (*result).isScored)
			firsts = 1
			notes.add(fmt.Sprintf("With over %d variants, only the best is compared with the others", mostPaired), t.name)
		}
		for i, x := range results[:firsts] {
			for _, y := range results[i+1:] {
				c := a.comparePair(x.variant, y.variant, []*taskResults{t})
				c.task = t.name
				a.comparisons = append(a.comparisons, c)
			}
		}
	}

	pairOf := func(c comparison) string { return min(c.x, c.y) + "\x00" + max(c.x, c.y) }
	for _, same := range groupBy(a.comparisons, pairOf) {
		x, y := same[0].x, same[0].y
		shared := filter(a.tasks, func(t *taskResults) bool { return t.scoresOf(x) != nil && t.scoresOf(y) != nil })
		if len(shared) > 1 {
			a.comparisons = append(a.comparisons, a.comparePair(x, y, shared))
		}
	}
}

func (a *analysis) comparePair(x, y string, tasks []*taskResults) comparison {
	var ofX, ofY [][]float64
	for _, t := range tasks {
		ofX = append(ofX, t.scoresOf(x))
		ofY = append(ofY, t.scoresOf(y))
	}
	if a.metric.lessIsBetter {
		ofX, ofY = ofY, ofX
	}
	return comparison{tasks: len(tasks), x: x, y: y, Estimate: bootstrap.Improvement(ofX, ofY)}
}

// overall is the variants' results over several tasks, in normalised scores.
type overall struct {
	tasks   int
	results []overallResult
}

type overallResult struct {
	variant   string
	runs      int
	mean, iqm estimate.Estimate
}

// aggregate sums up the tasks on which variants meet, for the variants that have them all.
func (a *analysis) aggregate(notes *notes) {
	tasks := filter(a.tasks, func(t *taskResults) bool { return len(t.scoredResults()) > 1 })
	hasAll := func(variant string) bool {
		return !slices.ContainsFunc(tasks, func(t *taskResults) bool { return t.scoresOf(variant) == nil })
	}
	variants := filter(a.variants, hasAll)
	if len(tasks) < 2 || len(variants) < 2 {
		return
	}
	a.overall.tasks = len(tasks)
	for _, variant := range a.variants {
		if !hasAll(variant) {
			notes.add("Not in the table over all tasks, for lack of a score on some", variant)
			continue
		}
		r := overallResult{variant: variant}
		var normalised [][]float64
		for _, t := range tasks {
			normalised = append(normalised, a.normalise(t, t.scoresOf(variant)))
			r.runs += len(t.scoresOf(variant))
		}
		r.mean = bootstrap.Mean(normalised...)
		r.iqm = bootstrap.IQM(normalised...)
		a.overall.results = append(a.overall.results, r)
	}
}

// normalise maps a task's worst run to 0 and its best to 1. If all are equal, each is the best.
func (a *analysis) normalise(t *taskResults, scores []float64) []float64 {
	var all []float64
	for _, r := range t.results {
		all = append(all, r.scores...)
	}
	worst, best := a.extremes(all)
	normalised := make([]float64, len(scores))
	for i, score := range scores {
		normalised[i] = 1
		if best != worst {
			normalised[i] = (score - worst) / (best - worst)
		}
	}
	return normalised
}

func (a *analysis) extremes(scores []float64) (worst, best float64) {
	if a.metric.lessIsBetter {
		return slices.Max(scores), slices.Min(scores)
	}
	return slices.Min(scores), slices.Max(scores)
}
