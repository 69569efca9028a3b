package model

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/model/device"
)

// Spec is the shape of a network. An actor and a critic, both perceptrons, read
// the features of a trunk that they share, whose every part is optional:
//
//	image and grids → convolutions → encoder, joined by the rest of the vector → LSTM layers
//	vector → encoder → LSTM layers
//
// Any values that are for the critic alone join its input after the trunk.
type Spec struct {
	// Inputs is the length of the vector that both read, and CriticInputs the number of the critic's own values.
	Inputs, CriticInputs int
	Image                Image
	// Centered says that the image is read by [device.Device.GatherCenteredImages].
	Centered bool
	// Grids are parts of the vector, in its order. Each has convolutions of its own, so they need Channels.
	Grids []Grid
	// Channels is each convolution's number of filters. It is ignored without an image or a grid.
	Channels []int
	// Encoder is the width of the dense layer before the LSTM, or 0 for none.
	Encoder int
	// LSTMSize is the width of each of the LSTMLayers, or 0 for no LSTM.
	LSTMSize, LSTMLayers int

	// Hidden is the widths of the actor's hidden layers, and of the critic's if CriticHidden is nil.
	Hidden, CriticHidden []int
	// Activation is for those layers and for a vector's encoder. A picture's layers always use ReLU.
	Activation device.Activation
	// Continuous is the size of the Gaussian part of an action, and Choices the
	// number of options of each categorical part.
	Continuous int
	Choices    []int
	// Masked says that each sample comes with a row of [device.Inputs.Masks].
	Masked bool
}

// Image is the shape of an image, or zero.
type Image struct{ Height, Width, Channels int }

// Size returns the number of its values.
func (i Image) Size() int { return i.Height * i.Width * i.Channels }

// HasPictures reports whether there is an image or a grid.
func (s Spec) HasPictures() bool { return s.Image.Size() > 0 || len(s.Grids) > 0 }

// Windows returns the window of each of the image's convolutions. They are 8×8 with
// stride 4, 4×4 with stride 2, and then 3×3 (Mnih et al., 2015).
func (s Spec) Windows() (windows []device.Window) {
	if s.Image.Size() == 0 {
		return nil
	}
	sides, strides := []int{8, 4, 3}, []int{4, 2, 1}
	w := device.Window{Height: s.Image.Height, Width: s.Image.Width, Channels: s.Image.Channels}
	for i, channels := range s.Channels {
		layer := min(i, len(sides)-1)
		w.Side, w.Stride = sides[layer], strides[layer]
		windows = append(windows, w)
		w.Height, w.Width = w.OutputSize()
		w.Channels = channels
	}
	return windows
}

// MinImageSide returns the least height and width of an image that the convolutions can take.
func (s Spec) MinImageSide() int {
	side := 1
	for _, w := range slices.Backward(s.Windows()) {
		side = (side-1)*w.Stride + w.Side
	}
	return side
}

// StateSize returns the number of values that the network carries from step to step.
func (s Spec) StateSize() int { return 2 * s.LSTMSize * s.LSTMLayers }

// CriticWidths returns the widths of the critic's hidden layers.
func (s Spec) CriticWidths() []int {
	if s.CriticHidden == nil {
		return s.Hidden
	}
	return s.CriticHidden
}

// HasTrunk reports whether the actor and the critic share any layer.
func (s Spec) HasTrunk() bool { return s.HasPictures() || s.Encoder+s.StateSize() > 0 }

// NewInputs allocates the inputs for some samples on the host.
func (s Spec) NewInputs(rows int) device.Inputs {
	return device.Inputs{
		Obs:       device.NewMatrix(rows, s.Inputs),
		CriticObs: device.NewMatrix(rows, s.CriticInputs),
		Images:    device.NewTable[uint8](rows, s.Image.Size()),
		States:    device.NewMatrix(rows, s.StateSize()),
		Masks:     device.NewMatrix(rows, s.MaskSize()),
	}
}

// MaskSize returns the number of columns of [device.Inputs.Masks].
func (s Spec) MaskSize() int {
	if !s.Masked {
		return 0
	}
	return s.PolicySize()
}

// ActionSize returns the number of values that stand for an action.
func (s Spec) ActionSize() int { return s.Continuous + len(s.Choices) }

// PolicySize returns the number of the actor's outputs: means, then logits.
func (s Spec) PolicySize() int {
	size := s.Continuous
	for _, options := range s.Choices {
		size += options
	}
	return size
}

// MaxEntropy returns the entropy of a uniform policy, or NaN if any part of an
// action is continuous.
func (s Spec) MaxEntropy() float64 {
	if s.Continuous > 0 {
		return math.NaN()
	}
	sum := 0.0
	for _, options := range s.Choices {
		sum += math.Log(float64(options))
	}
	return sum
}
