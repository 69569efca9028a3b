// Package estimate holds the statistics that compare a few seeds' scores. It follows Agarwal et al. (2021),
// "Deep Reinforcement Learning at the Edge of the Statistical Precipice".
//
// Scores come as a slice for each task, with a number for each run. No slice may be empty.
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

// Mean estimates the mean of the tasks' mean scores.
func (b Bootstrap) Mean(tasks ...[]float64) Estimate {
	return b.estimate(tasks, func(tasks [][]float64) float64 {
		var sum float64
		for _, scores := range tasks {
			sum += stat.Mean(scores, nil)
		}
		return sum / float64(len(tasks))
	})
}

// IQM estimates the interquartile mean of all the tasks' scores together.
func (b Bootstrap) IQM(tasks ...[]float64) Estimate {
	var pooled []float64
	return b.estimate(tasks, func(tasks [][]float64) float64 {
		pooled = pooled[:0]
		for _, scores := range tasks {
			pooled = append(pooled, scores...)
		}
		return IQM(pooled)
	})
}

// Improvement estimates the probability that a run of x scores more than a run of y, on a task
// that is drawn at random. Both have the same tasks, in the same order.
func (b Bootstrap) Improvement(x, y [][]float64) Estimate {
	tasks := len(x)
	return b.estimate(slices.Concat(x, y), func(both [][]float64) float64 {
		var sum float64
		for task := range tasks {
			sum += shareOfWins(both[task], both[tasks+task])
		}
		return sum / float64(tasks)
	})
}

// shareOfWins is Mann and Whitney's U over the number of pairs. A tie is half a win.
func shareOfWins(x, y []float64) float64 {
	var wins float64
	for _, a := range x {
		for _, b := range y {
			switch {
			case a > b:
				wins++
			case a == b:
				wins += 0.5
			}
		}
	}
	return wins / float64(len(x)*len(y))
}
