package rollout

import (
	"math"

	"github.com/ppotui/ppotui/train/checkpoint"
)

// valueNormalizer holds exponential moving averages of the returns y, of y², and of 1.
// Dividing by the last takes away the others' bias towards their start at zero.
type valueNormalizer struct{ sum, squares, weight float64 }

func (n *valueNormalizer) observe(batch *GlobalBatch) {
	const beta = 0.99999
	var sum, squares, count float64
	for row, y := range batch.Returns {
		if !batch.IsPadding(row) {
			sum += float64(y)
			squares += float64(y) * float64(y)
			count++
		}
	}
	if count == 0 || math.IsNaN(squares) || math.IsInf(squares, 0) {
		return
	}
	n.sum = beta*n.sum + (1-beta)*sum/count
	n.squares = beta*n.squares + (1-beta)*squares/count
	n.weight = beta*n.weight + (1 - beta)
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
func (g *AgentGroup) ValueScale() (mean, std float64) { return g.valueNorm.scale() }

// ObserveReturns moves that scale towards the rollout's returns, if values are
// normalised. It reports whether they have had no scale until now.
func (g *AgentGroup) ObserveReturns() (first bool) {
	if g.valueNorm == nil {
		return false
	}
	first = g.valueNorm.weight == 0
	g.valueNorm.observe(g.Global)
	return first
}

// DropUnfitValueScale replaces an inherited scale with that of the rollout's returns,
// if it is far off. The critic's outputs then stand for values of the new size.
func (g *AgentGroup) DropUnfitValueScale() {
	if g.valueNorm == nil || g.valueNorm.weight == 0 {
		return
	}
	var own valueNormalizer
	own.observe(g.Global)
	ownMean, ownStd := own.scale()
	mean, std := g.valueNorm.scale()
	tooLarge := math.Hypot(ownMean-mean, ownStd) > farOff*std
	tooSmall := farOff*math.Hypot(ownMean, ownStd) < std
	if own.weight > 0 && (tooLarge || tooSmall) {
		*g.valueNorm = own
	}
}
