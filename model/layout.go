package model

import (
	"fmt"
	"math"

	"github.com/ppotui/ppotui/model/device"
)

// Tensor is a named part of a flat vector of parameters.
type Tensor struct {
	Name   string
	Shape  []int
	Offset int
}

// Of returns the tensor's part of parameters, or of a vector laid out like them.
func (t Tensor) Of(flat []float32) []float32 { return flat[t.Offset:][:product(t.Shape)] }

func product(sizes []int) int {
	p := 1
	for _, n := range sizes {
		p *= n
	}
	return p
}

// Dense is the layer y = Activation(x·Weightᵀ + Bias), in PyTorch's layout.
type Dense struct {
	In, Out      int
	Weight, Bias Tensor
	Activation   device.Activation
	// gain is the length of each of the first weights' vectors.
	gain float64
}

func (d *Dense) weights(flat []float32) device.Matrix {
	return device.Matrix{Rows: d.Out, Cols: d.In, Data: flat[d.Weight.Offset:][:d.In*d.Out]}
}

func (d *Dense) transposed(flat []float32) device.Matrix {
	return device.Matrix{Rows: d.In, Cols: d.Out, Data: flat[d.Weight.Offset:][:d.In*d.Out]}
}

// Convolution is a dense layer on each patch of an image. Its weight's shape is
// (out, side, side, in), since channels come last.
type Convolution struct {
	Dense
	Window device.Window
}

// Features returns the number of values that it makes of an image.
func (c *Convolution) Features() int { return c.Window.Patches() * c.Out }

// LSTM is a layer whose gates sum a product of its input and one of its last output.
type LSTM struct{ Input, Recurrent Dense }

// Layout places every parameter in one flat vector. Tensors start on cache
// lines, and the gaps between them stay zero.
type Layout struct {
	Convolutions []Convolution
	// Encoders has one layer or none.
	Encoders      []Dense
	LSTMs         []LSTM
	Actor, Critic []Dense
	LogStd        Tensor

	// DenseLayers lists every dense layer above, and Tensors every tensor that is not empty.
	DenseLayers []Dense
	Tensors     []Tensor
	Size        int
}

// Layout lays out the parameters.
func (s Spec) Layout() (l Layout) {
	features, encoderActivation := s.Inputs, s.Activation
	if s.Image.Size() > 0 {
		features, encoderActivation = s.Image.Size(), device.ReLU
	}
	for i, w := range s.Windows() {
		c := Convolution{l.dense(fmt.Sprintf("conv.%d.%%s", i), math.Sqrt2, device.ReLU, s.Channels[i], w.Side, w.Side, w.Channels), w}
		l.Convolutions, features = append(l.Convolutions, c), c.Features()
	}
	if s.Encoder > 0 {
		l.Encoders, features = []Dense{l.dense("encoder.%s", math.Sqrt2, encoderActivation, s.Encoder, features)}, s.Encoder
	}
	if s.Image.Size() > 0 {
		features += s.Inputs
	}
	for i := 0; i < s.LSTMLayers && s.LSTMSize > 0; i++ {
		l.LSTMs, features = append(l.LSTMs, LSTM{
			l.dense(fmt.Sprintf("lstm.%%s_ih_l%d", i), 1, device.Linear, device.Gates*s.LSTMSize, features),
			l.dense(fmt.Sprintf("lstm.%%s_hh_l%d", i), 1, device.Linear, device.Gates*s.LSTMSize, s.LSTMSize),
		}), s.LSTMSize
	}

	head := func(name string, outputs int, gain float64) (layers []Dense) {
		in := features
		for i, width := range s.Hidden {
			layers, in = append(layers, l.dense(fmt.Sprintf("%s.%d.%%s", name, i), math.Sqrt2, s.Activation, width, in)), width
		}
		return append(layers, l.dense(fmt.Sprintf("%s.%d.%%s", name, len(layers)), gain, device.Linear, outputs, in))
	}
	l.Actor = head("actor", s.PolicySize(), 0.01) // So the first policy is nearly the same everywhere.
	l.LogStd = l.place("actor.log_std", s.Continuous)
	l.Critic = head("critic", 1, 1)
	return l
}

// dense adds a layer, given the shape of its weight. Its tensors' names come from a format.
func (l *Layout) dense(names string, gain float64, act device.Activation, shape ...int) Dense {
	d := Dense{
		In: product(shape[1:]), Out: shape[0], Activation: act, gain: gain,
		Weight: l.place(fmt.Sprintf(names, "weight"), shape...), Bias: l.place(fmt.Sprintf(names, "bias"), shape[0]),
	}
	l.DenseLayers = append(l.DenseLayers, d)
	return d
}

func (l *Layout) place(name string, shape ...int) Tensor {
	const cacheLine = 16 // floats
	t := Tensor{name, shape, l.Size}
	if size := product(shape); size > 0 {
		l.Tensors = append(l.Tensors, t)
		l.Size += (size + cacheLine - 1) / cacheLine * cacheLine
	}
	return t
}

// Multiplications returns about how many a sample's forward pass takes.
func (l *Layout) Multiplications() int {
	n := l.Size
	for _, c := range l.Convolutions {
		n += (c.Window.Patches() - 1) * c.In * c.Out
	}
	return n
}

// SampleBytes returns about how much working memory a sample takes in a training pass.
func (l *Layout) SampleBytes() int {
	floats := max(l.DenseLayers[0].In, l.Actor[0].In)
	for _, d := range l.DenseLayers {
		floats += d.Out
	}
	for _, c := range l.Convolutions {
		floats += c.Features()
	}
	return 2 * 4 * floats // Each has a gradient.
}
