package autodiff

import (
	"math"

	G "gorgonia.org/gorgonia"
)

// loss returns each sample's PPO loss, given the trunk's features. loss.go in package model has the equations.
func (g *graph) loss(s *step, features *G.Node) *G.Node {
	o := &g.objective
	output := g.perceptron(features, g.net.Actor)
	logProb, entropy := g.distribution(s, output)
	logRatio := g.clamp(sub(logProb, s.oldLogProb.Node), -o.LogRatioRange, o.LogRatioRange)
	ratio := exp(logRatio)
	surrogate := func(ratio *G.Node) *G.Node { return neg(mul(s.advantage.Node, ratio)) }
	policyLoss := maximum(surrogate(ratio), surrogate(g.clamp(ratio, 1-o.Clip, 1+o.Clip)))

	value := g.sumColumns(g.perceptron(g.criticInput(s, features), g.net.Critic), 0, 1)
	halfSquaredError := func(value *G.Node) *G.Node { return g.scale(square(sub(value, s.target.Node)), 0.5) }
	valueLoss := halfSquaredError(value)
	if o.ClipValue {
		clippedValue := add(s.oldValue.Node, g.clamp(sub(value, s.oldValue.Node), -o.Clip, o.Clip))
		valueLoss = maximum(valueLoss, halfSquaredError(clippedValue))
	}

	G.Read(policyLoss, &s.policyLoss)
	G.Read(valueLoss, &s.valueLoss)
	G.Read(entropy, &s.entropy)
	G.Read(logRatio, &s.logRatio)
	loss := add(g.scale(policyLoss, o.PolicyCoef), g.scale(valueLoss, o.ValueCoef))
	loss = sub(loss, g.scale(entropy, o.EntropyCoef))
	if g.hasBounds() {
		bounds := g.boundsLoss(s, output)
		G.Read(bounds, &s.bounds)
		loss = add(loss, g.scale(bounds, o.BoundsCoef))
	}
	if !g.hasFrozen {
		return loss
	}
	frozenKL := sub(g.crossEntropy(s, output), entropy)
	G.Read(frozenKL, &s.frozenKL)
	return add(loss, g.scale(frozenKL, o.FrozenKLCoef))
}

// boundsLoss adds the step's inputs for the bounds, and returns the means' squared distance beyond them.
func (g *graph) boundsLoss(s *step, output *G.Node) *G.Node {
	n := g.net.Continuous
	s.lowestMean = g.leaf(g.rows, n)
	s.highestMean = g.leaf(g.rows, n)
	means := g.columns(output, 0, n)
	excess := add(relu(sub(means, s.highestMean.Node)), relu(sub(s.lowestMean.Node, means)))
	return g.sumColumns(square(excess), 0, n)
}

// distribution returns each action's log-probability and each policy's entropy, given the actor's output.
func (g *graph) distribution(s *step, output *G.Node) (logProb, entropy *G.Node) {
	net, action := g.net, s.action.Node
	logProb = g.constant(g.rows, 1, 0)
	entropy = g.constant(g.rows, 1, 0)
	if n := net.Continuous; n > 0 {
		logStd := g.repeatRow(g.param(net.LogStd), g.rows)
		deviation := g.columns(sub(action, output), 0, n)
		z := mul(deviation, exp(neg(logStd)))
		logNormalizer := g.shift(logStd, math.Log(2*math.Pi)/2)
		logProb = sub(logProb, g.sumColumns(add(g.scale(square(z), 0.5), logNormalizer), 0, n))
		entropy = add(entropy, g.sumColumns(g.shift(logNormalizer, 0.5), 0, n))
	}
	start := net.Continuous
	for _, options := range net.Choices {
		end := start + options
		logits := g.columns(output, start, end)
		// With l the logits and Z = Σ exp l, log p = l − log Z and H = log Z − Σ l·exp l / Z.
		expLogits := g.allowedExp(s, output, start, end)
		total := g.sumColumns(expLogits, 0, options)
		logTotal := log(total)
		chosenLogit := g.sumColumns(mul(output, action), start, end) // The action is one-hot.
		logProb = add(logProb, sub(chosenLogit, logTotal))
		meanLogit := div(g.sumColumns(mul(expLogits, logits), 0, options), total)
		entropy = add(entropy, sub(logTotal, meanLogit))
		start = end
	}
	return logProb, entropy
}

// allowedExp returns the exponentials of one choice's logits, with 0 for the forbidden options.
func (g *graph) allowedExp(s *step, output *G.Node, start, end int) *G.Node {
	return mul(exp(g.columns(output, start, end)), g.columns(s.allowed.Node, start, end))
}

// crossEntropy adds the step's inputs for a frozen policy q, and returns the mean of −log q under the policy.
func (g *graph) crossEntropy(s *step, output *G.Node) *G.Node {
	net := g.net
	sum := g.constant(g.rows, 1, 0)
	s.frozen = g.leaf(g.rows, net.PolicySize())
	s.frozenLogStd = g.leaf(g.rows, net.Continuous)
	if n := net.Continuous; n > 0 {
		// (σ² + (μ − μq)²)/(2σq²) + log σq + log √(2π)
		variance := exp(g.scale(g.repeatRow(g.param(net.LogStd), g.rows), 2))
		meanSquare := add(variance, square(g.columns(sub(output, s.frozen.Node), 0, n)))
		quadratic := g.scale(mul(meanSquare, exp(g.scale(s.frozenLogStd.Node, -2))), 0.5)
		logNormalizer := g.shift(s.frozenLogStd.Node, math.Log(2*math.Pi)/2)
		sum = g.sumColumns(add(quadratic, logNormalizer), 0, n)
	}
	start := net.Continuous
	for _, options := range net.Choices {
		// log Σ exp lq − Σ p·lq
		end := start + options
		expLogits := g.allowedExp(s, output, start, end)
		frozenLogits := g.columns(s.frozen.Node, start, end)
		weighted := g.sumColumns(mul(expLogits, frozenLogits), 0, options)
		meanFrozenLogit := div(weighted, g.sumColumns(expLogits, 0, options))
		frozenLogTotal := log(g.sumColumns(g.allowedExp(s, s.frozen.Node, start, end), 0, options))
		sum = add(sum, sub(frozenLogTotal, meanFrozenLogit))
		start = end
	}
	return sum
}
