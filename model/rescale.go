package model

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
// was for x, where x is one element of the observation's vector.
func (n *Network) ShiftInput(input int, shift float64) {
	n.eachWeightOf(input, func(weight, bias *float32) {
		*bias += float32(shift * float64(*weight))
	})
}

// DisconnectInput makes the network behave as if one element of the vector were always
// value, by zeroing its weights. Training can connect it again. Call Refresh afterwards.
func (n *Network) DisconnectInput(input int, value float64) {
	n.ShiftInput(input, value)
	n.eachWeightOf(input, func(weight, _ *float32) { *weight = 0 })
}

// eachWeightOf visits the weights that multiply an element of the vector, each with its unit's bias.
func (n *Network) eachWeightOf(input int, visit func(weight, bias *float32)) {
	for _, layer := range n.vectorReaders() {
		weights := layer.weights(n.Params)
		biases := layer.Bias.Of(n.Params)
		column := layer.In - n.Inputs + input // The vector follows any features of an image.
		for unit := range biases {
			visit(&weights.Row(unit)[column], &biases[unit])
		}
	}
}

// vectorReaders returns the layers that the vector goes into.
func (n *Network) vectorReaders() []Dense {
	switch {
	case len(n.Encoders) > 0 && n.Image.Size() == 0:
		return n.Encoders
	case len(n.LSTMs) > 0:
		return []Dense{n.LSTMs[0].Input}
	}
	return []Dense{n.Actor[0], n.Critic[0]}
}
