package model

import "github.com/ppotui/ppotui/internal/device"

// sliceRows is the most samples that go through a network at once. It bounds
// working memory, and keeps a small network's activations in the nearest cache.
const sliceRows = 64

// pass is the working space for running one stack of layers.
type pass struct {
	net    *Network
	layers []Dense
	// outputs holds each layer's result, and grads the loss's gradient by it.
	outputs, grads []device.Matrix
}

func newPass(net *Network, layers []Dense) pass {
	return pass{net: net, layers: layers, outputs: newOutputs(layers)}
}

func newOutputs(layers []Dense) []device.Matrix {
	outputs := make([]device.Matrix, len(layers))
	for i, layer := range layers {
		outputs[i] = device.NewMatrix(sliceRows, layer.Out)
	}
	return outputs
}

// forward returns the last layer's output, which the next call overwrites.
func (p *pass) forward(x device.Matrix) device.Matrix {
	net := p.net
	for i := range p.layers {
		layer, y := &p.layers[i], p.outputs[i].Slice(0, x.Rows)
		net.device.MatMul(y, x, layer.transposed(net.transposed), layer.Bias.Of(net.Params))
		if i < len(p.layers)-1 {
			net.device.Activate(y.Data, net.Activation)
		}
		x = y
	}
	return x
}

// outputGrad returns where the gradient by the last output goes before backward.
func (p *pass) outputGrad(rows int) device.Matrix {
	return p.grads[len(p.grads)-1].Slice(0, rows)
}

// backward adds the parameters' gradients for the input that forward last saw.
func (p *pass) backward(paramGrads []float32, input device.Matrix) {
	net, dy := p.net, p.outputGrad(input.Rows)
	for i := len(p.layers) - 1; i >= 0; i-- {
		layer, x := &p.layers[i], input
		if i > 0 {
			x = p.outputs[i-1].Slice(0, input.Rows)
		}
		net.device.AddTransposedMatMul(layer.weights(paramGrads), dy, x)
		net.device.AddRows(layer.Bias.Of(paramGrads), dy)
		if i > 0 {
			dx := p.grads[i-1].Slice(0, input.Rows)
			net.device.MatMul(dx, dy, layer.weights(net.Params), nil)
			net.device.ActivateBackward(dx.Data, x.Data, net.Activation)
			dy = dx
		}
	}
}

// Backend differentiates the PPO loss.
type Backend interface {
	// Accumulate adds the gradient of a minibatch's loss to grads, which is
	// laid out like the network's parameters.
	Accumulate(grads []float32, batch *device.Minibatch) (device.LossSums, error)
}

// Native is the [Backend] whose gradients are derived by hand.
type Native struct {
	actor, critic pass
	obs           device.Matrix

	slice          device.Minibatch
	outputs, grads device.Heads
}

// NewNative returns a backend for net.
func NewNative(net *Network) *Native {
	b := &Native{
		actor:  newPass(net, net.Actor),
		critic: newPass(net, net.Critic),
		obs:    device.NewMatrix(sliceRows, net.Inputs),
	}
	b.actor.grads, b.critic.grads = newOutputs(net.Actor), newOutputs(net.Critic)
	b.outputs = device.Heads{LogStd: net.LogStd.Of(net.Params), Choices: net.Choices}
	return b
}

// Accumulate implements [Backend]. It never fails.
func (b *Native) Accumulate(grads []float32, batch *device.Minibatch) (sums device.LossSums, _ error) {
	net := b.actor.net
	b.slice, b.grads.LogStd = *batch, net.LogStd.Of(grads)
	for start := 0; start < len(batch.Rows); start += sliceRows {
		b.slice.Rows = batch.Rows[start:min(start+sliceRows, len(batch.Rows))]
		obs := b.obs.Slice(0, len(b.slice.Rows))
		net.device.Gather(obs, batch.Obs, b.slice.Rows)

		b.outputs.Policy, b.outputs.Values = b.actor.forward(obs), b.critic.forward(obs).Data
		b.grads.Policy, b.grads.Values = b.actor.outputGrad(obs.Rows), b.critic.outputGrad(obs.Rows).Data
		sums.Add(net.device.Loss(&b.grads, &b.outputs, &b.slice))
		b.critic.backward(grads, obs)
		b.actor.backward(grads, obs)
	}
	return sums, nil
}
