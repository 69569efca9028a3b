// Package onnx exports a policy as an ONNX model, which turns a batch of raw
// observations into deterministic actions.
package onnx

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/train/policy"
)

// The versions of ONNX 1.6, from 2019. A runtime refuses any newer than its own.
const (
	irVersion = 6
	opset     = 11
)

// Model is an exported policy.
type Model struct{ message *pb.Model }

// Description is what only an instance of an environment can tell of it.
type Description struct {
	// Starts are the values of each choice's first option, or nil for zeros.
	Starts []int
	// ObservationTree and ActionTree are a Python environment's own spaces, or else nil.
	ObservationTree, ActionTree json.RawMessage
	// Metadata is that of an [envs.Describer].
	Metadata map[string]string
}

// Export returns the model of one member of a policy that has trained for some steps.
// It has no critic, and takes none of the values that are for the critic alone.
//
// Each output but the action is named next_X, and is the next step's input X.
func Export(p *policy.Policy, member int, env Description, step int64) (Model, error) {
	g := graph{&pb.Graph{Name: "policy"}}
	net := p.Members[member].Net
	layers := network{g, net}
	if err := layers.check(); err != nil {
		return Model{}, err
	}

	x := encode(layers, p, member)
	var next state
	stateShape := []int{len(net.LSTMs), batch, net.LSTMSize}
	if len(net.LSTMs) > 0 {
		h := g.input("h", pb.Element_FLOAT, stateShape...)
		c := g.input("c", pb.Element_FLOAT, stateShape...)
		x, next = layers.stepLSTM(x, state{h, c})
	}
	actions := newActions(g, p, member, layers.addNoise(layers.dense(x, net.Actor...)))
	actions.output(env.Starts)
	if p.Config.UseLastActionReward {
		g.output("next_last_action", actions.encode(), pb.Element_FLOAT, batch, net.PolicySize())
	}
	if len(net.LSTMs) > 0 {
		g.output("next_h", next.h, pb.Element_FLOAT, stateShape...)
		g.output("next_c", next.c, pb.Element_FLOAT, stateShape...)
	}

	properties, err := metadata(p, member, env, step)
	if err != nil {
		return Model{}, err
	}
	return Model{&pb.Model{
		IrVersion: irVersion, OpsetImport: []*pb.Model_OperatorSet{{Domain: new(""), Version: opset}},
		ProducerName: "ppotui", Graph: g.Graph, MetadataProps: properties,
	}}, nil
}

// encode declares the observation's inputs, and runs the trunk up to its LSTM.
func encode(layers network, p *policy.Policy, member int) value {
	g, net := layers.graph, layers.net
	var features []value
	if image := net.Image; image.Size() > 0 {
		pixels := g.input(envs.ImageInput, pb.Element_UINT8, batch, image.Height, image.Width, image.Channels)
		features = append(features, layers.imageFeatures(pixels))
	}
	switch {
	case len(net.Grids) > 0:
		return layers.encodeWithGrids(features, vector(g, p, member))
	case len(features) == 0:
		return layers.dense(vector(g, p, member), net.Encoders...)
	}
	x := layers.dense(features[0], net.Encoders...)
	if net.Inputs > 0 {
		x = g.join(x, vector(g, p, member))
	}
	return x
}

// vector declares the inputs that make the network's vector, and does as [policy.Member.Input].
func vector(g graph, p *policy.Policy, member int) value {
	var parts []value
	m := p.Members[member]
	if size := m.Observation.ActorSize(); size > 0 {
		obs := g.input(envs.VectorInput, pb.Element_FLOAT, batch, size)
		if m.ObsNorm != nil {
			obs = normalize(g, obs, m.ObsNorm, size)
		}
		parts = append(parts, obs)
	}
	if !p.Config.UseLastActionReward {
		return parts[0]
	}
	action := g.input("last_action", pb.Element_FLOAT, batch, m.Net.PolicySize())
	reward := g.input("last_reward", pb.Element_FLOAT, batch)
	reward = g.reshape(g.clip(reward, "last_reward", policy.Clip), -1, 1)
	return g.join(append(parts, action, reward)...)
}

// normalize does as [policy.Normalizer.Normalize] for the first size elements, but all in float32, since
// many runtimes have no float64. It subtracts the mean in two parts, because a
// large mean's rounding error may be many standard deviations.
func normalize(g graph, x value, n *policy.Normalizer, size int) value {
	var mean, remainder, invStd []float32
	for i, exact := range n.Mean[:size] {
		mean = append(mean, float32(exact))
		remainder = append(remainder, float32(exact-float64(mean[i])))
		invStd = append(invStd, float32(n.InvStd(i)))
	}
	if n.Squashes {
		x = g.apply("Softsign", x)
	}
	x = g.apply("Sub", x, g.vector("obs_norm.mean", mean))
	x = g.apply("Sub", x, g.vector("obs_norm.mean_remainder", remainder))
	x = g.apply("Mul", x, g.vector("obs_norm.inv_std", invStd))
	if n.Clips == nil {
		return g.clip(x, "obs_norm", policy.Clip)
	}
	var low, high []float32
	for _, limit := range n.Clips[:size] {
		low = append(low, float32(-limit))
		high = append(high, float32(limit))
	}
	x = g.apply("Max", x, g.vector("obs_norm.low", low))
	return g.apply("Min", x, g.vector("obs_norm.high", high))
}

// String describes the inputs and outputs, as "obs float32[batch, 4] -> action int64[batch]".
func (m Model) String() string {
	elements := map[pb.Element]string{
		pb.Element_FLOAT: "float32", pb.Element_INT64: "int64", pb.Element_UINT8: "uint8", pb.Element_BOOL: "bool",
	}
	describe := func(ports []*pb.Port) string {
		var all []string
		for _, p := range ports {
			var shape []string
			for _, dim := range p.Type.TensorType.Shape.Dim {
				shape = append(shape, cmp.Or(dim.GetNamed(), fmt.Sprint(dim.GetFixed())))
			}
			all = append(all, fmt.Sprintf("%s %s[%s]", p.Name, elements[p.Type.TensorType.ElemType], strings.Join(shape, ", ")))
		}
		return strings.Join(all, ", ")
	}
	return describe(m.message.Graph.Input) + " -> " + describe(m.message.Graph.Output)
}

// Warnings says where a member's model may act otherwise than the policy does.
func Warnings(p *policy.Policy, member int) (lines []string) {
	if !p.Config.ClipActions && len(p.Members[member].Action.Low) > 0 {
		lines = append(lines, "the policy was trained without clip-actions, but the model keeps its actions within bounds")
	}
	norm := p.Members[member].ObsNorm
	if norm == nil {
		return lines
	}
	// Rounding to float32 moves a number by up to 2⁻²⁴ of itself.
	const rounding, tolerable = 0x1p-24, 0.01
	worst, worstError := 0, 0.0
	for i, mean := range norm.Mean[:p.Members[member].Observation.ActorSize()] {
		if e := math.Abs(mean) * rounding * norm.InvStd(i); e > worstError {
			worst, worstError = i, e
		}
	}
	if worstError > tolerable {
		mean, deviations := format.Number(norm.Mean[worst]), format.Number(worstError)
		lines = append(lines, fmt.Sprintf("observation %d stays so close to %s that rounding it to float32 "+
			"may move it by %s standard deviations, and change the actions", worst, mean, deviations))
	}
	return lines
}
