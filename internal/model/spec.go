// Package model holds the actor and critic networks, their action
// distributions, their gradients and their optimiser. It is written once,
// against [device.Device].
package model

import (
	"fmt"
	"math"

	"github.com/ppotui/ppotui/internal/device"
)

// Spec is the shape of an actor and a critic: two perceptrons that share nothing.
type Spec struct {
	Inputs     int
	Hidden     []int
	Activation device.Activation
	// Continuous is the size of the Gaussian part of an action, and Choices the
	// number of options of each categorical part.
	Continuous int
	Choices    []int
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

// MostEntropy returns the entropy of a uniform policy, or NaN if any part of an
// action is continuous.
func (s Spec) MostEntropy() float64 {
	if s.Continuous > 0 {
		return math.NaN()
	}
	sum := 0.0
	for _, options := range s.Choices {
		sum += math.Log(float64(options))
	}
	return sum
}

// Tensor is a named part of a flat vector of parameters.
type Tensor struct {
	Name   string
	Shape  []int
	Offset int
}

// Of returns the tensor's part of parameters, or of a vector laid out like them.
func (t Tensor) Of(flat []float32) []float32 {
	size := 1
	for _, n := range t.Shape {
		size *= n
	}
	return flat[t.Offset : t.Offset+size]
}

// Dense is the layer y = x·Weightᵀ + Bias, in PyTorch's layout.
type Dense struct {
	In, Out      int
	Weight, Bias Tensor
}

func (d *Dense) weights(flat []float32) device.Matrix {
	return device.Matrix{Rows: d.Out, Cols: d.In, Data: flat[d.Weight.Offset:][:d.In*d.Out]}
}

func (d *Dense) transposed(flat []float32) device.Matrix {
	return device.Matrix{Rows: d.In, Cols: d.Out, Data: flat[d.Weight.Offset:][:d.In*d.Out]}
}

// Layout places every parameter in one flat vector. Tensors start on cache
// lines, and the gaps between them stay zero.
type Layout struct {
	Actor, Critic []Dense
	LogStd        Tensor
	// Tensors lists all of the above that are not empty.
	Tensors []Tensor
	Size    int
}

// Layout lays out the parameters.
func (s Spec) Layout() Layout {
	const cacheLine = 16 // floats
	var l Layout
	place := func(name string, shape ...int) Tensor {
		t, size := Tensor{name, shape, l.Size}, 1
		for _, n := range shape {
			size *= n
		}
		if size > 0 {
			l.Tensors = append(l.Tensors, t)
			l.Size += (size + cacheLine - 1) / cacheLine * cacheLine
		}
		return t
	}
	stack := func(name string, outputs int) (layers []Dense) {
		in := s.Inputs
		for i := range len(s.Hidden) + 1 {
			out := outputs
			if i < len(s.Hidden) {
				out = s.Hidden[i]
			}
			prefix := fmt.Sprintf("%s.%d.", name, i)
			layers = append(layers, Dense{in, out, place(prefix+"weight", out, in), place(prefix+"bias", out)})
			in = out
		}
		return layers
	}
	l.Actor = stack("actor", s.PolicySize())
	l.LogStd = place("actor.log_std", s.Continuous)
	l.Critic = stack("critic", 1)
	return l
}
