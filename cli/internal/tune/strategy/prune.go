package strategy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	// firstPrunedStage is how many stages every trial gets.
	firstPrunedStage = 2
	// fewestFinished is how many trials must have finished before any is pruned.
	fewestFinished = 4
	// leaders is how many of the best trials vouch for a curve like their own.
	leaders = 3
)

// IsHopeless reports whether a trial's curve, as of its latest stage, is not worth following further.
//
// It must be below the median of the trials at that stage (Golovin et al., 2017), and also below where
// each of the leaders was. So a flat start is no cause where a leader had one, as with a sparse reward,
// and nothing is pruned until the finished trials differ.
func IsHopeless(curve []float64, trials []Trial) bool {
	if len(curve) < firstPrunedStage || len(curve) >= Stages-1 || countFinished(trials) < fewestFinished {
		return false
	}
	stage := len(curve) - 1
	best, _ := split(trials, leaders)
	ofLeaders := valuesAt(best, stage)
	if len(best) == 0 || len(ofLeaders) < len(best) { // A leader that had ended no episode vouches for any curve.
		return false
	}
	median := stat.Quantile(0.5, stat.Empirical, valuesAt(trials, stage), nil)
	return curve[stage] < min(median, ofLeaders[0])
}

// valuesAt returns the values that some trials' curves have at a stage, the lowest first.
func valuesAt(trials []Trial, stage int) (values []float64) {
	for _, t := range trials {
		if stage < len(t.Curve) && !math.IsNaN(t.Curve[stage]) {
			values = append(values, t.Curve[stage])
		}
	}
	slices.Sort(values)
	return values
}
