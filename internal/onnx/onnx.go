// Package onnx exports a policy as an ONNX model, which turns a batch of raw
// observations into deterministic actions.
package onnx

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/onnx/pb"
	"github.com/ppotui/ppotui/internal/policy"
)

// The versions of ONNX 1.6, from 2019. A runtime refuses any newer than its own.
const (
	irVersion = 6
	opset     = 11
)

// Model is an exported policy.
type Model struct{ message *pb.Model }

// Export returns the model of a policy that has trained for some steps. The
// starts are the values of each choice's first option, or nil for zeros.
func Export(p *policy.Policy, starts []int, step int64) (Model, error) {
	g := graph{&pb.Graph{Name: "policy"}}
	x := g.input("obs", pb.Element_FLOAT, p.Members[0].Net.Inputs)
	if p.Members[0].ObsNorm != nil {
		x = normalize(g, x, p.Members[0].ObsNorm)
	}
	distribution, err := actor(g, x, p.Members[0].Net)
	if err != nil {
		return Model{}, err
	}
	action, element, shape := mode(g, distribution, p.Spec.Action, starts)
	g.output("action", action, element, shape...)

	return Model{&pb.Model{
		IrVersion: irVersion, OpsetImport: []*pb.Model_OperatorSet{{Domain: new(""), Version: opset}},
		ProducerName: "ppotui", Graph: g.Graph,
		MetadataProps: []*pb.Model_Property{
			{Key: "env", Value: p.Config.Env},
			{Key: "env_args", Value: p.Config.EnvArgsText()},
			{Key: "step", Value: strconv.FormatInt(step, 10)},
		},
	}}, nil
}

// normalize does as [policy.Normalizer.Normalize], but all in float32, since
// many runtimes have no float64. It subtracts the mean in two parts, because a
// large mean's rounding error may be many standard deviations.
func normalize(g graph, x value, n *policy.Normalizer) value {
	var mean, remainder, invStd []float32
	for i, exact := range n.Mean {
		mean = append(mean, float32(exact))
		remainder = append(remainder, float32(exact-float64(mean[i])))
		invStd = append(invStd, float32(n.InvStd(i)))
	}
	x = g.apply("Sub", x, g.vector("obs_norm.mean", mean))
	x = g.apply("Sub", x, g.vector("obs_norm.mean_remainder", remainder))
	x = g.apply("Mul", x, g.vector("obs_norm.inv_std", invStd))
	return g.apply("Clip", x, g.floats("obs_norm.low", []float32{-policy.Clip}), g.floats("obs_norm.high", []float32{policy.Clip}))
}

// actor returns the action distribution: means, then logits.
func actor(g graph, x value, net *model.Network) (value, error) {
	activation, known := map[device.Activation]string{device.Tanh: "Tanh", device.ReLU: "Relu"}[net.Activation]
	if !known {
		return "", fmt.Errorf("the activation %q cannot be exported", net.Activation)
	}
	param := func(t model.Tensor) value { return g.floats(t.Name, t.Of(net.Params), t.Shape...) }
	for i, layer := range net.Actor {
		if i > 0 {
			x = g.apply(activation, x)
		}
		x = g.linear(x, param(layer.Weight), param(layer.Bias))
	}
	return x, nil
}

// mode returns a distribution's most likely action, within bounds, with its type
// and the shape of a row. A row is laid out as in a recording.
func mode(g graph, distribution value, space envs.ActionSpace, starts []int) (value, pb.Element, []int) {
	continuous, choices := len(space.Low), len(space.Choices)
	switch {
	case choices == 0:
		return bound(g, distribution, space), pb.Element_FLOAT, []int{continuous}
	case continuous == 0 && choices == 1:
		return countFrom(g, g.argMax(distribution, false), starts), pb.Element_INT64, nil
	case continuous == 0:
		return choose(g, distribution, space, starts), pb.Element_INT64, []int{choices}
	}
	values := bound(g, g.columns(distribution, 0, continuous), space)
	options := g.cast(choose(g, distribution, space, starts), pb.Element_FLOAT)
	return g.join(values, options), pb.Element_FLOAT, []int{continuous + choices}
}

// bound clips each column to its own bounds, where Clip takes only one pair.
func bound(g graph, means value, space envs.ActionSpace) value {
	means = g.apply("Max", means, g.vector("action.low", space.Low))
	return g.apply("Min", means, g.vector("action.high", space.High))
}

// choose returns a column for each choice, with its most likely option.
func choose(g graph, distribution value, space envs.ActionSpace, starts []int) value {
	var chosen []value
	at := len(space.Low)
	for _, options := range space.Choices {
		chosen = append(chosen, g.argMax(g.columns(distribution, at, at+options), true))
		at += options
	}
	return countFrom(g, g.join(chosen...), starts)
}

// countFrom turns the places of options into their values.
func countFrom(g graph, places value, starts []int) value {
	if !slices.ContainsFunc(starts, func(start int) bool { return start != 0 }) {
		return places
	}
	return g.apply("Add", places, g.integers(starts...))
}

// String describes the inputs and outputs, as "obs float32[batch, 4] -> action int64[batch]".
func (m Model) String() string {
	describe := func(ports []*pb.Port) string {
		var all []string
		for _, p := range ports {
			tensor, element := p.Type.TensorType, "float32"
			if tensor.ElemType == pb.Element_INT64 {
				element = "int64"
			}
			text := fmt.Sprintf("%s %s[%s", p.Name, element, tensor.Shape.Dim[0].GetNamed())
			for _, dim := range tensor.Shape.Dim[1:] {
				text += fmt.Sprint(", ", dim.GetFixed())
			}
			all = append(all, text+"]")
		}
		return strings.Join(all, ", ")
	}
	return describe(m.message.Graph.Input) + " -> " + describe(m.message.Graph.Output)
}

// Warnings says where a policy's model may act otherwise than the policy does.
func Warnings(p *policy.Policy) (lines []string) {
	if !p.Config.ClipActions && len(p.Spec.Action.Low) > 0 {
		lines = append(lines, "the policy was trained without clip-actions, but the model keeps its actions within bounds")
	}
	if p.Members[0].ObsNorm == nil {
		return lines
	}
	// Rounding to float32 moves a number by up to 2⁻²⁴ of itself.
	const rounding, tolerable = 0x1p-24, 0.01
	worst, worstError := 0, 0.0
	for i, mean := range p.Members[0].ObsNorm.Mean {
		if e := math.Abs(mean) * rounding * p.Members[0].ObsNorm.InvStd(i); e > worstError {
			worst, worstError = i, e
		}
	}
	if worstError > tolerable {
		lines = append(lines, fmt.Sprintf("observation %d stays so close to %s that rounding it to float32 may move it by %s standard deviations, and change the actions",
			worst, format.Number(p.Members[0].ObsNorm.Mean[worst]), format.Number(worstError)))
	}
	return lines
}
