package model

import (
	"math"
	"slices"
)

// These edits of the weights keep a trained network's meaning when the scale of its
// inputs or values changes, as when it is fine-tuned.

// RescaleValues changes the critic's output from v to scale·v + shift.
func (n *Network) RescaleValues(scale, shift float64) {
	head := n.Critic[len(n.Critic)-1]
	weights := head.Weight.Of(n.Params)
	bias := &head.Bias.Of(n.Params)[0]
	for i, w := range weights {
		weights[i] = float32(scale * float64(w))
	}
	*bias = float32(scale*float64(*bias) + shift)
	n.Refresh()
}

// ShiftInput changes the biases so that the network's output for x − shift is what it
// was for x, where x is one element of the vector. The critic's own values count from
// [Spec.Inputs] on.
func (n *Network) ShiftInput(input int, shift float64) {
	if n.gridOf(input) >= 0 { // A grid's cells share their biases.
		n.GridShift.Of(n.Params)[input] += float32(shift)
		return
	}
	n.eachWeightOf(input, func(weight, bias *float32) {
		*bias += float32(shift * float64(*weight))
	})
}

// DisconnectInput makes the network behave as if one element of the vector were always
// value, by zeroing its weights. Training can connect it again. Call Refresh afterwards.
//
// The cells of a grid's channel share their weights. Those are zeroed once every cell
// has been disconnected at about the same value.
func (n *Network) DisconnectInput(input int, value float64) {
	if grid := n.gridOf(input); grid >= 0 {
		n.disconnectCell(grid, input, value)
		return
	}
	n.ShiftInput(input, value)
	n.eachWeightOf(input, func(weight, _ *float32) { *weight = 0 })
}

func (n *Network) disconnectCell(index, input int, value float64) {
	const tolerance = 1e-3
	if n.constantCells == nil {
		n.constantCells = map[int]float64{}
	}
	value += float64(n.GridShift.Of(n.Params)[input])
	n.constantCells[input] = value

	grid := n.Grids[index]
	channel := grid.channelOf(input)
	// Inputs come in order, so this search seldom goes beyond the last cell.
	for cell := grid.Height*grid.Width - 1; cell >= 0; cell-- {
		other, isConstant := n.constantCells[grid.element(cell, channel)]
		if !isConstant || math.Abs(other-value) > tolerance {
			return
		}
	}
	first := &n.GridConvolutions[index][0]
	biases := first.Bias.Of(n.Params)
	for filter := range biases {
		for pixel := range slices.Chunk(first.weights(n.Params).Row(filter), grid.Channels()) {
			biases[filter] += float32(value * float64(pixel[channel]))
			pixel[channel] = 0
		}
	}
}

// eachWeightOf visits the weights that multiply an element of the vector that is in no grid,
// each with its unit's bias.
func (n *Network) eachWeightOf(input int, visit func(weight, bias *float32)) {
	layers, column := n.readersOf(input)
	for _, layer := range layers {
		weights := layer.weights(n.Params)
		biases := layer.Bias.Of(n.Params)
		for unit := range biases {
			visit(&weights.Row(unit)[column], &biases[unit])
		}
	}
}

// readersOf returns the layers that an element goes into, and its column in their weights.
func (n *Network) readersOf(input int) (layers []Dense, column int) {
	if input >= n.Inputs {
		return n.Critic[:1], n.Actor[0].In + input - n.Inputs
	}
	fromEnd := n.Inputs - input
	for _, grid := range n.Grids {
		if grid.Start > input {
			fromEnd -= grid.Size()
		}
	}
	layers = n.vectorReaders()
	return layers, layers[0].In - fromEnd // The vector follows any features of pictures.
}

// vectorReaders returns the layers that the vector goes into.
func (n *Network) vectorReaders() []Dense {
	switch {
	case len(n.Encoders) > 0 && !n.HasPictures():
		return n.Encoders
	case len(n.LSTMs) > 0:
		return []Dense{n.LSTMs[0].Input}
	}
	return []Dense{n.Actor[0], n.Critic[0]}
}
