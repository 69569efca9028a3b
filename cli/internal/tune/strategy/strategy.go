// Package strategy decides what a tuning tries next, which trials it gives up, and which it confirms.
// It knows settings only as points in the unit cube, and a higher figure is always the better one.
package strategy

import (
	"cmp"
	"math"
	"slices"
)

// Dimension is one coordinate of a [Point], from 0 to 1.
type Dimension struct {
	// Levels is how many values it has, each an equal stretch. It is 0 for a continuous one.
	Levels int
	// Unordered says that neighbouring levels have nothing in common.
	Unordered bool
	// Centre is where the baseline lies, or the nearest place to that.
	Centre float64
}

// snap moves a coordinate to the middle of its level.
func (d Dimension) snap(x float64) float64 {
	if d.Levels == 0 {
		return x
	}
	levels := float64(d.Levels)
	return (min(math.Floor(x*levels), levels-1) + 0.5) / levels
}

// Space is the dimensions that are searched.
type Space []Dimension

func (s Space) centre() Point {
	centre := make(Point, len(s))
	for i, d := range s {
		centre[i] = d.Centre
	}
	return centre
}

// Point has a coordinate for each dimension of a [Space].
type Point []float64

// Stages is how many equal parts a trial's steps are divided into.
const Stages = 8

// Trial is what is known of one run.
type Trial struct {
	// Point is nil for a baseline that lies outside the space.
	Point Point
	// Curve has the mean of the training curve in each stage that has ended, or NaN where there was none.
	Curve []float64
	// Score is NaN unless the run has finished.
	Score float64
}

func (t *Trial) isFinished() bool { return !math.IsNaN(t.Score) }

// area is the mean of the curve, which is higher for a run that learns sooner.
func (t *Trial) area() float64 {
	var sum, n float64
	for _, value := range t.Curve {
		if !math.IsNaN(value) {
			sum += value
			n++
		}
	}
	return sum / n
}

// Compare orders the better trial first. The curve settles equal scores, which are common where
// a reward is sparse or has a ceiling.
func Compare(a, b Trial) int {
	if byScore := cmp.Compare(b.Score, a.Score); byScore != 0 || !a.isFinished() { // NaN is below every number.
		return byScore
	}
	return cmp.Compare(b.area(), a.area())
}

// split returns up to n finished trials, the best first, and all the others. A trial that is no
// better than the worst finished one is never among the best, so there are none until results differ.
func split(trials []Trial, n int) (best, others []Trial) {
	ranked := slices.Clone(trials)
	slices.SortStableFunc(ranked, Compare)
	finished := countFinished(ranked)
	count := 0
	for count < min(n, finished) && Compare(ranked[count], ranked[finished-1]) < 0 {
		count++
	}
	return ranked[:count], ranked[count:]
}

func countFinished(trials []Trial) (n int) {
	for i := range trials {
		if trials[i].isFinished() {
			n++
		}
	}
	return n
}
