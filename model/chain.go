package model

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// stage is a layer that runs on a device. x is its input and y its output, with a row for
// each sample. dx and dy are the loss's gradients by them, taken before their activations.
type stage interface {
	forward(y, x device.Matrix)
	// backward adds to the parameters' gradients, for the input that forward last saw.
	// Unless dx is empty it sets that too. act is the activation that gave x.
	backward(grads []float32, dx, dy, x device.Matrix, act device.Activation)
}

// chain runs stages one after another, and holds their outputs and those outputs' gradients.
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

// backward is [stage.backward] for the whole chain.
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

// branches is a first stage whose output is that of several others, side by side.
type branches struct {
	device device.Device
	links  []link
}

func (b branches) forward(y, x device.Matrix) {
	at := 0
	for i := range b.links {
		output := b.links[i].output.Slice(0, y.Rows)
		b.links[i].forward(output, x)
		b.device.CopyColumns(y, output, at, 0, output.Cols)
		at += output.Cols
	}
}

func (b branches) backward(grads []float32, _, dy, x device.Matrix, act device.Activation) {
	at := 0
	for i := range b.links {
		grad := b.links[i].grad.Slice(0, dy.Rows)
		b.device.CopyColumns(grad, dy, 0, at, grad.Cols)
		b.links[i].backward(grads, device.Matrix{}, grad, x, act)
		at += grad.Cols
	}
}

// concat is the stage that appends the plain part of the vector to the pictures' features.
type concat struct{ *pass }

func (j concat) forward(y, x device.Matrix) {
	j.device.CopyColumns(y, x, 0, 0, x.Cols)
	j.device.CopyColumns(y, j.obs, x.Cols, 0, j.obs.Cols)
}

func (j concat) backward(_ []float32, dx, dy, _ device.Matrix, _ device.Activation) {
	j.device.CopyColumns(dx, dy, 0, 0, dx.Cols)
}
