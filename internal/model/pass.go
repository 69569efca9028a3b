package model

import "github.com/ppotui/ppotui/internal/device"

// pass is the working space for running one stack of layers on some rows at a time.
type pass struct {
	*Replica
	layers []Dense
	// outputs holds each layer's result, and grads the loss's gradient by it.
	outputs, grads []device.Matrix
}

func newPass(r *Replica, layers []Dense, rows int) pass {
	p := pass{Replica: r, layers: layers}
	p.outputs = p.newOutputs(rows)
	return p
}

func (p *pass) newOutputs(rows int) []device.Matrix {
	outputs := make([]device.Matrix, len(p.layers))
	for i, layer := range p.layers {
		outputs[i] = device.MakeMatrix(p.device, rows, layer.Out)
	}
	return outputs
}

// forward returns the last layer's output, which the next call overwrites.
func (p *pass) forward(x device.Matrix) device.Matrix {
	for i := range p.layers {
		layer, y, act := &p.layers[i], p.outputs[i].Slice(0, x.Rows), p.net.Activation
		if i == len(p.layers)-1 {
			act = device.Linear
		}
		p.device.Dense(y, x, layer.transposed(p.transposed), layer.Bias.Of(p.params.Device), act)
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
	dy := p.outputGrad(input.Rows)
	for i := len(p.layers) - 1; i >= 0; i-- {
		layer, x := &p.layers[i], input
		if i > 0 {
			x = p.outputs[i-1].Slice(0, input.Rows)
		}
		p.device.AddTransposedMatMul(layer.weights(paramGrads), dy, x)
		p.device.AddRows(layer.Bias.Of(paramGrads), dy)
		if i > 0 {
			dx := p.grads[i-1].Slice(0, input.Rows)
			p.device.DenseBackward(dx, dy, layer.weights(p.params.Device), x, p.net.Activation)
			dy = dx
		}
	}
}

// Backend differentiates the PPO loss.
type Backend interface {
	// Accumulate adds the gradient of a minibatch's loss to grads, which is laid
	// out like the network's parameters, and the loss to the pending sums.
	Accumulate(grads []float32, batch *device.Minibatch) error
}

// native is the [Backend] whose gradients are derived by hand. A minibatch goes
// through in slices, which bounds its working memory.
type native struct {
	actor, critic pass
	obs           device.Matrix

	slice          device.Minibatch
	outputs, grads device.Heads
}

func newNative(r *Replica, mostRows int) *native {
	net, rows := r.net, min(mostRows, r.device.SliceRows())
	b := &native{
		actor:  newPass(r, net.Actor, rows),
		critic: newPass(r, net.Critic, rows),
		obs:    device.MakeMatrix(r.device, rows, net.Inputs),
	}
	b.actor.grads, b.critic.grads = b.actor.newOutputs(rows), b.critic.newOutputs(rows)
	choices := device.NewMirror(r.device, net.Choices)
	choices.Upload()
	b.outputs = device.Heads{LogStd: net.LogStd.Of(r.params.Device), Choices: choices.Device}
	return b
}

func (b *native) Accumulate(grads []float32, batch *device.Minibatch) error {
	dev := b.actor.device
	b.slice, b.grads.LogStd = *batch, b.actor.net.LogStd.Of(grads)
	for start := 0; start < len(batch.Rows); start += b.obs.Rows {
		b.slice.Rows = batch.Rows[start:min(start+b.obs.Rows, len(batch.Rows))]
		obs := b.obs.Slice(0, len(b.slice.Rows))
		dev.Gather(obs, batch.Obs, b.slice.Rows)

		b.outputs.Policy, b.outputs.Values = b.actor.forward(obs), b.critic.forward(obs).Data
		b.grads.Policy, b.grads.Values = b.actor.outputGrad(obs.Rows), b.critic.outputGrad(obs.Rows).Data
		dev.Loss(&b.grads, &b.outputs, &b.slice)
		b.critic.backward(grads, obs)
		b.actor.backward(grads, obs)
	}
	return nil
}
