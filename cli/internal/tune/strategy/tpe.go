package strategy

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// The sampler is the tree-structured Parzen estimator of Bergstra et al. (2011), with kernels over
// whole points as in Falkner et al. (2018), and a prior that is centred on the baseline.
const (
	// startupTrials come from the prior alone.
	startupTrials = 6
	// The good trials are the best goodShare of all, and mostGood at most.
	goodShare = 0.2
	mostGood  = 25
	// candidates is how many points are drawn near the good trials, of which one is tried.
	candidates = 24
)

// Uniform returns a point at random, which is all that random search does.
func (s Space) Uniform(rng *rand.Rand) Point {
	point := make(Point, len(s))
	for i, d := range s {
		point[i] = d.snap(rng.Float64())
	}
	return point
}

// Propose returns a point that is much likelier among the good trials than among the others. Those
// include the trials that have failed, been pruned or are still running.
func (s Space) Propose(rng *rand.Rand, trials []Trial) Point {
	if len(trials) < startupTrials {
		return s.prior().draw(rng)
	}
	good, others := splitGood(trials)
	if len(good) == 0 { // Nothing near the baseline has made a difference.
		return s.Uniform(rng)
	}
	goodDensity := s.fit(good, rankWeights(len(good)))
	otherDensity := s.fit(others, slices.Repeat([]float64{1}, len(others)))
	choice := distuv.NewCategorical(goodDensity.weights, rng)

	var best Point
	bestRatio := math.Inf(-1)
	for range candidates {
		point := goodDensity.kernels[int(choice.Rand())].draw(rng)
		ratio := goodDensity.logDensity(point) - otherDensity.logDensity(point)
		if best == nil || ratio > bestRatio {
			best, bestRatio = point, ratio
		}
	}
	return best
}

// Consensus returns the weighted mean of the good trials, or nil if they are too few. Where scores
// are noisy it is often better than the best of them, whose score is partly luck.
func (s Space) Consensus(trials []Trial) Point {
	const fewest = 3
	good, _ := splitGood(trials)
	if len(good) < fewest {
		return nil
	}
	weights := rankWeights(len(good))
	point := make(Point, len(s))
	for i, d := range s {
		point[i] = d.snap(stat.Mean(coordinates(good, i), weights))
		if d.Unordered {
			point[i] = good[0].Point[i]
		}
	}
	return point
}

// splitGood divides the trials that lie in the space.
func splitGood(trials []Trial) (good, others []Trial) {
	inside := slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return t.Point == nil })
	return split(inside, min(int(math.Ceil(goodShare*float64(len(inside)))), mostGood))
}

// rankWeights fall in a straight line from the best of n trials, and have a mean of 1.
func rankWeights(n int) []float64 {
	weights := make([]float64, n)
	for i := range weights {
		weights[i] = 2 * float64(n-i) / float64(n+1)
	}
	return weights
}

func coordinates(trials []Trial, dimension int) []float64 {
	values := make([]float64, len(trials))
	for i, t := range trials {
		values[i] = t.Point[dimension]
	}
	return values
}
