// Package autodiff differentiates the network and the PPO loss with gorgonia.
// It shares no arithmetic with the native backend and works in float64, so it
// is the reference that the native gradients are tested against.
package autodiff

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
)

// graphRows is the number of samples that the graph takes. A minibatch goes
// through in slices, and the last is padded with samples of no weight.
const graphRows = 64

// Backend implements [model.Backend].
type Backend struct {
	net   *model.Network
	graph *graph
}

// New returns a backend for net.
func New(net *model.Network) *Backend {
	return &Backend{net: net}
}

// Accumulate implements [model.Backend].
func (b *Backend) Accumulate(grads []float32, batch *device.Minibatch) (err error) {
	control := &batch.Control[0]
	if b.graph == nil || b.graph.objective != control.Objective {
		if b.graph, err = newGraph(b.net, control.Objective); err != nil {
			return fmt.Errorf("building gorgonia's graph: %w", err)
		}
	}
	g := b.graph
	for _, p := range g.params {
		for i, value := range p.tensor.Of(b.net.Params) {
			p.values[p.index(i)] = float64(value)
		}
	}

	for start := 0; start < len(batch.Rows); start += graphRows {
		rows := batch.Rows[start:min(start+graphRows, len(batch.Rows))]
		b.feed(batch, rows)
		if err := g.run(); err != nil {
			return fmt.Errorf("running gorgonia's graph: %w", err)
		}
		control.Pending.Add(g.sums(len(rows)))
		for _, p := range g.params {
			part, grad := p.tensor.Of(grads), floats(p.grad)
			for i := range part {
				part[i] += float32(batch.Weight * grad[p.index(i)])
			}
		}
	}
	return nil
}

// feed loads some rows into the graph's inputs.
func (b *Backend) feed(batch *device.Minibatch, rows []int32) {
	g, control := b.graph, &batch.Control[0]
	for i := range graphRows {
		row, weight := int(rows[0]), 0.0
		if i < len(rows) {
			row, weight = int(rows[i]), 1
		}
		g.weight.fillRow(i, weight)
		g.oldLogProb.fillRow(i, float64(batch.LogProbs[row]))
		g.oldValue.fillRow(i, float64(batch.Values[row]))
		g.target.fillRow(i, float64(batch.Returns[row]))
		g.advantage.fillRow(i, (float64(batch.Advantages[row])-control.AdvantageShift)*control.AdvantageScale)
		for j, value := range batch.Obs.Row(row) {
			g.obs.row(i)[j] = float64(value)
		}

		// The action is laid out like the actor's output: values, then one-hot choices.
		action, encoded := batch.Actions.Row(row), g.action.row(i)
		clear(encoded)
		for j, value := range action[:b.net.Continuous] {
			encoded[j] = float64(value)
		}
		start := b.net.Continuous
		for c, options := range b.net.Choices {
			encoded[start+int(action[b.net.Continuous+c])] = 1
			start += options
		}
	}
}
