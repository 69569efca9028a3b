package report

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
)

// scored is a run with its score. That is NaN if it has none, and the remark then says why.
type scored struct {
	*run
	tfevents.Point
	remark string
}

func unscored(r *run, remark string) scored {
	return scored{run: r, Point: tfevents.Point{Step: r.lastStep, Value: math.NaN()}, remark: remark}
}

// chooseScore returns the one kind of score for all the runs of some variants. Unless one is asked
// for, it is the evaluation if each variant has one, and only unfinished runs lack it.
func chooseScore(variants [][]*run, m Metric, asked Score, notes *notes) (Score, error) {
	var without []*run
	anyEvaluated := false
	for _, runs := range variants {
		lacking := filter(runs, func(r *run) bool {
			_, isEvaluated := r.finalEvaluation(m)
			return !isEvaluated
		})
		if len(lacking) < len(runs) {
			anyEvaluated = true
			lacking = slices.DeleteFunc(lacking, (*run).isUnfinished)
		}
		without = append(without, lacking...)
	}
	switch {
	case asked == Evaluation && !anyEvaluated:
		return "", usage.Errorf("no run has a final evaluation of %s; use --score training, "+
			"or name the tag of your evaluations with --metric", m)
	case asked != "":
		return asked, nil
	case len(without) == 0:
		return Evaluation, nil
	case anyEvaluated:
		for _, r := range without {
			notes.add("All scores of "+m.String()+" are from training, since these have no final evaluation", r.dir)
		}
	}
	return Training, nil
}

const notFinite = "it is not finite"

func evaluationScores(runs []*run, m Metric) (scores []scored) {
	for _, r := range runs {
		evaluation, isEvaluated := r.finalEvaluation(m)
		switch {
		case r.isUnfinished():
			scores = append(scores, unscored(r, "it has not finished"))
		case !isEvaluated:
			scores = append(scores, unscored(r, "it has no final evaluation"))
		case !isUsable(evaluation.Value):
			scores = append(scores, unscored(r, notFinite))
		default:
			scores = append(scores, scored{run: r, Point: evaluation})
		}
	}
	return scores
}

// trainingScores scores a variant's runs over the same steps: the last tenth of those that they all
// reach. A run under half the median length gets no score, and so does not cut the others short.
func trainingScores(runs []*run, m Metric) (scores []scored) {
	lengths := make([]int64, len(runs))
	for i, r := range runs {
		if points := r.curve(m); len(points) > 0 {
			lengths[i] = points[len(points)-1].Step
		}
	}
	median := slices.Sorted(slices.Values(lengths))[len(lengths)/2]
	isLongEnough := func(length int64) bool { return length >= median/2 }
	end := slices.Min(filter(lengths, isLongEnough))

	for i, r := range runs {
		value := meanOfLastTenth(r.curve(m), end)
		switch {
		case len(r.curve(m)) == 0:
			scores = append(scores, unscored(r, "it has only an evaluation"))
		case !isLongEnough(lengths[i]):
			scores = append(scores, unscored(r, "it is under half as long as the others"))
		case math.IsNaN(value):
			scores = append(scores, unscored(r, "it is not finite, or not logged, at the end"))
		default:
			scores = append(scores, scored{run: r, Point: tfevents.Point{Step: end, Value: value}})
		}
	}
	return scores
}

func startOfLastTenth(end int64) int64 { return end - end/10 }

// meanOfLastTenth returns the mean of the usable points in the last tenth of the steps up to an end.
// If none was logged there, it is the value at the end on the line between its neighbours.
func meanOfLastTenth(points []tfevents.Point, end int64) float64 {
	window := filter(points, func(p tfevents.Point) bool {
		return p.Step == end || startOfLastTenth(end) < p.Step && p.Step < end
	})
	next := slices.IndexFunc(points, func(p tfevents.Point) bool { return p.Step > end })
	if len(window) > 0 || next < 1 {
		return meanValue(usable(window))
	}
	neighbours := usable(points[next-1 : next+1])
	if len(neighbours) < 2 {
		return math.NaN()
	}
	return smooth(neighbours, 1).at(float64(end))
}
