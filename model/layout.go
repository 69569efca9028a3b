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

// Layout lists the network's layers, and places their parameters.
func (s Spec) Layout() (l Layout) {
	features := l.addTrunk(s)
	// The small gain makes the first policy nearly the same for every observation.
	l.Actor = l.addPerceptron(s, "actor", features, s.PolicySize(), 0.01)
	l.LogStd = l.addTensor("actor.log_std", s.Continuous)
	l.Critic = l.addPerceptron(s, "critic", features, 1, 1)
	return l
}

// addTrunk adds the layers that the actor and the critic share, and returns the width of their output.
func (l *Layout) addTrunk(s Spec) (features int) {
	features = s.Inputs
	encoderActivation := s.Activation
	if s.Image.Size() > 0 {
		features = s.Image.Size()
		encoderActivation = device.ReLU
	}
	for i, w := range s.Windows() {
		names := fmt.Sprintf("conv.%d.%%s", i)
		c := Convolution{l.addDense(names, math.Sqrt2, device.ReLU, s.Channels[i], w.Side, w.Side, w.Channels), w}
		l.Convolutions = append(l.Convolutions, c)
		features = c.Features()
	}
	if s.Encoder > 0 {
		l.Encoders = []Dense{l.addDense("encoder.%s", math.Sqrt2, encoderActivation, s.Encoder, features)}
		features = s.Encoder
	}
	if s.Image.Size() > 0 {
		features += s.Inputs
	}
	if s.LSTMSize == 0 {
		return features
	}
	for i := range s.LSTMLayers {
		gates := device.Gates * s.LSTMSize
		input := l.addDense(fmt.Sprintf("lstm.%%s_ih_l%d", i), 1, device.Linear, gates, features)
		recurrent := l.addDense(fmt.Sprintf("lstm.%%s_hh_l%d", i), 1, device.Linear, gates, s.LSTMSize)
		l.LSTMs = append(l.LSTMs, LSTM{input, recurrent})
		features = s.LSTMSize
	}
	return features
}

// addPerceptron adds the hidden layers, and then a linear one whose weights start with outputGain.
func (l *Layout) addPerceptron(s Spec, name string, in, out int, outputGain float64) (layers []Dense) {
	names := func(i int) string { return fmt.Sprintf("%s.%d.%%s", name, i) }
	for i, width := range s.Hidden {
		layers = append(layers, l.addDense(names(i), math.Sqrt2, s.Activation, width, in))
		in = width
	}
	return append(layers, l.addDense(names(len(layers)), outputGain, device.Linear, out, in))
}

// addDense adds a layer, given the shape of its weight. The %s in names becomes "weight" and "bias".
func (l *Layout) addDense(names string, gain float64, act device.Activation, shape ...int) Dense {
	d := Dense{
		In: product(shape[1:]), Out: shape[0], Activation: act, gain: gain,
		Weight: l.addTensor(fmt.Sprintf(names, "weight"), shape...),
		Bias:   l.addTensor(fmt.Sprintf(names, "bias"), shape[0]),
	}
	l.DenseLayers = append(l.DenseLayers, d)
	return d
}

func (l *Layout) addTensor(name string, shape ...int) Tensor {
	const cacheLine = 16 // floats
	t := Tensor{name, shape, l.Size}
	if size := product(shape); size > 0 {
		l.Tensors = append(l.Tensors, t)
		l.Size += (size + cacheLine - 1) / cacheLine * cacheLine
	}
	return t
}

// Multiplications estimates the multiplications in one sample's forward pass.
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
	const floatBytes = 4
	return 2 * floatBytes * floats // Each value has a gradient too.
}
