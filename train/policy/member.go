package policy

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// Member is one network of a policy, and what lies between it and the agents that it plays.
type Member struct {
	Net *model.Network
	// Observation and Action are those agents' spaces, with what a central critic adds.
	Observation envs.ObservationSpace
	Action      envs.ActionSpace
	// ObsNorm is nil if the vector goes in as it is.
	ObsNorm *Normalizer
	// ActionMap turns the network's continuous outputs into the environment's.
	ActionMap ActionMap
	// Prefix starts the names of its tensors.
	Prefix string

	clipsActions bool
}

// newMember returns the member that plays an agent. Its weights are all zero.
func newMember(c *settings.Config, spec envs.Spec, agent int, dev device.Device) *Member {
	m := &Member{
		Net:          model.NewNetwork(shapeOf(c, spec, agent), dev),
		Observation:  observationOf(c, spec, agent),
		Action:       spec.Of(agent).Action,
		clipsActions: c.ClipActions,
	}
	m.ActionMap = NewActionMap(m.Action, c.ScaleActions)
	if c.NormObs && m.Observation.Size > 0 {
		m.ObsNorm = NewNormalizer(m.Observation.Size)
		m.ObsNorm.Squashes = c.SquashObs
		if layout := m.Observation.Layout; layout != nil {
			m.ObsNorm.fitNarrow(layout.Narrow)
		}
	}
	return m
}

func (m *Member) clone() *Member {
	twin := *m
	twin.Net = m.Net.Clone()
	twin.ActionMap = m.ActionMap.clone()
	if m.ObsNorm != nil {
		twin.ObsNorm = m.ObsNorm.clone()
	}
	return &twin
}

// copyFrom takes the weights, the normaliser and the action map of a member of the same shape.
func (m *Member) copyFrom(other *Member) {
	copy(m.Net.Params, other.Net.Params)
	m.Net.Refresh()
	copy(m.ActionMap.Center, other.ActionMap.Center)
	copy(m.ActionMap.Scale, other.ActionMap.Scale)
	if m.ObsNorm != nil {
		m.ObsNorm = other.ObsNorm.clone()
	}
}

// CarriedSize returns the length of [Agent.Carried].
func (m *Member) CarriedSize() int {
	return m.Net.StateSize() + m.Net.Inputs - m.Observation.ActorSize()
}

// Input writes all that the network reads of an agent to a row of its inputs.
func (m *Member) Input(in *device.Inputs, row int, a *Agent) {
	m.actorInput(in, row, a)
	shared := m.Observation.ActorSize()
	m.readVector(in.CriticObs.Row(row), a.Vector()[shared:], shared)
}

// actorInput leaves out what the critic alone reads.
func (m *Member) actorInput(in *device.Inputs, row int, a *Agent) {
	vector := in.Obs.Row(row)
	shared := m.Observation.ActorSize()
	m.readVector(vector, a.Obs[:shared], 0)
	copy(vector[shared:], a.lastActionReward)
	copy(in.Images.Row(row), a.Image)
	copy(in.States.Row(row), a.State)
	for option, allowed := range a.Mask {
		logit := &in.Masks.Row(row)[m.Net.Continuous+option]
		*logit = 0
		if !allowed {
			*logit = device.Forbidden
		}
	}
}

// readVector writes the network's inputs for a part of the observation's vector, which starts at element first.
func (m *Member) readVector(dst []float32, part []float64, first int) {
	if m.ObsNorm != nil {
		m.ObsNorm.Normalize(dst, part, first)
		return
	}
	for i, value := range part {
		dst[i] = float32(value)
	}
}

// InputOf returns the network's input that an element of ObsNorm becomes. Any last action
// and reward come between the actor's elements and the critic's own.
func (m *Member) InputOf(element int) int {
	shared := m.Observation.ActorSize()
	if element < shared {
		return element
	}
	return m.Net.Inputs + element - shared
}
