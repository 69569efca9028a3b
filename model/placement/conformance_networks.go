package placement

import (
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

var small = model.Spec{Inputs: 5, Hidden: []int{40, 9}, Activation: device.ReLU, Continuous: 2, Choices: []int{3}}

// whole has every kind of layer.
var whole = model.Spec{
	Inputs: 5, Image: model.Image{Height: 20, Width: 25, Channels: 1}, Channels: []int{4, 3},
	Encoder: 7, LSTMSize: 19, LSTMLayers: 2,
	Hidden: []int{40, 9}, Activation: device.ReLU, Continuous: 2, Choices: []int{3},
}

// sampleNetwork is a network to compare with gorgonia, and the size of its rollout.
type sampleNetwork struct {
	name  string
	shape model.Spec
	// A chunk has length steps. A third of them are padding if padded is set.
	chunks, length int
	padded         bool
}

var sampleNetworks = []sampleNetwork{
	{"hopper", model.Spec{
		Inputs: 11, Hidden: []int{64, 64}, Activation: device.Tanh, Continuous: 3,
	}, 64, 1, false},
	{"cartpole", model.Spec{
		Inputs: 4, Hidden: []int{64, 64}, Activation: device.Tanh, Choices: []int{2},
	}, 128, 1, false},
	{"mixed", model.Spec{
		Inputs: 7, Hidden: []int{33, 5, 70}, Activation: device.ReLU, Continuous: 2, Choices: []int{3, 1, 5},
	}, 77, 1, false},
	{"elu and a critic of its own", model.Spec{
		Inputs: 9, CriticInputs: 5, Hidden: []int{33, 17}, CriticHidden: []int{40}, Activation: device.ELU, Continuous: 3,
	}, 150, 1, false},
	{"the critic's own inputs after memory", model.Spec{
		Inputs: 3, CriticInputs: 1, Encoder: 7, LSTMSize: 5, LSTMLayers: 1,
		Hidden: []int{6}, CriticHidden: []int{}, Activation: device.ELU, Choices: []int{3},
	}, 11, 5, true},
	{"the critic's own inputs after a picture", model.Spec{
		Inputs: 2, CriticInputs: 3, Image: model.Image{Height: 13, Width: 12, Channels: 1}, Channels: []int{5}, Encoder: 6,
		Hidden: []int{6}, Activation: device.ELU, Continuous: 1,
	}, 23, 1, false},
	{"several tiles", model.Spec{
		Inputs: 67, Hidden: []int{129, 65}, Activation: device.Tanh, Continuous: 17,
	}, 531, 1, false},
	{"several slices", model.Spec{
		Inputs: 3, Hidden: []int{5}, Activation: device.Tanh, Continuous: 1, Choices: []int{2},
	}, 8300, 1, false},
	{"linear", model.Spec{Inputs: 1, Continuous: 1}, 30, 1, false},
	{"one sample", model.Spec{
		Inputs: 3, Hidden: []int{1}, Activation: device.Tanh, Continuous: 1,
	}, 1, 1, false},
	{"padding", small, 90, 1, true},
	{"encoder", model.Spec{
		Inputs: 6, Encoder: 19, Hidden: []int{8}, Activation: device.Tanh, Choices: []int{4},
	}, 70, 1, false},
	{"recurrent", model.Spec{
		Inputs: 2, Encoder: 64, LSTMSize: 64, LSTMLayers: 1, Hidden: []int{64}, Activation: device.Tanh, Choices: []int{2},
	}, 6, 16, false},
	{"two layers", model.Spec{
		Inputs: 5, LSTMSize: 21, LSTMLayers: 2, Activation: device.Tanh, Continuous: 2, Choices: []int{3},
	}, 37, 6, true},
	{"chunks of a step", model.Spec{Inputs: 3, LSTMSize: 1, LSTMLayers: 3, Continuous: 1}, 40, 1, false},
	{"masks", model.Spec{
		Inputs: 5, Hidden: []int{16}, Activation: device.Tanh, Continuous: 1, Choices: []int{7, 1, 40}, Masked: true,
	}, 300, 1, false},
	{"masks with memory", model.Spec{
		Inputs: 3, LSTMSize: 8, LSTMLayers: 1, Activation: device.Tanh, Choices: []int{6}, Masked: true,
	}, 11, 5, true},
	{"bare pixels", model.Spec{
		Inputs: 2, Image: model.Image{Height: 3, Width: 4, Channels: 2}, Encoder: 5, Choices: []int{3},
	}, 23, 1, false},
	{"one convolution", model.Spec{
		Image: model.Image{Height: 13, Width: 21, Channels: 1}, Channels: []int{5},
		Choices: []int{3},
	}, 23, 1, false},
	{"image and vector", model.Spec{
		Inputs: 1, Image: model.Image{Height: 29, Width: 24, Channels: 2}, Channels: []int{3, 17},
		Continuous: 1,
	}, 21, 1, false},
	{"a centred image", model.Spec{
		Image: model.Image{Height: 21, Width: 24, Channels: 3}, Centered: true, Channels: []int{5}, Choices: []int{3},
	}, 23, 1, false},
	{"a grid alone", model.Spec{
		Inputs: 105, Grids: []model.Grid{{Planes: 3, Height: 5, Width: 7, Depth: 1}}, Channels: []int{4, 3, 2},
		Choices: []int{3},
	}, 23, 1, false},
	{"two grids and an image", model.Spec{
		Inputs: 2300, Grids: []model.Grid{
			{Start: 2, Planes: 2, Height: 13, Width: 15, Depth: 2}, {Start: 785, Planes: 1, Height: 41, Width: 36, Depth: 1},
		},
		Image: model.Image{Height: 20, Width: 25, Channels: 1}, Channels: []int{4, 3},
		Encoder: 9, LSTMSize: 5, LSTMLayers: 1, Continuous: 1, Choices: []int{3},
	}, 7, 3, true},
	{"teams", model.Spec{
		Inputs: 4, Image: model.Image{Height: 44, Width: 47, Channels: 3}, Channels: []int{16, 32, 32},
		Encoder: 24, LSTMSize: 16, LSTMLayers: 2,
		Hidden: []int{9}, Activation: device.Tanh, Continuous: 2, Choices: []int{3},
	}, 7, 4, true},
}
