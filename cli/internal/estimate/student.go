package estimate

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// MeanMargin returns half of Student's 95% confidence interval for the mean, or NaN for fewer than two scores.
func MeanMargin(scores []float64) float64 {
	n := float64(len(scores))
	if n < 2 {
		return math.NaN()
	}
	return distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(stat.StdDev(scores, nil), n)
}

// DifferenceMargin returns half of Welch's confidence interval for the difference of two means, at
// a level such as 0.95. It is NaN if either has fewer than two scores.
func DifferenceMargin(a, b []float64, level float64) float64 {
	sizeA, sizeB := float64(len(a)), float64(len(b))
	if min(sizeA, sizeB) < 2 {
		return math.NaN()
	}
	varianceA := stat.Variance(a, nil) / sizeA // of the mean
	varianceB := stat.Variance(b, nil) / sizeB
	variance := varianceA + varianceB
	if variance == 0 {
		return 0
	}
	shareA, shareB := varianceA/variance, varianceB/variance
	freedom := 1 / (shareA*shareA/(sizeA-1) + shareB*shareB/(sizeB-1))
	return distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1+level)/2) * math.Sqrt(variance)
}
