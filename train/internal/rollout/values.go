package rollout

import (
	"math"

	"github.com/ppotui/ppotui/train/checkpoint"
)

// valueNormalizer holds moving averages of the returns y, of y², and of 1. The last
// takes away the others' bias towards their start at zero.
type valueNormalizer struct{ sum, squares, weight float64 }

func (n *valueNormalizer) observe(b *Ledger) {
	const beta = 0.99999
	var sum, squares, count float64
	for row, y := range b.Returns {
		if !b.Padding(row) {
			sum, squares, count = sum+float64(y), squares+float64(y)*float64(y), count+1
		}
	}
	if count > 0 && !math.IsNaN(squares) && !math.IsInf(squares, 0) {
		*n = valueNormalizer{beta*n.sum + (1-beta)*sum/count, beta*n.squares + (1-beta)*squares/count, beta*n.weight + (1 - beta)}
	}
}

func (n *valueNormalizer) state(tape *checkpoint.Tape, prefix string) {
	checkpoint.Scalar(tape, prefix+"value_norm.sum", &n.sum)
	checkpoint.Scalar(tape, prefix+"value_norm.squares", &n.squares)
	checkpoint.Scalar(tape, prefix+"value_norm.weight", &n.weight)
}

func (n *valueNormalizer) scale() (mean, std float64) {
	const leastVariance = 0.01
	if n == nil || n.weight == 0 {
		return 0, 1
	}
	mean = n.sum / n.weight
	return mean, math.Sqrt(max(n.squares/n.weight-mean*mean, leastVariance))
}

// ValueScale returns the mean and the deviation by which the critic's output is normalised.
func (c *Cohort) ValueScale() (mean, std float64) { return c.valueNorm.scale() }

// ObserveReturns moves that scale towards the rollout's returns, if values are
// normalised. It reports whether they have had no scale until now.
func (c *Cohort) ObserveReturns() (first bool) {
	if c.valueNorm == nil {
		return false
	}
	first = c.valueNorm.weight == 0
	c.valueNorm.observe(c.Ledger)
	return first
}

// DropUnfitValueScale replaces an inherited scale with that of the rollout's returns,
// if it is far off. The critic's outputs then stand for values of the new size.
func (c *Cohort) DropUnfitValueScale() {
	if c.valueNorm == nil || c.valueNorm.weight == 0 {
		return
	}
	var own valueNormalizer
	own.observe(c.Ledger)
	ownMean, ownStd := own.scale()
	mean, std := c.valueNorm.scale()
	tooLarge := math.Hypot(ownMean-mean, ownStd) > farOff*std
	tooSmall := farOff*math.Hypot(ownMean, ownStd) < std
	if own.weight > 0 && (tooLarge || tooSmall) {
		*c.valueNorm = own
	}
}

// denormalize turns the critic's outputs for the appraiser's rows into values.
func (a *appraiser) denormalize() {
	mean, std := a.ValueScale()
	for row := a.firstRow; row < a.endRow; row++ {
		a.Values[row] = float32(mean + std*float64(a.Values[row]))
	}
	for _, row := range a.cuts.rows {
		a.bootstraps[row] = float32(mean + std*float64(a.bootstraps[row]))
	}
}
