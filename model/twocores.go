package model

import (
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/internal/partner"
)

// halves trains an actor and a critic that share no layer on two cores. All that joins
// them is the gradient's norm, so they meet once a step. Each keeps its weights and its
// moments in its own core's cache.
type halves struct {
	learner       *Learner
	actor, critic *half
	partner       *partner.Partner
	// replaces is the backend whose work this is, and own the actor's turn, bound only once.
	replaces Backend
	own      func()

	// A turn applies the last step, whose gradient had this norm, and then differentiates
	// the one whose index is next.
	next        int
	squaredNorm float64
}

// half is the [Backend] for the actor or the critic.
type half struct {
	lane
	*native
	device  device.Splittable
	layers  []Dense
	control [1]device.Control
}

// UseSecondCore has a second device train the critic, if the network has no trunk and the learner
// is on a local device by itself. It changes no result. The learner must then be closed.
func (l *Learner) UseSecondCore(second device.Splittable) {
	first, divisible := l.replica.device.(device.Splittable)
	net, all := l.replica.net, &l.whole.params
	if !divisible || net.HasTrunk() || l.ranks != nil {
		return
	}
	newHalf := func(dev device.Splittable, layers []Dense, start, end int) *half {
		h := &half{native: newNative(net.On(dev), l.width, 1), device: dev, layers: layers}
		h.params = device.Parameters{Values: all.Values[start:end], Grads: all.Grads[start:end], M: all.M[start:end], V: all.V[start:end]}
		h.batch = device.Minibatch{Samples: l.whole.batch.Samples, Control: h.control[:]}
		return h
	}
	h := &halves{learner: l, replaces: l.Backend, actor: newHalf(first, net.Actor, 0, all.ActorEnd), critic: newHalf(second, net.Critic, all.ActorEnd, net.Size)}
	h.actor.params.LogStd, h.actor.params.ActorEnd, h.critic.valuesOnly = all.LogStd, all.ActorEnd, true
	h.own, h.partner = func() { h.turn(h.actor) }, partner.New(func() { h.turn(h.critic) })
	l.halves = h
}

// Close releases the second core.
func (l *Learner) Close() {
	if l.halves != nil {
		l.halves.partner.Close()
		l.halves = nil
	}
}

func (h *halves) epoch(control *device.Control) {
	h.actor.control[0], h.critic.control[0] = *control, *control
	for h.next = 0; h.next <= len(h.learner.steps); h.next++ {
		h.partner.Beside(h.own)
		h.squaredNorm = h.actor.device.SquaredNorm(h.learner.whole.params.Grads)
	}
	*control = h.actor.control[0]
	control.Stats.Losses.Value = h.critic.control[0].Stats.Losses.Value
}

func (h *halves) turn(own *half) {
	l := h.learner
	if h.next > 0 {
		own.device.AdamWWithNorm(&own.params, own.batch.Control, h.squaredNorm)
		own.transpose(own.layers)
	}
	if h.next < len(l.steps) {
		_ = l.differentiate(&own.lane, own, l.whole.params.Grads, h.next) // A half has no errors.
	}
}

func (h *half) Accumulate(grads []float32, batch *device.Minibatch) error {
	x, rows, layers := h.features(&batch.Inputs, batch.Rows, batch.Chunks), len(batch.Rows), h.actor
	if h.valuesOnly {
		layers = h.critic
		h.outputs.Values, h.grads.Values = layers.forward(x).Data, layers.outputGrad(rows).Data
		h.device.ValueLoss(&h.grads, &h.outputs, batch)
	} else {
		h.outputs.Policy, h.grads.Policy, h.grads.LogStd = layers.forward(x), layers.outputGrad(rows), h.net.LogStd.Of(grads)
		h.device.PolicyLoss(&h.grads, &h.outputs, batch)
	}
	layers.backward(grads, device.Matrix{}, x, device.Linear)
	return nil
}
