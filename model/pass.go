package model

import "github.com/ppotui/ppotui/model/device"

// pass is the working memory for running a network on a few chunks at a time.
type pass struct {
	*Replica
	trunk, actor, critic chain
	lstms                []*lstm
	// training says that there is memory for gradients too.
	training bool

	// These are the current samples, which are some rows of source. Their images are
	// copied from there only when a stage needs them.
	source      *device.Inputs
	rows        []int32
	obs, states device.Matrix
	continues   []float32
}

func newPass(r *Replica, chunks, length int, training bool) *pass {
	net := r.net
	rows := chunks * length
	p := &pass{Replica: r, training: training}
	p.obs = p.matrix(rows, net.Inputs)
	p.states = p.matrix(chunks, net.StateSize())
	p.continues = device.Make[float32](r.device, rows)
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
		width := p.trunk[len(p.trunk)-1].output.Cols + net.Inputs
		add(&p.trunk, concat{p}, width, device.ReLU)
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

// gradient is like matrix, but returns an empty one unless the pass is for training.
func (p *pass) gradient(rows, cols int) device.Matrix {
	if !p.training {
		return device.Matrix{}
	}
	return p.matrix(rows, cols)
}

// features gathers some rows of source, and the states of their chunks, and runs the trunk on them.
func (p *pass) features(source *device.Inputs, rows, chunks []int32) device.Matrix {
	p.source = source
	p.rows = rows
	p.obs = p.obs.Slice(0, len(rows))
	p.states = p.states.Slice(0, len(chunks))
	if p.obs.Cols > 0 {
		p.device.Gather(p.obs, source.Obs, rows)
	}
	if p.states.Cols > 0 {
		p.device.Gather(p.states, source.States, chunks)
	}
	return p.trunk.forward(p.obs)
}
