// Package device defines the coarse kernels that networks are written against.
// Packages cpu and cuda implement them.
//
// This package is not part of ppotui's stable API, and may change.
package device

import "errors"

// ErrWrongResult is the cause when a device does not compute what its reference does.
var ErrWrongResult = errors.New("it computes wrongly")

// Activation names a hidden layer's nonlinearity.
type Activation string

// The activations.
const (
	Linear Activation = ""
	Tanh   Activation = "tanh"
	ReLU   Activation = "relu"
	// ELU is x above 0, and eˣ − 1 below (Clevert et al., 2016).
	ELU Activation = "elu"
)

// Slices says how many samples should go through a network at once.
type Slices struct {
	// Rows is the usual number. With an LSTM it rises to make MinChunks chunks.
	Rows, MinChunks int
	// MaxBytes bounds a slice's working memory, whatever the others say.
	MaxBytes int
}

// Device runs kernels on its own memory. The destination comes first, and shapes
// must agree. Every sum has a fixed order, and a NaN in gives a NaN out.
//
// Work may be queued. A failure is kept for [Memory.Wait] to report, and all
// later work is dropped. The kernels of a forward pass and the methods of [Memory]
// may be called from several goroutines at once.
type Device interface {
	Memory
	// Name describes the device to the user.
	Name() string
	// Slices says how much of a minibatch suits the device.
	Slices() Slices

	// Dense sets y = act(x·w + bias). bias may be nil. A row's result never depends on the other rows.
	Dense(y, x, w Matrix, bias []float32, act Activation)
	// AddTransposedMatMul adds aᵀ·b to c.
	AddTransposedMatMul(c, a, b Matrix)

	// These three are a training pass's. They may order their sums to suit the number of rows,
	// and may round their factors to 11 bits.

	// DenseForward is Dense.
	DenseForward(y, x, w Matrix, bias []float32, act Activation)
	// DenseBackward sets dx = dy·w, times act's derivative at the point where its output is x.
	DenseBackward(dx, dy, w, x Matrix, act Activation)
	// AddDenseGrads adds dyᵀ·x to dw, and every row of dy to dBias.
	AddDenseGrads(dw Matrix, dBias []float32, dy, x Matrix)

	// Transpose sets dst = srcᵀ.
	Transpose(dst, src Matrix)
	// Gather copies the listed rows of src to dst.
	Gather(dst, src Matrix, rows []int32)
	// GatherColumns copies the listed columns of those rows to dst, and adds to each its
	// element of shift, which is as long as a row of src.
	GatherColumns(dst, src Matrix, shift []float32, rows, columns []int32)
	// CopyColumns copies count columns of src, starting at from, to dst's, starting at to.
	CopyColumns(dst, src Matrix, to, from, count int)
	// Add adds x to sum.
	Add(sum, x []float32)

	// GatherImages copies the listed images to dst, times 1/255.
	GatherImages(dst Matrix, src Images, rows []int32)
	// GatherCenteredImages is GatherImages, but turns each result x into
	// [Contrast]·(x − m) + m − ½, where m is the mean of x's channel in its image.
	GatherCenteredImages(dst Matrix, src Images, rows []int32, channels int)
	// Unfold is im2col: it gives patches a row for each position of the window in each
	// image of x, in reading order. That turns a convolution into Dense.
	Unfold(patches, x Matrix, w Window)
	// Fold is Unfold's backward pass. It sets each element of dx to the sum of its
	// copies in dPatches, or to 0 where x, the output of a ReLU, is 0.
	Fold(dx, dPatches, x Matrix, w Window)

	// LSTM takes one time step. recurrent is the previous output's part of the gates' sums.
	LSTM(c LSTMStep, recurrent Matrix)
	// LSTMBackward is its backward pass. It reads neither Output nor the next state.
	LSTMBackward(c LSTMStep, grads LSTMGrads)

	// StandardizeAdvantages has the loss see a minibatch's advantages with mean 0
	// and sample standard deviation 1. One sample has no deviation, and stays as it is.
	StandardizeAdvantages(batch *Minibatch)
	// Loss evaluates the PPO loss, whose equations are in package model's loss.go, on the
	// networks' outputs for a minibatch. It sets the gradients by the outputs, and adds
	// to that by the log-std and to [Control.Pending].
	Loss(grads, outputs *Heads, batch *Minibatch)
	// AdamW clips the gradients' norm, applies them with AdamW as PyTorch computes
	// it, and projects the log-std back into its bounds. Gradients that are not
	// finite change nothing. Either way it zeroes them and updates [Control.Stats].
	AdamW(p *Parameters, control []Control)

	// Replay runs the kernels that queue launches. A device may record them once for each
	// key.Params, and replay the recording for as long as the rest of the key stays the same.
	Replay(key GraphKey, queue func())
}

// Splittable is a local device whose loss and step can be taken in parts, so that two
// such devices can train an actor and a critic at once. The parts give the same bits
// as the whole.
type Splittable interface {
	Device
	// PolicyLoss and ValueLoss together are Loss. Each reads only its own outputs.
	PolicyLoss(grads, outputs *Heads, batch *Minibatch)
	ValueLoss(grads, outputs *Heads, batch *Minibatch)
	// SquaredNorm sums some gradients' squares.
	SquaredNorm(grads []float32) float64
	// AdamWWithNorm is AdamW, given that sum for all the gradients.
	// p may be a part of the parameters.
	AdamWWithNorm(p *Parameters, control []Control, squaredNorm float64)
}

// GraphKey is all that decides which kernels an epoch launches, and their operands.
type GraphKey struct {
	Params                           *Parameters
	Minibatches, Accumulation, Scope int
	// RotatedLayers counts the weight matrices that SOAP rotates.
	RotatedLayers int
}
