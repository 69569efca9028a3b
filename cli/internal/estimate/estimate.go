// Package estimate holds the statistics that compare a few seeds' scores. It follows Agarwal et al. (2021),
// "Deep Reinforcement Learning at the Edge of the Statistical Precipice".
package estimate

import (
	"slices"

	"gonum.org/v1/gonum/stat"
)

// IQM returns the interquartile mean: the mean without the lowest and the highest quarter, each
// rounded down to whole scores. It sorts the scores in place.
func IQM(scores []float64) float64 {
	slices.Sort(scores)
	cut := len(scores) / 4
	return stat.Mean(scores[cut:len(scores)-cut], nil)
}
