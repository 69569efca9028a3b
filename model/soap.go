package model

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// SOAP (Vyas et al., 2024) is [AdamW] in other coordinates. A layer's weights W have the
// gradient G, with a row for each output and a column for each input. The rows of U are
// the eigenvectors of Σ G·Gᵀ, and those of V the eigenvectors of Σ Gᵀ·G. A step is
//
//	G′ = U·G·Vᵀ
//	W′ = U·W·Vᵀ
//	W′ ← AdamW(W′, G′)
//	W  = Uᵀ·W′·V
//
// Adam gives each coordinate its own step size, which helps most where their gradients are
// uncorrelated, as those of G′ nearly are. A rotation changes neither the gradient's norm nor
// the weight decay, so the kernel is AdamW's own. Biases and the log-std are not rotated.

// RefreshInterval is the number of optimiser steps from one estimate of U and V to the next.
const RefreshInterval = 32

// SOAPLayer is SOAP's state for one weight matrix. Its moments are [AdamW]'s, in the rotated coordinates.
type SOAPLayer struct {
	*Dense
	// Outputs is U, and Inputs is V.
	Outputs, Inputs Eigenbasis

	// rotated is W′ during an epoch, and scratch is as large.
	rotated, scratch device.Matrix
}

// UseSOAP has the learner rotate every weight matrix. Call it before [Learner.Upload].
func (l *Learner) UseSOAP() {
	dev, net := l.replica.device, l.replica.net
	for i := range net.DenseLayers {
		layer := &net.DenseLayers[i]
		l.SOAP = append(l.SOAP, SOAPLayer{
			Dense:   layer,
			Outputs: newEigenbasis(dev, layer.Out),
			Inputs:  newEigenbasis(dev, layer.In),
			rotated: device.MakeMatrix(dev, layer.Out, layer.In),
			scratch: device.MakeMatrix(dev, layer.Out, layer.In),
		})
	}
}

// soap is the rotations of some layers on one device. Without layers, its methods do nothing.
type soap struct {
	device device.Device
	layers []*SOAPLayer
	// params is all the network's parameters, whichever layers these are.
	params *device.Parameters
}

// chooseLayers takes those of the learner's layers that are among some others, unless the plan freezes them.
func (s *soap) chooseLayers(l *Learner, among []Dense) {
	s.layers = s.layers[:0]
	for i := range l.SOAP {
		offset := l.SOAP[i].Weight.Offset
		isListed := slices.ContainsFunc(among, func(layer Dense) bool { return layer.Weight.Offset == offset })
		isActors := s.params.ActorStart <= offset && offset < s.params.ActorEnd
		isFrozen := isActors && l.plan.FreezeActor
		if isListed && !isFrozen {
			s.layers = append(s.layers, &l.SOAP[i])
		}
	}
}

// beginEpoch works out W′.
func (s *soap) beginEpoch() {
	for _, layer := range s.layers {
		layer.rotate(s.device, layer.rotated, layer.weights(s.params.Values))
	}
}

// rotateGradients adds each G to the covariances, and replaces it with G′.
func (s *soap) rotateGradients() {
	for _, layer := range s.layers {
		gradient := layer.weights(s.params.Grads)
		layer.Inputs.observe(s.device, gradient)
		if layer.Outputs.Size > 0 {
			transposed := layer.scratch.Reshape(layer.In, layer.Out)
			s.device.Transpose(transposed, gradient)
			layer.Outputs.observe(s.device, transposed)
		}
		layer.rotate(s.device, gradient, gradient)
	}
}

// beforeStep puts W′ in the place of W, for AdamW to move.
func (s *soap) beforeStep() {
	for _, layer := range s.layers {
		copyMatrix(s.device, layer.weights(s.params.Values), layer.rotated)
	}
}

// afterStep keeps the new W′, and puts the new W in its place.
func (s *soap) afterStep() {
	for _, layer := range s.layers {
		weights := layer.weights(s.params.Values)
		copyMatrix(s.device, layer.rotated, weights)
		layer.rotateBack(s.device, weights, weights)
	}
}

// refresh estimates U and V again on the host, and takes Adam's first moment to the new
// coordinates. The second moment stays: most eigenvectors turn only a little, and it soon
// catches up with the rest.
func (s *soap) refresh(host device.Device) {
	if len(s.layers) == 0 {
		return
	}
	for _, layer := range s.layers {
		layer.Outputs.download()
		layer.Inputs.download()
	}
	_ = s.device.Wait() // The epoch's last wait reports a failure again.
	for _, layer := range s.layers {
		moment := layer.weights(s.params.M)
		layer.rotateBack(s.device, moment, moment)
		layer.Outputs.refresh(s.device, host)
		layer.Inputs.refresh(s.device, host)
		layer.rotate(s.device, moment, moment)
	}
}

// isRefreshDue reports whether the bases are estimated again after an epoch. They start as the
// identity, so each of a run's first epochs brings them closer.
func isRefreshDue(stepsBefore int64, epochSteps int) bool {
	stepsAfter := stepsBefore + int64(epochSteps)
	return stepsBefore < RefreshInterval || stepsBefore/RefreshInterval < stepsAfter/RefreshInterval
}

// rotate sets dst = U·src·Vᵀ.
func (s *SOAPLayer) rotate(dev device.Device, dst, src device.Matrix) {
	s.transform(dev, dst, s.Outputs.vectors(), src, s.Inputs.transposed)
}

// rotateBack sets dst = Uᵀ·src·V.
func (s *SOAPLayer) rotateBack(dev device.Device, dst, src device.Matrix) {
	s.transform(dev, dst, s.Outputs.transposed, src, s.Inputs.vectors())
}

// transform sets dst = left·src·right, where an empty matrix stands for the identity. dst may be src.
func (s *SOAPLayer) transform(dev device.Device, dst, left, src, right device.Matrix) {
	if left.Rows > 0 {
		multiply(dev, s.scratch, left, src)
	} else {
		copyMatrix(dev, s.scratch, src)
	}
	if right.Rows > 0 {
		multiply(dev, dst, s.scratch, right)
	} else {
		copyMatrix(dev, dst, s.scratch)
	}
}

// multiply sets c = a·b.
func multiply(dev device.Device, c, a, b device.Matrix) { dev.Dense(c, a, b, nil, device.Linear) }

func copyMatrix(dev device.Device, dst, src device.Matrix) { dev.CopyColumns(dst, src, 0, 0, src.Cols) }
