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
	frozen, frozenLogStd                   leaf
	obs, image, allowed, action, continues leaf
	criticObs, lowestMean, highestMean     leaf
	// grids have their channels first, and obs is the rest of the vector.
	grids                                           []leaf
	weight, oldLogProb, oldValue, target, advantage leaf

	policyLoss, valueLoss, entropy, bounds, frozenKL, logRatio G.Value
}

func newGraph(net *model.Network, o device.Objective, rows, length int, hasFrozen bool) (g *graph, err error) {
	defer func() {
		if r := recover(); r != nil { // gorgonia.Must panics.
			g = nil
			err = fmt.Errorf("%v", r)
		}
	}()
	g = &graph{builder: builder{graph: G.NewGraph(), rows: rows}, objective: o, hasFrozen: hasFrozen, net: net}
	g.state = g.leaf(rows, net.StateSize())
	states := g.splitState()
	total := g.constant(rows, 1, 0)
	for range length {
		s := &step{
			obs:       g.leaf(rows, net.PlainInputs()),
			criticObs: g.leaf(rows, net.CriticInputs),
			allowed:   g.leaf(rows, net.PolicySize()),
			action:    g.leaf(rows, net.PolicySize()),
			continues: g.leaf(rows, net.LSTMSize),
		}
		for _, column := range []*leaf{&s.weight, &s.oldLogProb, &s.oldValue, &s.target, &s.advantage} {
			*column = g.leaf(rows, 1)
		}
		g.steps = append(g.steps, s)
		loss := g.loss(s, g.trunk(s, states))
		total = add(total, mul(loss, s.weight.Node))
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

func (g *graph) hasBounds() bool { return g.objective.BoundsCoef > 0 && g.net.Continuous > 0 }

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
			if g.hasBounds() {
				sums.Bounds += at(s.bounds)
			}
			if g.hasFrozen {
				sums.FrozenKL += at(s.frozenKL)
			}
			if math.Abs(math.Expm1(logRatio)) > g.objective.Clip {
				sums.Clipped++
			}
		}
	}
	return sums
}
