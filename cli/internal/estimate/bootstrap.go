package estimate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// Estimate is a statistic with its 95% confidence interval.
type Estimate struct {
	Value float64
	// Low and High are NaN if some task has a single run, which says nothing of the spread.
	Low, High float64
}

// HasInterval reports whether there were runs enough for one.
func (e Estimate) HasInterval() bool { return !math.IsNaN(e.Low) }

// Bootstrap is the percentile bootstrap, stratified by task: each task's runs are resampled on their own.
// Its seed is fixed, so the same scores, in any order, always give the same interval.
type Bootstrap struct{ Resamples int }

// estimate applies a statistic to some strata, and to resamples of them.
func (b Bootstrap) estimate(strata [][]float64, statistic func([][]float64) float64) Estimate {
	sorted := make([][]float64, len(strata))
	resample := make([][]float64, len(strata))
	for i, scores := range strata {
		sorted[i] = slices.Sorted(slices.Values(scores))
		resample[i] = make([]float64, len(scores))
	}
	e := Estimate{Value: statistic(sorted), Low: math.NaN(), High: math.NaN()}
	if slices.ContainsFunc(strata, func(scores []float64) bool { return len(scores) < 2 }) {
		return e
	}

	random := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, b.Resamples)
	for i := range values {
		for stratum, scores := range sorted {
			for j := range scores {
				resample[stratum][j] = scores[random.IntN(len(scores))]
			}
		}
		values[i] = statistic(resample)
	}
	slices.Sort(values)
	e.Low = stat.Quantile(0.025, stat.Empirical, values, nil)
	e.High = stat.Quantile(0.975, stat.Empirical, values, nil)
	return e
}
