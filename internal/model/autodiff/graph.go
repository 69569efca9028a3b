package autodiff

import (
	"fmt"
	"math"

	G "gorgonia.org/gorgonia"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
)

// graph is the loss for one objective, and its gradients.
type graph struct {
	builder
	objective device.Objective
	machine   G.VM

	params                                          []*param
	obs, action                                     leaf
	weight, oldLogProb, oldValue, target, advantage leaf

	policyLoss, valueLoss, entropy, logRatio G.Value
}

// param is a tensor of the network, padded into the corner of a leaf.
type param struct {
	leaf
	tensor model.Tensor
	grad   G.Value
}

// index returns where the tensor's i-th element lies in the leaf.
func (p *param) index(i int) int {
	cols := p.tensor.Shape[len(p.tensor.Shape)-1]
	return i/cols*p.cols + i%cols
}

func newGraph(net *model.Network, o device.Objective) (g *graph, err error) {
	defer func() {
		if r := recover(); r != nil { // gorgonia.Must panics.
			g, err = nil, fmt.Errorf("%v", r)
		}
	}()
	g = &graph{builder: builder{graph: G.NewGraph()}, objective: o}
	g.obs, g.action = g.leaf(graphRows, net.Inputs), g.leaf(graphRows, net.PolicySize())
	for _, column := range []*leaf{&g.weight, &g.oldLogProb, &g.oldValue, &g.target, &g.advantage} {
		*column = g.leaf(graphRows, 1)
	}

	logProb, entropy := g.distribution(net, g.perceptron(net.Actor, net.Activation))
	logRatio := g.clamp(sub(logProb, g.oldLogProb.Node), -o.LogRatioRange, o.LogRatioRange)
	ratio := must(G.Exp(logRatio))
	gain := func(ratio *G.Node) *G.Node { return must(G.Neg(mul(g.advantage.Node, ratio))) }
	policyLoss := larger(gain(ratio), gain(g.clamp(ratio, 1-o.Clip, 1+o.Clip)))

	value := g.sumColumns(g.perceptron(net.Critic, net.Activation), 0, 1)
	miss := func(value *G.Node) *G.Node { return g.scale(must(G.Square(sub(value, g.target.Node))), 0.5) }
	valueLoss := miss(value)
	if o.ClipValue {
		valueLoss = larger(valueLoss, miss(add(g.oldValue.Node, g.clamp(sub(value, g.oldValue.Node), -o.Clip, o.Clip))))
	}

	loss := sub(add(g.scale(policyLoss, o.PolicyCoef), g.scale(valueLoss, o.ValueCoef)), g.scale(entropy, o.EntropyCoef))
	cost := must(G.Sum(g.scale(mul(loss, g.weight.Node), 1.0/minSide))) // Each column repeats the loss.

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
	G.Read(policyLoss, &g.policyLoss)
	G.Read(valueLoss, &g.valueLoss)
	G.Read(entropy, &g.entropy)
	G.Read(logRatio, &g.logRatio)
	g.machine = G.NewTapeMachine(g.graph)
	return g, nil
}

func (g *graph) param(t model.Tensor) *G.Node {
	rows, cols := 1, t.Shape[len(t.Shape)-1]
	if len(t.Shape) == 2 {
		rows = t.Shape[0]
	}
	p := &param{leaf: g.leaf(rows, cols), tensor: t}
	g.params = append(g.params, p)
	return p.Node
}

func (g *graph) perceptron(layers []model.Dense, act device.Activation) *G.Node {
	x := g.obs.Node
	for i, layer := range layers {
		x = add(matMul(x, must(G.Transpose(g.param(layer.Weight)))), g.repeatRow(g.param(layer.Bias)))
		switch {
		case i == len(layers)-1:
		case act == device.ReLU:
			x = relu(x)
		default:
			x = must(G.Tanh(x))
		}
	}
	return x
}

// distribution returns each action's log-probability and each policy's entropy.
func (g *graph) distribution(net *model.Network, head *G.Node) (logProb, entropy *G.Node) {
	logProb, entropy = g.constant(graphRows, 1, 0), g.constant(graphRows, 1, 0)
	if n := net.Continuous; n > 0 {
		logStd := g.repeatRow(g.param(net.LogStd))
		deviation := g.columns(sub(g.action.Node, head), 0, n)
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
		logProb = add(logProb, sub(g.sumColumns(mul(head, g.action.Node), start, end), logTotal))
		entropy = add(entropy, sub(logTotal, must(G.HadamardDiv(g.sumColumns(mul(weights, logits), 0, options), total))))
		start = end
	}
	return logProb, entropy
}

func (g *graph) run() error {
	defer g.machine.Reset()
	return g.machine.RunAll()
}

// sums adds up the first rows' results.
func (g *graph) sums(rows int) device.LossSums {
	sums := device.LossSums{Samples: float64(rows)}
	for i := range rows {
		at := func(v G.Value) float64 { return floats(v)[i*minSide] }
		sums.Policy += at(g.policyLoss)
		sums.Value += at(g.valueLoss)
		sums.Entropy += at(g.entropy)
		logRatio := at(g.logRatio)
		sums.KL += math.Expm1(logRatio) - logRatio
		sums.OldKL -= logRatio
		if math.Abs(math.Expm1(logRatio)) > g.objective.Clip {
			sums.Clipped++
		}
	}
	return sums
}
