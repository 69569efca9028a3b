package model

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// stage is a layer at work on a device. As everywhere in a backward pass, the
// gradient by an output is the one from before its activation.
type stage interface {
	forward(y, x device.Matrix)
	// backward adds to the parameters' gradients, for the input that forward last
	// saw. Unless dx is empty it sets that too, given the activation that gave x.
	backward(grads []float32, dx, dy, x device.Matrix, act device.Activation)
}

// chain is some stages in a row, with room for their outputs and those outputs' gradients.
type chain []link

type link struct {
	stage
	activation   device.Activation
	output, grad device.Matrix
}

// forward returns the last output, which the next call overwrites.
func (c chain) forward(x device.Matrix) device.Matrix {
	for i := range c {
		y := c[i].output.Slice(0, x.Rows)
		c[i].forward(y, x)
		x = y
	}
	return x
}

// outputGrad returns where the gradient by the last output goes before backward.
func (c chain) outputGrad(rows int) device.Matrix { return c[len(c)-1].grad.Slice(0, rows) }

// backward is that of a stage, for the whole chain.
func (c chain) backward(grads []float32, dx, x device.Matrix, act device.Activation) {
	dy := c.outputGrad(x.Rows)
	for i := range slices.Backward(c[1:]) {
		below := &c[i]
		grad := below.grad.Slice(0, x.Rows)
		c[i+1].backward(grads, grad, dy, below.output.Slice(0, x.Rows), below.activation)
		dy = grad
	}
	c[0].backward(grads, dx, dy, x, act)
}

// dense is a [Dense] at work.
type dense struct {
	*Replica
	*Dense
}

func (d dense) forward(y, x device.Matrix) {
	d.device.Dense(y, x, d.Dense.transposed(d.Replica.transposed), d.Bias.Of(d.params.Device), d.Activation)
}

func (d dense) backward(grads []float32, dx, dy, x device.Matrix, act device.Activation) {
	d.device.AddTransposedMatMul(d.weights(grads), dy, x)
	d.device.AddRows(d.Bias.Of(grads), dy)
	if dx.Rows > 0 {
		d.pullBack(dx, dy, x, act)
	}
}

// pullBack is the part of backward that sets dx.
func (d dense) pullBack(dx, dy, x device.Matrix, act device.Activation) {
	d.device.DenseBackward(dx, dy, d.weights(d.params.Device), x, act)
}

// join appends the vector to an image's features.
type join struct{ *pass }

func (j join) forward(y, x device.Matrix) {
	j.device.CopyColumns(y, x, 0, 0, x.Cols)
	j.device.CopyColumns(y, j.obs, x.Cols, 0, j.obs.Cols)
}

func (j join) backward(_ []float32, dx, dy, _ device.Matrix, _ device.Activation) {
	j.device.CopyColumns(dx, dy, 0, 0, dx.Cols)
}
