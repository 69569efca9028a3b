package onnx

import (
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// activations names the operator of each but the linear one.
var activations = map[device.Activation]string{device.Tanh: "Tanh", device.ReLU: "Relu", device.ELU: "Elu"}

// network adds a network's layers to a graph.
type network struct {
	graph
	net *model.Network
}

func (n network) param(t model.Tensor) value { return n.floats(t.Name, t.Of(n.net.Params), t.Shape...) }

func (n network) dense(x value, layers ...model.Dense) value {
	for _, layer := range layers {
		x = n.linear(x, n.param(layer.Weight), n.param(layer.Bias))
		if layer.Activation != device.Linear {
			x = n.apply(activations[layer.Activation], x)
		}
	}
	return x
}

// imageFeatures returns the features of an image of bytes.
func (n network) imageFeatures(image value) value {
	x := n.apply("Mul", n.cast(image, pb.Element_FLOAT), n.floats("image.scale", []float32{1.0 / 255}))
	if n.net.Centered {
		mean := n.node("ReduceMean", []value{x}, list("axes", 1, 2), attribute("keepdims", 1))
		details := n.apply("Mul", n.apply("Sub", x, mean), n.floats("image.contrast", []float32{device.Contrast}))
		x = n.apply("Add", details, n.apply("Sub", mean, n.floats("image.grey", []float32{0.5})))
	}
	return n.features(x, n.net.Convolutions)
}

// encodeWithGrids runs the trunk up to its LSTM, on the image's features, if any, and the vector.
func (n network) encodeWithGrids(features []value, vector value) value {
	shifted := n.apply("Add", vector, n.param(n.net.GridShift))
	for i, tower := range n.net.GridConvolutions {
		w := tower[0].Window
		grid := n.gatherColumns(shifted, n.net.Grids[i].Columns(w))
		features = append(features, n.features(n.reshape(grid, -1, w.Height, w.Width, w.Channels), tower))
	}
	x := n.dense(n.join(features...), n.net.Encoders...)
	if plain := n.net.PlainColumns(); len(plain) > 0 {
		x = n.join(x, n.gatherColumns(vector, plain))
	}
	return x
}

// features runs a picture's convolutions. Our channels come last, and ONNX's convolutions want them first.
func (n network) features(x value, tower model.Tower) value {
	if len(tower) > 0 {
		x = n.transpose(x, 0, 3, 1, 2)
		for _, c := range tower {
			x = n.convolve(x, &c)
		}
		x = n.transpose(x, 0, 2, 3, 1)
	}
	return n.apply("Flatten", x)
}

func (n network) convolve(x value, c *model.Convolution) value {
	w := c.Window
	// Our filters are out × pixel × channel, and ONNX's are out × channel × pixel.
	ours := c.Weight.Of(n.net.Params)
	theirs := make([]float32, len(ours))
	for i, weight := range ours {
		out, within := i/c.In, i%c.In
		pixel, channel := within/w.Channels, within%w.Channels
		theirs[out*c.In+channel*w.Side*w.Side+pixel] = weight
	}
	inputs := []value{x, n.floats(c.Weight.Name, theirs, c.Out, w.Channels, w.Side, w.Side), n.param(c.Bias)}
	sums := n.node("Conv", inputs, list("kernel_shape", w.Side, w.Side), list("strides", w.Stride, w.Stride))
	return n.apply(activations[c.Activation], sums)
}

// state is what the LSTM carries. Each part is layers × batch × size.
type state struct{ h, c value }

// stepLSTM takes one step of every LSTM layer. It is written out in products,
// which more runtimes have than ONNX's LSTM, and which take the weights as they are.
func (n network) stepLSTM(x value, last state) (y value, next state) {
	size := n.net.LSTMSize
	var hs, cs []value
	for k, layer := range n.net.LSTMs {
		h := n.reshape(n.slice(last.h, 0, k, k+1), -1, size)
		c := n.reshape(n.slice(last.c, 0, k, k+1), -1, size)
		sums := n.apply("Add", n.dense(x, layer.Input), n.dense(h, layer.Recurrent))
		gate := func(operator string, at int) value { return n.apply(operator, n.columns(sums, at*size, (at+1)*size)) }
		i := gate("Sigmoid", 0)
		f := gate("Sigmoid", 1)
		g := gate("Tanh", 2)
		o := gate("Sigmoid", 3)

		// c′ = f·c + i·g    h′ = o·tanh c′
		c = n.apply("Add", n.apply("Mul", f, c), n.apply("Mul", i, g))
		x = n.apply("Mul", o, n.apply("Tanh", c))
		hs = append(hs, n.reshape(x, 1, -1, size))
		cs = append(cs, n.reshape(c, 1, -1, size))
	}
	return x, state{n.concat(0, hs...), n.concat(0, cs...)}
}

// addNoise adds the constant noise, which is zeros, to the actor's output. A runtime that puts
// other numbers in its place gets a sample for an action: standard normal ones for the means,
// which are scaled here, and Gumbel ones for the logits. The Python package does so.
func (n network) addNoise(distribution value) value {
	size := n.net.PolicySize()
	scale := slices.Repeat([]float32{1}, size)
	for i, logStd := range n.net.LogStd.Of(n.net.Params) {
		scale[i] = float32(math.Exp(float64(logStd)))
	}
	noise := n.floats("noise", make([]float32, size), 1, size)
	return n.apply("Add", distribution, n.apply("Mul", noise, n.vector("noise.scale", scale)))
}

// check returns an error if some layer has no operator.
func (n network) check() error {
	if activations[n.net.Activation] == "" {
		return fmt.Errorf("the activation %q cannot be exported", n.net.Activation)
	}
	return nil
}
