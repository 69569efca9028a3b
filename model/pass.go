package model

import "github.com/ppotui/ppotui/model/device"

// pass is the working space for running a network on some chunks of steps at a time.
type pass struct {
	*Replica
	trunk, actor, critic chain
	lstms                []*lstm
	learns               bool

	// These are the samples in hand. Images stay in source until they are needed.
	source      *device.Inputs
	rows        []int32
	obs, states device.Matrix
	continues   []float32
}

func newPass(r *Replica, chunks, length int, learns bool) *pass {
	net, rows := r.net, chunks*length
	p := &pass{Replica: r, learns: learns}
	p.obs, p.states, p.continues = p.matrix(rows, net.Inputs), p.matrix(chunks, net.StateSize()), device.Make[float32](r.device, rows)
	add := func(c *chain, s stage, width int, act device.Activation) {
		*c = append(*c, link{s, act, p.matrix(rows, width), p.gradient(rows, width)})
	}
	addDense := func(c *chain, layers []Dense) {
		for i := range layers {
			add(c, dense{r, &layers[i]}, layers[i].Out, layers[i].Activation)
		}
	}

	if n := len(net.Convolutions); n > 0 {
		add(&p.trunk, newConvolutions(p, rows), net.Convolutions[n-1].Features(), device.ReLU)
	} else if net.Image.Size() > 0 {
		add(&p.trunk, pixels{p}, net.Image.Size(), device.Linear)
	}
	addDense(&p.trunk, net.Encoders)
	if net.Image.Size() > 0 && net.Inputs > 0 {
		add(&p.trunk, join{p}, p.trunk[len(p.trunk)-1].output.Cols+net.Inputs, device.ReLU)
	}
	for i := range net.LSTMs {
		p.lstms = append(p.lstms, newLSTM(p, i, rows, chunks))
		add(&p.trunk, p.lstms[i], net.LSTMSize, device.Linear)
	}
	addDense(&p.actor, net.Actor)
	addDense(&p.critic, net.Critic)
	return p
}

func (p *pass) matrix(rows, cols int) device.Matrix { return device.MakeMatrix(p.device, rows, cols) }

// gradient is a matrix that only a pass that learns needs.
func (p *pass) gradient(rows, cols int) device.Matrix {
	if !p.learns {
		return device.Matrix{}
	}
	return p.matrix(rows, cols)
}

// features takes up some samples, and runs the trunk on them.
func (p *pass) features(source *device.Inputs, rows, chunks []int32) device.Matrix {
	p.source, p.rows, p.obs, p.states = source, rows, p.obs.Slice(0, len(rows)), p.states.Slice(0, len(chunks))
	if p.obs.Cols > 0 {
		p.device.Gather(p.obs, source.Obs, rows)
	}
	if p.states.Cols > 0 {
		p.device.Gather(p.states, source.States, chunks)
	}
	return p.trunk.forward(p.obs)
}

// Backend differentiates the PPO loss.
type Backend interface {
	// Accumulate adds the gradient of some samples' loss to grads, which is laid
	// out like the network's parameters, and the loss to the pending sums.
	Accumulate(grads []float32, batch *device.Minibatch) error
}

// native is the [Backend] whose gradients are derived by hand.
type native struct {
	*pass
	outputs, grads device.Heads
	// fromCritic is the critic's share of the gradient by the features.
	fromCritic device.Matrix
}

func newNative(r *Replica, chunks, length int) *native {
	b := &native{pass: newPass(r, chunks, length, true)}
	if r.net.HasTrunk() {
		b.fromCritic = b.matrix(chunks*length, r.net.Critic[0].In)
	}
	choices := device.NewMirror(r.device, r.net.Choices)
	choices.Upload()
	b.outputs = device.Heads{LogStd: r.net.LogStd.Of(r.params.Device), Choices: choices.Device}
	return b
}

func (b *native) Accumulate(grads []float32, batch *device.Minibatch) error {
	rows := len(batch.Rows)
	if len(b.lstms) > 0 {
		b.device.Gather(device.Column(b.continues[:rows]), device.Column(batch.Continues), batch.Rows)
	}
	x := b.features(&batch.Inputs, batch.Rows, batch.Chunks)
	b.outputs.Policy, b.outputs.Values = b.actor.forward(x), b.critic.forward(x).Data

	b.grads.Policy, b.grads.Values, b.grads.LogStd = b.actor.outputGrad(rows), b.critic.outputGrad(rows).Data, b.net.LogStd.Of(grads)
	b.device.Loss(&b.grads, &b.outputs, batch)

	var none, dx, fromCritic device.Matrix
	act := device.Linear
	if len(b.trunk) > 0 {
		dx, fromCritic, act = b.trunk.outputGrad(rows), b.fromCritic.Slice(0, rows), b.trunk[len(b.trunk)-1].activation
	}
	b.critic.backward(grads, fromCritic, x, act)
	b.actor.backward(grads, dx, x, act)
	if len(b.trunk) > 0 {
		b.device.Add(dx.Data, fromCritic.Data)
		b.trunk.backward(grads, none, b.obs, device.Linear)
	}
	return nil
}
