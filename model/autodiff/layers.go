package autodiff

import (
	"slices"

	G "gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// param is a tensor of the network, padded into the corner of a leaf.
type param struct {
	leaf
	tensor model.Tensor
	grad   G.Value
}

// index returns where the tensor's i-th element lies in the leaf. gorgonia has a
// convolution's channels first.
func (p *param) index(i int) int {
	shape := p.tensor.Shape
	switch len(shape) {
	case 1:
		return i
	case 2:
		return i/shape[1]*p.cols + i%shape[1]
	default:
		return i/p.cols*p.cols + channelsFirst(i%p.cols, shape[1]*shape[2], shape[3])
	}
}

// channelsFirst converts an index into an image from channels last to channels first.
func channelsFirst(i, pixels, channels int) int { return i%channels*pixels + i/channels }

// param returns a tensor's node, which all time steps share.
func (g *graph) param(t model.Tensor) *G.Node {
	if i := slices.IndexFunc(g.params, func(p *param) bool { return p.tensor.Name == t.Name }); i >= 0 {
		return g.params[i].Node
	}
	rows := 1
	size := tensor.Shape(t.Shape).TotalSize()
	if len(t.Shape) > 1 {
		rows = t.Shape[0]
	}
	p := &param{leaf: g.leaf(rows, size/rows), tensor: t}
	g.params = append(g.params, p)
	return p.Node
}

func (g *graph) dense(x *G.Node, layer model.Dense) *G.Node {
	y := add(matMul(x, must(G.Transpose(g.param(layer.Weight)))), g.repeatRow(g.param(layer.Bias), x.Shape()[0]))
	switch layer.Activation {
	case device.ReLU:
		return relu(y)
	case device.Tanh:
		return must(G.Tanh(y))
	case device.ELU:
		positive := relu(y)
		return add(positive, g.shift(exp(sub(y, positive)), -1))
	default:
		return y
	}
}

func (g *graph) perceptron(x *G.Node, layers []model.Dense) *G.Node {
	for _, layer := range layers {
		x = g.dense(x, layer)
	}
	return x
}

// pictures adds the step's inputs for the image and the grids, and returns their features.
func (g *graph) pictures(s *step) (features *G.Node) {
	if len(g.net.Convolutions) > 0 {
		s.image, features = g.convolve(g.net.Convolutions)
	} else if size := g.net.Image.Size(); size > 0 {
		s.image = g.leaf(g.rows, size)
		features = s.image.Node
	}
	for _, tower := range g.net.GridConvolutions {
		input, more := g.convolve(tower)
		s.grids = append(s.grids, input)
		if features == nil {
			features = more
		} else {
			features = g.join(features, features.Shape()[1], more, tower.Features())
		}
	}
	return features
}

// convolve adds an input for a picture, and returns that and its features.
func (g *graph) convolve(tower model.Tower) (input leaf, features *G.Node) {
	first := tower[0].Window
	input = g.block(g.rows, first.Channels, first.Height, first.Width)
	x := input.Node
	for i, layer := range tower {
		if layer.Out < minSide {
			panic("a convolution needs two channels or more")
		}
		w := layer.Window
		if i > 0 {
			x = must(G.Transpose(reshape(x, g.rows, w.Height, w.Width, w.Channels), 0, 3, 1, 2))
		}
		size := tensor.Shape{w.Side, w.Side}
		stride := tensor.Shape{w.Stride, w.Stride}
		padding, dilation := tensor.Shape{0, 0}, tensor.Shape{1, 1}
		patches := must(G.Im2Col(x, size, padding, stride, dilation))
		x = g.dense(reshape(patches, g.rows*w.Patches(), w.PatchSize()), layer.Dense)
	}
	return input, reshape(x, g.rows, tower.Features())
}

func reshape(x *G.Node, shape ...int) *G.Node { return must(G.Reshape(x, shape)) }

// lstmState is an LSTM layer's h and c.
type lstmState struct{ hidden, cell *G.Node }

// splitState returns each LSTM layer's part of the graph's first state.
func (g *graph) splitState() (states []lstmState) {
	n := g.net.LSTMSize
	for i := range g.net.LSTMs {
		start := 2 * i * n
		hidden := g.columns(g.state.Node, start, start+n)
		cell := g.columns(g.state.Node, start+n, start+2*n)
		states = append(states, lstmState{hidden, cell})
	}
	return states
}

// criticInput returns a step's features, joined by any values that the critic alone sees.
func (g *graph) criticInput(s *step, features *G.Node) *G.Node {
	if g.net.CriticInputs == 0 {
		return features
	}
	return g.join(features, g.net.Actor[0].In, s.criticObs.Node, g.net.CriticInputs)
}

// trunk returns a step's features, and advances the LSTM's states.
func (g *graph) trunk(s *step, states []lstmState) *G.Node {
	net, x := g.net, s.obs.Node
	if net.HasPictures() {
		x = g.pictures(s)
	}
	x = g.perceptron(x, net.Encoders)
	if net.HasPictures() && net.PlainInputs() > 0 {
		width := net.Encoder
		if width == 0 {
			width = x.Shape()[1]
		}
		x = g.join(x, width, s.obs.Node, net.PlainInputs())
	}
	for i, layer := range net.LSTMs {
		sums := add(g.dense(x, layer.Input), g.dense(states[i].hidden, layer.Recurrent))
		gate := func(k int, activation func(*G.Node) (*G.Node, error)) *G.Node {
			return must(activation(g.columns(sums, k*net.LSTMSize, (k+1)*net.LSTMSize)))
		}
		cell := add(mul(gate(1, G.Sigmoid), states[i].cell), mul(gate(0, G.Sigmoid), gate(2, G.Tanh)))
		x = mul(gate(3, G.Sigmoid), must(G.Tanh(cell)))
		states[i] = lstmState{mul(x, s.continues.Node), mul(cell, s.continues.Node)}
	}
	return x
}
