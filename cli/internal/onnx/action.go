package onnx

import (
	"slices"

	"github.com/ppotui/ppotui/cli/internal/onnx/pb"
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/policy"
)

// actions is the part of a graph that turns the actor's output into the most likely
// action, as [policy.Agent.Choose] does.
type actions struct {
	graph
	policy *policy.Policy
	member *policy.Member
	space  envs.ActionSpace
	// means is the continuous part of the actor's output, and values that in the
	// environment's units and within its bounds.
	means, values value
	// places has a column for each choice, with the place of its most likely option.
	places []value
}

func newActions(g graph, p *policy.Policy, member int, distribution value) *actions {
	a := &actions{graph: g, policy: p, member: p.Members[member], space: p.Members[member].Action}
	continuous := len(a.space.Low)
	if continuous > 0 {
		a.means = g.columns(distribution, 0, continuous)
		a.values = a.bound(a.scale(a.means))
	}
	if len(a.space.Choices) == 0 {
		return a
	}
	logits := g.columns(distribution, continuous, a.member.Net.PolicySize())
	if a.space.Masked {
		logits = a.mask(logits)
	}
	at := 0
	for _, options := range a.space.Choices {
		a.places = append(a.places, g.argMax(g.columns(logits, at, at+options)))
		at += options
	}
	return a
}

// mask declares the input that says which options are allowed, and forbids the rest.
func (a *actions) mask(logits value) value {
	allowed := a.input("action_mask", pb.Element_BOOL, batch, a.space.MaskSize())
	return a.apply("Where", allowed, logits, a.floats("action.forbidden", []float32{device.Forbidden}))
}

func (a *actions) scale(means value) value {
	if !a.policy.Config.ScaleActions {
		return means
	}
	scaled := a.apply("Mul", means, a.vector(scaleName, a.member.ActionMap.Scale))
	return a.apply("Add", scaled, a.vector(centerName, a.member.ActionMap.Center))
}

// The names of the action map's constants.
const centerName, scaleName = "action_map.center", "action_map.scale"

// bound clips each column to its own bounds, where Clip takes only one pair.
func (a *actions) bound(values value) value {
	values = a.apply("Max", values, a.vector("action.low", a.space.Low))
	return a.apply("Min", values, a.vector("action.high", a.space.High))
}

// rounded returns the values, with those that are integers rounded.
func (a *actions) rounded() value {
	if !slices.Contains(a.space.Integer, true) {
		return a.values
	}
	var columns []value
	for i, isInteger := range a.space.Integer {
		column := a.columns(a.values, i, i+1)
		if isInteger {
			column = a.apply("Round", column)
		}
		columns = append(columns, column)
	}
	return a.join(columns...)
}

// output gives the action out, with a row laid out as in a recording. The starts are the
// values of each choice's first option, or nil for zeros.
func (a *actions) output(starts []int) {
	continuous, choices := len(a.space.Low), len(a.space.Choices)
	if choices == 0 {
		a.graph.output("action", a.rounded(), pb.Element_FLOAT, batch, continuous)
		return
	}
	options := a.join(a.places...)
	if slices.ContainsFunc(starts, func(start int) bool { return start != 0 }) {
		options = a.apply("Add", options, a.integers(starts...))
	}
	switch {
	case continuous > 0:
		both := a.join(a.rounded(), a.cast(options, pb.Element_FLOAT))
		a.graph.output("action", both, pb.Element_FLOAT, batch, continuous+choices)
	case choices == 1:
		a.graph.output("action", a.reshape(options, -1), pb.Element_INT64, batch)
	default:
		a.graph.output("action", options, pb.Element_INT64, batch, choices)
	}
}

// encode returns the action as the next step's input has it: its values in the network's
// units, bounded only if they were in training, and then each choice one-hot.
func (a *actions) encode() value {
	var parts []value
	config := &a.policy.Config
	switch {
	case len(a.space.Low) == 0:
	case !config.ClipActions:
		parts = append(parts, a.means)
	case config.ScaleActions:
		parts = append(parts, a.apply("Div", a.apply("Sub", a.values, centerName), scaleName))
	default:
		parts = append(parts, a.values)
	}
	for choice, options := range a.space.Choices {
		everyPlace := make([]int, options)
		for i := range everyPlace {
			everyPlace[i] = i
		}
		isChosen := a.apply("Equal", a.places[choice], a.integers(everyPlace...))
		parts = append(parts, a.cast(isChosen, pb.Element_FLOAT))
	}
	return a.join(parts...)
}
