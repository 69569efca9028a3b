package model

import "github.com/ppotui/ppotui/model/device"

// The PPO loss (Schulman et al., 2017, equations 7 and 9), with the sign for minimising.
// A sample has a state s, an action a, an advantage A and a return R. Its loss is
//
//	L = PolicyCoef·L_clip + ValueCoef·L_value − EntropyCoef·H + BoundsCoef·L_bounds + FrozenKLCoef·KL(π ‖ π_frozen)
//
// The clipped objective, with ε = Clip:
//
//	r      = π(a|s) / π_old(a|s)
//	L_clip = −min(r·A, clip(r, 1 − ε, 1 + ε)·A)
//
// The value loss, in the second form if ClipValue is set:
//
//	L_value = ½·(V(s) − R)²
//	L_value = ½·max((V(s) − R)², (clip(V(s), V_old − ε, V_old + ε) − R)²)
//
// The entropy bonus, summed over the parts of an action:
//
//	H = log σ + ½·log(2πe)   for a continuous value
//	H = −Σ p·log p           for a discrete choice
//
// A mask is added to the logits first (Huang and Ontañón, 2022), so π, H and the KL are
// all over the options that are allowed.
//
// The bounds loss, as in rl_games, summed over the continuous values:
//
//	L_bounds = (μ − clip(μ, low, high))²
//
// Actions are clipped, so all samples about a mean far beyond a bound act alike. Without this
// term, such a mean would get no gradient to bring it back.
//
// The last term of L is there only when fine-tuning, and keeps the policy near the one
// that it started from. An optimiser step descends the mean of L over its samples.
//
// The coefficients are a [device.Objective]. One kernel, [device.Device.Loss], evaluates
// L and its gradient by the networks' outputs:
//
//   - device/cpu/loss.go has it in plain Go: see clippedSurrogate and valueLoss.
//   - device/cuda/kernels/loss.cuh has the same functions for a GPU.
//   - autodiff/loss.go has it as a gorgonia graph, against which both are tested.

// Backend differentiates the PPO loss.
type Backend interface {
	// Accumulate adds the gradient of some samples' loss to grads, which is laid out
	// like the network's parameters. It adds the loss's terms to [device.Control.Pending].
	Accumulate(grads []float32, batch *device.Minibatch) error
}

// native is the [Backend] whose gradients are derived by hand.
type native struct {
	*pass
	outputs, outputGrads device.Heads
	// criticFeatureGrad is the critic's part of the gradient by the trunk's features. It is the
	// first columns of criticInputGrad, and the same matrix if the critic reads nothing else.
	criticFeatureGrad, criticInputGrad device.Matrix
	// masks is room for the samples' masks.
	masks device.Matrix
}

func newNative(r *Replica, chunks, length int) *native {
	b := &native{pass: newPass(r, chunks, length, true)}
	if r.net.HasTrunk() {
		b.criticInputGrad = b.matrix(chunks*length, r.net.Critic[0].In)
		b.criticFeatureGrad = b.criticInputGrad
		if r.net.CriticInputs > 0 {
			b.criticFeatureGrad = b.matrix(chunks*length, r.net.Actor[0].In)
		}
	}
	if r.net.Masked {
		b.masks = b.matrix(chunks*length, r.net.MaskSize())
	}
	choices := device.NewMirror(r.device, r.net.Choices)
	choices.Upload()
	b.outputs = device.Heads{LogStd: r.net.LogStd.Of(r.params.Device), Choices: choices.Device}
	return b
}

// Accumulate implements [Backend]: a forward pass, the loss, and a backward pass.
func (b *native) Accumulate(grads []float32, batch *device.Minibatch) error {
	rows := len(batch.Rows)
	if len(b.lstms) > 0 {
		b.device.Gather(device.Column(b.continues[:rows]), device.Column(batch.Continues), batch.Rows)
	}
	features := b.features(&batch.Inputs, batch.Rows, batch.Chunks)
	b.outputs.Policy = b.maskedPolicy(features, batch)
	criticInput := b.criticInput(features, &batch.Inputs, batch.Rows)
	b.outputs.Values = b.critic.forward(criticInput).Data

	b.outputGrads.Policy = b.actor.outputGrad(rows)
	b.outputGrads.Values = b.critic.outputGrad(rows).Data
	b.outputGrads.LogStd = b.net.LogStd.Of(grads)
	b.device.Loss(&b.outputGrads, &b.outputs, batch)

	b.backward(grads, features, criticInput)
	return nil
}

// maskedPolicy returns the actor's output, with the samples' masks added.
func (b *native) maskedPolicy(features device.Matrix, batch *device.Minibatch) device.Matrix {
	policy := b.actor.forward(features)
	if b.net.Masked {
		masks := b.masks.Slice(0, policy.Rows)
		b.device.Gather(masks, batch.Masks, batch.Rows)
		b.device.Add(policy.Data, masks.Data)
	}
	return policy
}

// backward propagates the outputs' gradients through the critic, the actor and their trunk.
func (b *native) backward(grads []float32, features, criticInput device.Matrix) {
	var noInputGrad device.Matrix
	if len(b.trunk) == 0 {
		b.critic.backward(grads, noInputGrad, criticInput, device.Linear)
		b.actor.backward(grads, noInputGrad, features, device.Linear)
		return
	}
	featureGrad := b.trunk.outputGrad(features.Rows)
	fromCritic := b.criticFeatureGrad.Slice(0, features.Rows)
	act := b.trunk[len(b.trunk)-1].activation
	criticInputGrad := b.criticInputGrad.Slice(0, features.Rows)
	b.critic.backward(grads, criticInputGrad, criticInput, act)
	if b.net.CriticInputs > 0 {
		b.device.CopyColumns(fromCritic, criticInputGrad, 0, 0, fromCritic.Cols)
	}
	b.actor.backward(grads, featureGrad, features, act)
	b.device.Add(featureGrad.Data, fromCritic.Data)
	b.trunk.backward(grads, noInputGrad, b.obs, device.Linear)
}
