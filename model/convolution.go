package model

import (
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// Convolution is a dense layer on each patch of an image. Its weight's shape is
// (out, side, side, in), since channels come last.
type Convolution struct {
	Dense
	Window device.Window
}

// Features returns the number of its outputs for one image.
func (c *Convolution) Features() int { return c.Window.Patches() * c.Out }

// Tower is the convolutions of one picture, in order.
type Tower []Convolution

// Features returns the number of its outputs for one picture.
func (t Tower) Features() int { return t[len(t)-1].Features() }

// convolutions is the [stage] that turns the pass's images, or one of its grids, into features. Patches
// take many times the memory of their image, so only a group of a few images is
// unfolded at a time, and the backward pass unfolds them again.
type convolutions struct {
	*pass
	layers Tower
	// columns is a grid's [Grid.Columns], or nil for the image.
	columns []int32
	// outputs holds the output of each layer but the last, for all samples.
	outputs []device.Matrix
	// These hold one group of images. The first layer's inputGrads is empty.
	pixels, patches device.Matrix
	inputGrads      []device.Matrix
}

func newConvolutions(p *pass, layers Tower, columns []int32, rows int) *convolutions {
	group := min(rows, max(p.device.Slices().Rows/32, 1))
	c := &convolutions{
		pass:       p,
		layers:     layers,
		columns:    columns,
		pixels:     p.matrix(group, layers[0].Window.ImageSize()),
		inputGrads: make([]device.Matrix, 1),
	}
	unfolded := 0
	for i, layer := range c.layers {
		unfolded = max(unfolded, layer.Window.Patches()*layer.In)
		if i > 0 {
			c.outputs = append(c.outputs, p.matrix(rows, layer.Window.ImageSize()))
			c.inputGrads = append(c.inputGrads, p.gradient(group, layer.Window.ImageSize()))
		}
	}
	c.patches = p.matrix(group, unfolded)
	return c
}

// gather returns the pictures of some rows of the source.
func (c *convolutions) gather(rows []int32) device.Matrix {
	x := c.pixels.Slice(0, len(rows))
	if c.columns == nil {
		c.gatherImages(x, rows)
	} else {
		c.gatherColumns(x, rows, c.columns)
	}
	return x
}

// unfold returns a layer's input for some samples, and its patches.
func (c *convolutions) unfold(layer, start, end int) (x, patches device.Matrix) {
	if layer == 0 {
		x = c.gather(c.rows[start:end])
	} else {
		x = c.outputs[layer-1].Slice(start, end)
	}
	w := c.layers[layer].Window
	patches = c.patches.Reshape(x.Rows*w.Patches(), w.PatchSize())
	c.device.Unfold(patches, x, w)
	return x, patches
}

func (c *convolutions) forward(features, _ device.Matrix) {
	for start := 0; start < features.Rows; start += c.pixels.Rows {
		end := min(start+c.pixels.Rows, features.Rows)
		for i := range c.layers {
			layer := dense{c.pass, &c.layers[i].Dense}
			y := features
			if i < len(c.outputs) {
				y = c.outputs[i]
			}
			_, patches := c.unfold(i, start, end)
			layer.forward(y.Slice(start, end).Reshape(patches.Rows, layer.Out), patches)
		}
	}
}

func (c *convolutions) backward(grads []float32, _, dFeatures, _ device.Matrix, _ device.Activation) {
	for start := 0; start < dFeatures.Rows; start += c.pixels.Rows {
		end := min(start+c.pixels.Rows, dFeatures.Rows)
		dy := dFeatures.Slice(start, end)
		for i := range slices.Backward(c.layers) {
			layer := dense{c.pass, &c.layers[i].Dense}
			x, patches := c.unfold(i, start, end)
			dy = dy.Reshape(patches.Rows, layer.Out)
			layer.backward(grads, device.Matrix{}, dy, patches, device.Linear)
			if i == 0 {
				break
			}
			// The patches are no longer needed, so their gradient overwrites them.
			layer.inputGrad(patches, dy, patches, device.Linear)
			dy = c.inputGrads[i].Slice(0, x.Rows)
			c.device.Fold(dy, patches, x, c.layers[i].Window)
		}
	}
}

// pixels is the stage for an image without convolutions: each pixel is a feature.
type pixels struct{ *pass }

func (p pixels) forward(y, _ device.Matrix) { p.gatherImages(y, p.rows) }

func (pixels) backward(_ []float32, _, _, _ device.Matrix, _ device.Activation) {}
