package model

import (
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/internal/partner"
)

// twoCores trains an actor and a critic that share no layer on a core each. They have only
// the gradient's norm in common, so they synchronise once for each optimiser step. Each
// keeps its weights and its moments in its own core's cache.
type twoCores struct {
	learner       *Learner
	actor, critic *half
	// partner advances the critic while the learner's goroutine calls advanceActor.
	partner      *partner.Partner
	advanceActor func()
	// replaces is the backend whose work this does. A learner with another trains on one core.
	replaces Backend

	// nextStep is the optimiser step to differentiate next, and squaredNorm is that of
	// the previous step's gradient.
	nextStep    int
	squaredNorm float64
}

// half is the [Backend] for the actor alone, or for the critic alone.
type half struct {
	paramGroup
	*native
	device  device.Splittable
	layers  []Dense
	control [1]device.Control
}

// UseSecondCore has a second device train the critic, if the network has no trunk and the learner
// is on a local device without ranks. It changes no result. The learner must then be closed.
func (l *Learner) UseSecondCore(second device.Splittable) {
	first, splittable := l.replica.device.(device.Splittable)
	net := l.replica.net
	all := &l.whole.params
	if !splittable || net.HasTrunk() || l.ranks != nil {
		return
	}
	actor := l.newHalf(first, net.Actor, 0, all.ActorEnd)
	actor.params.LogStd = all.LogStd
	actor.params.ActorEnd = all.ActorEnd
	critic := l.newHalf(second, net.Critic, all.ActorEnd, net.Size)
	critic.criticOnly = true

	t := &twoCores{learner: l, replaces: l.Backend, actor: actor, critic: critic}
	t.advanceActor = func() { t.advance(actor) }
	t.partner = partner.New(func() { t.advance(critic) })
	l.twoCores = t
}

// newHalf returns the half for some layers, whose parameters lie from start up to end.
func (l *Learner) newHalf(dev device.Splittable, layers []Dense, start, end int) *half {
	all := &l.whole.params
	h := &half{native: newNative(l.replica.net.On(dev), l.sliceChunks, 1), device: dev, layers: layers}
	h.params = device.Parameters{
		Values: all.Values[start:end],
		Grads:  all.Grads[start:end],
		M:      all.M[start:end],
		V:      all.V[start:end],
	}
	h.batch = device.Minibatch{Samples: l.whole.batch.Samples, Control: h.control[:], Bounds: l.whole.batch.Bounds}
	h.soap = soap{device: dev, params: all}
	return h
}

// Close releases the second core.
func (l *Learner) Close() {
	if l.twoCores != nil {
		l.twoCores.partner.Close()
		l.twoCores = nil
	}
}

func (t *twoCores) epoch(control *device.Control) {
	t.actor.control[0] = *control
	t.critic.control[0] = *control
	// One round more than there are steps applies the last gradient.
	for step := range len(t.learner.steps) + 1 {
		t.nextStep = step
		t.partner.Beside(t.advanceActor)
		t.squaredNorm = t.actor.device.SquaredNorm(t.learner.whole.params.Grads)
	}
	*control = t.actor.control[0]
	control.Stats.Losses.Value = t.critic.control[0].Stats.Losses.Value
}

// advance applies a half's gradient from the previous step, and computes that of the next.
func (t *twoCores) advance(h *half) {
	l := t.learner
	if t.nextStep == 0 {
		h.soap.chooseLayers(l, h.layers)
		h.soap.beginEpoch()
	} else {
		h.soap.beforeStep()
		h.device.AdamWWithNorm(&h.params, h.batch.Control, t.squaredNorm)
		h.soap.afterStep()
		h.transpose(h.layers)
	}
	if t.nextStep < len(l.steps) {
		_ = l.accumulateGradient(&h.paramGroup, h, l.whole.params.Grads, t.nextStep) // A half cannot fail.
		h.soap.rotateGradients()
	} else if l.refreshesBases {
		h.soap.refresh(h.device)
	}
}

// Accumulate implements [Backend].
func (h *half) Accumulate(grads []float32, batch *device.Minibatch) error {
	x := h.features(&batch.Inputs, batch.Rows, batch.Chunks)
	if h.criticOnly {
		x = h.criticInput(x, &batch.Inputs, batch.Rows)
		h.outputs.Values = h.critic.forward(x).Data
		h.outputGrads.Values = h.critic.outputGrad(x.Rows).Data
		h.device.ValueLoss(&h.outputGrads, &h.outputs, batch)
		h.critic.backward(grads, device.Matrix{}, x, device.Linear)
		return nil
	}
	h.outputs.Policy = h.maskedPolicy(x, batch)
	h.outputGrads.Policy = h.actor.outputGrad(x.Rows)
	h.outputGrads.LogStd = h.net.LogStd.Of(grads)
	h.device.PolicyLoss(&h.outputGrads, &h.outputs, batch)
	h.actor.backward(grads, device.Matrix{}, x, device.Linear)
	return nil
}
