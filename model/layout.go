package model

import (
	"fmt"
	"math"
	"slices"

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
	// Convolutions are the image's, and GridConvolutions each grid's.
	Convolutions     Tower
	GridConvolutions []Tower
	// GridShift is added to the vector as the grids are read, and is empty without any. It has
	// no gradient, and stays zero but for [Network.ShiftInput].
	GridShift Tensor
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
	l.Actor = l.addPerceptron(s, "actor", features, s.Hidden, s.PolicySize(), 0.01)
	l.LogStd = l.addTensor("actor.log_std", s.Continuous)
	l.Critic = l.addPerceptron(s, "critic", features+s.CriticInputs, s.CriticWidths(), 1, 1)
	return l
}

// addTrunk adds the layers that the actor and the critic share, and returns the width of their output.
func (l *Layout) addTrunk(s Spec) (features int) {
	features = s.Inputs
	encoderActivation := s.Activation
	if s.HasPictures() {
		features = l.addPictures(s)
		encoderActivation = device.ReLU
	}
	if s.Encoder > 0 {
		l.Encoders = []Dense{l.addDense("encoder.%s", math.Sqrt2, encoderActivation, s.Encoder, features)}
		features = s.Encoder
	}
	if s.HasPictures() {
		features += s.PlainInputs()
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

// addPictures adds the convolutions of the image and of the grids, and returns the number of their features.
func (l *Layout) addPictures(s Spec) (features int) {
	features = s.Image.Size()
	l.Convolutions = l.addTower("conv", s.Windows(), s.Channels)
	if len(l.Convolutions) > 0 {
		features = l.Convolutions.Features()
	}
	for i, grid := range s.Grids {
		tower := l.addTower(GridName(i)+".conv", grid.windows(s.Channels), s.Channels)
		l.GridConvolutions = append(l.GridConvolutions, tower)
		features += tower.Features()
	}
	if len(s.Grids) > 0 {
		l.GridShift = l.addTensor("grid.shift", s.Inputs)
	}
	return features
}

// GridName returns what starts the names of a grid's tensors.
func GridName(grid int) string { return fmt.Sprint("grid.", grid) }

func (l *Layout) addTower(name string, windows []device.Window, filters []int) (tower Tower) {
	for i, w := range windows {
		names := fmt.Sprintf("%s.%d.%%s", name, i)
		layer := l.addDense(names, math.Sqrt2, device.ReLU, filters[i], w.Side, w.Side, w.Channels)
		tower = append(tower, Convolution{layer, w})
	}
	return tower
}

// allConvolutions lists the image's convolutions and then the grids'.
func (l *Layout) allConvolutions() Tower {
	return slices.Concat(l.Convolutions, slices.Concat(l.GridConvolutions...))
}

// addPerceptron adds the hidden layers, and then a linear one whose weights start with outputGain.
func (l *Layout) addPerceptron(s Spec, name string, in int, hidden []int, out int, outputGain float64) []Dense {
	var layers []Dense
	names := func(i int) string { return fmt.Sprintf("%s.%d.%%s", name, i) }
	for i, width := range hidden {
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
	for _, c := range l.allConvolutions() {
		n += (c.Window.Patches() - 1) * c.In * c.Out
	}
	return n
}

// SampleBytes returns about how much working memory a sample takes in a training pass.
func (l *Layout) SampleBytes() int {
	floats := max(l.DenseLayers[0].In, l.Critic[0].In)
	for _, d := range l.DenseLayers {
		floats += d.Out
	}
	for _, c := range l.allConvolutions() {
		floats += c.Features()
	}
	const floatBytes = 4
	return 2 * floatBytes * floats // Each value has a gradient too.
}
