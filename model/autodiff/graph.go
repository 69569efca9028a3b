package autodiff

import (
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// graph is the loss for one objective, and its gradients.
type graph struct {
	builder
	objective device.Objective
	hasFrozen bool
	machine   G.VM

	net    *model.Network
	params []*param
	// state is what the first of the steps starts from.
	state leaf
	steps []*step
}

// step is the inputs and the results of one time step.
type step struct {
	frozen, frozenLogStd                            leaf
	obs, image, action, continues                   leaf
	weight, oldLogProb, oldValue, target, advantage leaf

	policyLoss, valueLoss, entropy, divergence, logRatio G.Value
}

func newGraph(net *model.Network, o device.Objective, rows, length int, hasFrozen bool) (g *graph, err error) {
	defer func() {
		if r := recover(); r != nil { // gorgonia.Must panics.
			g, err = nil, fmt.Errorf("%v", r)
		}
	}()
	g = &graph{builder: builder{graph: G.NewGraph(), rows: rows}, objective: o, hasFrozen: hasFrozen, net: net}
	g.state = g.leaf(rows, net.StateSize())
	states, total := g.splitState(), g.constant(rows, 1, 0)
	for range length {
		s := &step{obs: g.leaf(rows, net.Inputs), action: g.leaf(rows, net.PolicySize()), continues: g.leaf(rows, net.LSTMSize)}
		for _, column := range []*leaf{&s.weight, &s.oldLogProb, &s.oldValue, &s.target, &s.advantage} {
			*column = g.leaf(rows, 1)
		}
		g.steps, total = append(g.steps, s), add(total, mul(g.loss(s, g.trunk(s, states)), s.weight.Node))
	}
	cost := must(G.Sum(g.scale(total, 1.0/minSide))) // Each column repeats the loss.

	var nodes G.Nodes
	for _, p := range g.params {
		nodes = append(nodes, p.Node)
	}
	grads, err := G.Grad(cost, nodes...)
	if err != nil {
		return nil, err
	}
	for i, p := range g.params {
		G.Read(grads[i], &p.grad)
	}
	g.machine = G.NewTapeMachine(g.graph)
	return g, nil
}

// loss returns each sample's, given the trunk's features.
func (g *graph) loss(s *step, features *G.Node) *G.Node {
	o := &g.objective
	head := g.perceptron(features, g.net.Actor)
	logProb, entropy := g.distribution(head, s.action.Node)
	logRatio := g.clamp(sub(logProb, s.oldLogProb.Node), -o.LogRatioRange, o.LogRatioRange)
	ratio := must(G.Exp(logRatio))
	gain := func(ratio *G.Node) *G.Node { return must(G.Neg(mul(s.advantage.Node, ratio))) }
	policyLoss := larger(gain(ratio), gain(g.clamp(ratio, 1-o.Clip, 1+o.Clip)))

	value := g.sumColumns(g.perceptron(features, g.net.Critic), 0, 1)
	miss := func(value *G.Node) *G.Node { return g.scale(must(G.Square(sub(value, s.target.Node))), 0.5) }
	valueLoss := miss(value)
	if o.ClipValue {
		valueLoss = larger(valueLoss, miss(add(s.oldValue.Node, g.clamp(sub(value, s.oldValue.Node), -o.Clip, o.Clip))))
	}

	G.Read(policyLoss, &s.policyLoss)
	G.Read(valueLoss, &s.valueLoss)
	G.Read(entropy, &s.entropy)
	G.Read(logRatio, &s.logRatio)
	loss := sub(add(g.scale(policyLoss, o.PolicyCoef), g.scale(valueLoss, o.ValueCoef)), g.scale(entropy, o.EntropyCoef))
	if !g.hasFrozen {
		return loss
	}
	divergence := sub(g.crossEntropy(s, head), entropy)
	G.Read(divergence, &s.divergence)
	return add(loss, g.scale(divergence, o.FrozenKLCoef))
}

// crossEntropy gives the step its frozen policy q, and returns the policy's mean of −log q.
func (g *graph) crossEntropy(s *step, head *G.Node) *G.Node {
	net, sum := g.net, g.constant(g.rows, 1, 0)
	s.frozen, s.frozenLogStd = g.leaf(g.rows, net.PolicySize()), g.leaf(g.rows, net.Continuous)
	if n := net.Continuous; n > 0 {
		variance := must(G.Exp(g.scale(g.repeatRow(g.param(net.LogStd), g.rows), 2)))
		moment := add(variance, must(G.Square(g.columns(sub(head, s.frozen.Node), 0, n))))
		misfit := g.scale(mul(moment, must(G.Exp(g.scale(s.frozenLogStd.Node, -2)))), 0.5)
		sum = g.sumColumns(add(misfit, g.shift(s.frozenLogStd.Node, math.Log(2*math.Pi)/2)), 0, n)
	}
	start := net.Continuous
	for _, options := range net.Choices {
		weights, logits := must(G.Exp(g.columns(head, start, start+options))), g.columns(s.frozen.Node, start, start+options)
		mean := must(G.HadamardDiv(g.sumColumns(mul(weights, logits), 0, options), g.sumColumns(weights, 0, options)))
		sum, start = add(sum, sub(must(G.Log(g.sumColumns(must(G.Exp(logits)), 0, options))), mean)), start+options
	}
	return sum
}

// distribution returns each action's log-probability and each policy's entropy.
func (g *graph) distribution(head, action *G.Node) (logProb, entropy *G.Node) {
	net := g.net
	logProb, entropy = g.constant(g.rows, 1, 0), g.constant(g.rows, 1, 0)
	if n := net.Continuous; n > 0 {
		logStd := g.repeatRow(g.param(net.LogStd), g.rows)
		deviation := g.columns(sub(action, head), 0, n)
		z := mul(deviation, must(G.Exp(must(G.Neg(logStd)))))
		logNormalizer := g.shift(logStd, math.Log(2*math.Pi)/2)
		logProb = sub(logProb, g.sumColumns(add(g.scale(must(G.Square(z)), 0.5), logNormalizer), 0, n))
		entropy = add(entropy, g.sumColumns(g.shift(logNormalizer, 0.5), 0, n))
	}
	start := net.Continuous
	for _, options := range net.Choices {
		end := start + options
		logits := g.columns(head, start, end)
		// With l the logits and Z = Σ exp l, log p = l − log Z and H = log Z − Σ l·exp l / Z.
		weights := must(G.Exp(logits))
		total := g.sumColumns(weights, 0, options)
		logTotal := must(G.Log(total))
		logProb = add(logProb, sub(g.sumColumns(mul(head, action), start, end), logTotal))
		entropy = add(entropy, sub(logTotal, must(G.HadamardDiv(g.sumColumns(mul(weights, logits), 0, options), total))))
		start = end
	}
	return logProb, entropy
}

func (g *graph) run() error {
	defer g.machine.Reset()
	return g.machine.RunAll()
}

// sums adds up the results of the samples that have weight.
func (g *graph) sums() (sums device.LossSums) {
	for _, s := range g.steps {
		for i := range g.rows {
			if s.weight.row(i)[0] == 0 {
				continue
			}
			at := func(v G.Value) float64 { return floats(v)[i*minSide] }
			logRatio := at(s.logRatio)
			sums.Add(device.LossSums{
				Samples: 1, Policy: at(s.policyLoss), Value: at(s.valueLoss), Entropy: at(s.entropy),
				ApproxKL: math.Expm1(logRatio) - logRatio, OldApproxKL: -logRatio,
			})
			if g.hasFrozen {
				sums.FrozenKL += at(s.divergence)
			}
			if math.Abs(math.Expm1(logRatio)) > g.objective.Clip {
				sums.Clipped++
			}
		}
	}
	return sums
}
