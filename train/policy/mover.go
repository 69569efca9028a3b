package policy

import (
	"math/rand/v2"

	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
)

// Mover chooses agents' actions one at a time, for one goroutine.
type Mover struct {
	// policy is nil for random moves.
	policy *Policy
	// These have one for each member.
	actors  []*model.Actor
	inputs  []device.Inputs
	actions [][]float32
}

// NewMover returns a mover that always has a policy's present weights. With nil, it moves at random.
func NewMover(p *Policy) *Mover {
	m := &Mover{policy: p}
	if p == nil {
		return m
	}
	for _, member := range p.Members {
		m.actors = append(m.actors, model.NewActor(member.Net))
		m.inputs = append(m.inputs, member.Net.NewInputs(1))
		m.actions = append(m.actions, make([]float32, member.Net.ActionSize()))
	}
	return m
}

// Move sets an agent's next action: a sample if stochastic is set, and otherwise the most likely.
func (m *Mover) Move(in *Instance, agent int, stochastic bool, rng *rand.Rand) error {
	a := &in.Agents[agent]
	if m.policy == nil {
		a.member.Action.Sample(a.Action, a.Mask, rng)
		return nil
	}
	member := m.policy.MemberOf(agent)
	actor, input, action := m.actors[member], &m.inputs[member], m.actions[member]
	m.policy.Members[member].actorInput(input, 0, a)
	distribution, err := actor.Act(nil, *input)
	if err != nil {
		return err
	}
	copy(a.State, input.States.Data)
	if stochastic {
		actor.Sample(action, distribution.Data, rng)
	} else {
		actor.Mode(action, distribution.Data)
	}
	return a.Choose(action)
}
