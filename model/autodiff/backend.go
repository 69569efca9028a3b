// Package autodiff differentiates the network and the PPO loss with gorgonia.
// It shares no arithmetic with the native backend and works in float64, so it
// is the reference that the native gradients are tested against.
//
// This package is not part of ppotui's stable API, and may change.
package autodiff

import (
	"fmt"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// graphSamples is about the number of samples that the graph takes. A batch goes
// through in slices, and the last is padded with samples of no weight.
const graphSamples = 64

// Backend implements [model.Backend].
type Backend struct {
	net     *model.Network
	graph   *graph
	encoded []float32
}

// New returns a backend for net.
func New(net *model.Network) *Backend {
	return &Backend{net: net, encoded: make([]float32, net.PolicySize())}
}

// Accumulate implements [model.Backend].
func (b *Backend) Accumulate(grads []float32, batch *device.Minibatch) (err error) {
	control := &batch.Control[0]
	if b.graph == nil || b.graph.objective != control.Objective {
		length := batch.ChunkLength()
		rows := max(graphSamples/length, minSide)
		b.graph, err = newGraph(b.net, control.Objective, rows, length, batch.Frozen.Cols > 0)
		if err != nil {
			return fmt.Errorf("building gorgonia's graph: %w", err)
		}
	}
	g := b.graph
	for _, p := range g.params {
		for i, value := range p.tensor.Of(b.net.Params) {
			p.values[p.index(i)] = float64(value)
		}
	}

	for start := 0; start < len(batch.Chunks); start += g.rows {
		for i := range g.rows {
			b.feed(batch, i, start+i)
		}
		if err := g.run(); err != nil {
			return fmt.Errorf("running gorgonia's graph: %w", err)
		}
		control.Pending.Add(g.sums())
		for _, p := range g.params {
			part := p.tensor.Of(grads)
			grad := floats(p.grad)
			for i := range part {
				part[i] += float32(batch.Weight * grad[p.index(i)])
			}
		}
	}
	return nil
}

// feed loads one of the batch's chunks into row i of the graph's inputs, or
// padding if there is no such chunk.
func (b *Backend) feed(batch *device.Minibatch, i, chunk int) {
	g := b.graph
	control := &batch.Control[0]
	padding := chunk >= len(batch.Chunks)
	if padding {
		chunk = 0
	}
	widen(g.state.row(i), batch.States.Row(int(batch.Chunks[chunk])))
	for t, s := range g.steps {
		row := int(batch.Rows[t*len(batch.Chunks)+chunk])
		weight := 1.0
		if padding {
			weight = 0
		} else if batch.SampleWeights != nil {
			weight = float64(batch.SampleWeights[row])
		}
		s.weight.fillRow(i, weight)
		s.oldLogProb.fillRow(i, float64(batch.LogProbs[row]))
		s.oldValue.fillRow(i, (float64(batch.Values[row])-control.ValueShift)*control.ValueScale)
		s.target.fillRow(i, (float64(batch.Returns[row])-control.ValueShift)*control.ValueScale)
		s.advantage.fillRow(i, (float64(batch.Advantages[row])-control.AdvantageShift)*control.AdvantageScale)
		if batch.Continues != nil {
			s.continues.fillRow(i, float64(batch.Continues[row]))
		}
		b.feedVector(s, i, batch.Obs.Row(row))
		widen(s.criticObs.row(i), batch.CriticObs.Row(row))
		s.allowed.fillRow(i, 1)
		for j, mask := range batch.Masks.Row(row) {
			if mask == device.Forbidden {
				s.allowed.row(i)[j] = 0
			}
		}
		b.feedImage(s.image.row(i), batch.Images.Row(row))
		if g.hasBounds() {
			widen(s.lowestMean.row(i), batch.Bounds[:b.net.Continuous])
			widen(s.highestMean.row(i), batch.Bounds[b.net.Continuous:])
		}
		if g.hasFrozen {
			frozen := batch.Frozen.Row(row)
			widen(s.frozen.row(i), frozen[:len(b.encoded)])
			widen(s.frozenLogStd.row(i), frozen[len(b.encoded):])
		}
		b.net.Encode(b.encoded, batch.Actions.Row(row))
		widen(s.action.row(i), b.encoded)
	}
}

// feedImage scales an image. Convolutions get its channels first.
func (b *Backend) feedImage(dst []float64, bytes []uint8) {
	image := b.net.Image
	pixels := image.Height * image.Width
	means := make([]float64, image.Channels)
	for j, value := range bytes {
		means[j%image.Channels] += float64(value) / 255 / float64(pixels)
	}
	for j, value := range bytes {
		x := float64(value) / 255
		if b.net.Centered {
			mean := means[j%image.Channels]
			x = device.Contrast*(x-mean) + mean - 0.5
		}
		if len(b.net.Convolutions) > 0 {
			j = channelsFirst(j, pixels, image.Channels)
		}
		dst[j] = x
	}
}

// feedVector splits a vector between row i of a step's grids and of its obs.
func (b *Backend) feedVector(s *step, i int, vector []float32) {
	plain := s.obs.row(i)
	at := 0
	for k, grid := range b.net.Grids {
		widen(plain, vector[at:grid.Start])
		plain = plain[grid.Start-at:]
		at = grid.Start + grid.Size()
		b.feedGrid(s.grids[k].row(i), vector, k)
	}
	widen(plain, vector[at:])
}

// feedGrid writes grid k with its channels first, repeating its last row and column up to the window's size.
func (b *Backend) feedGrid(dst []float64, vector []float32, k int) {
	grid, w := b.net.Grids[k], b.net.GridConvolutions[k][0].Window
	shift := b.net.GridShift.Of(b.net.Params)
	for j := range dst {
		channel := j / (w.Height * w.Width)
		y := min(j/w.Width%w.Height, grid.Height-1)
		x := min(j%w.Width, grid.Width-1)
		plane, depth := channel/grid.Depth, channel%grid.Depth
		input := grid.Start + ((plane*grid.Height+y)*grid.Width+x)*grid.Depth + depth
		dst[j] = float64(vector[input]) + float64(shift[input])
	}
}

func widen(dst []float64, src []float32) {
	for i, value := range src {
		dst[i] = float64(value)
	}
}
