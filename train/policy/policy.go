// Package policy joins a network to an environment: it turns raw observations
// into the network's inputs and its outputs into actions, and evaluates the result.
//
// This package is not part of ppotui's stable API, and may change.
package policy

import (
	"cmp"
	"fmt"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// Policy is all that it takes to act in an environment.
type Policy struct {
	// Members has one for each agent, or one that all the agents share.
	Members []*Member
	// Config is what the policy was made from, and Spec its environment's.
	Config settings.Config
	Spec   envs.Spec
	// Borrowed, unless it is nil, is the environment of every player, in place of one of its own.
	Borrowed envs.Env
}

// AgentName returns what sets apart the tensors and the files of one agent of several.
func AgentName(agent int) string { return fmt.Sprint("agent_", agent) }

// MemberOf returns the index of the member that plays an agent.
func (p *Policy) MemberOf(agent int) int { return agent % len(p.Members) }

// TrainingLimit returns the steps after which a training episode is cut short, or 0 for never.
func TrainingLimit(c *settings.Config, spec envs.Spec) int {
	if c.TrainTimeLimit == 0 || spec.TimeLimit == 0 {
		return cmp.Or(c.TrainTimeLimit, spec.TimeLimit)
	}
	return min(c.TrainTimeLimit, spec.TimeLimit)
}

// Describe returns the spec of a config's environment, with the time limit and the sides in
// force and its agents counted, or an error if the trainer cannot take it.
func Describe(c *settings.Config) (envs.Spec, error) {
	env, err := c.MakeEnv()
	if err != nil {
		return envs.Spec{}, err
	}
	defer closeEnv(env)
	return applySettings(c, env.Spec())
}

func applySettings(c *settings.Config, spec envs.Spec) (_ envs.Spec, err error) {
	spec.TimeLimit = cmp.Or(c.TimeLimit, spec.TimeLimit)
	spec.Agents = max(spec.Agents, 1)
	spec.Sides, err = c.SidesOf(spec)
	if err != nil {
		return envs.Spec{}, err
	}
	return spec, checkNetworks(c, spec)
}

// Networks returns how many networks a config trains for an environment.
func Networks(c *settings.Config, spec envs.Spec) int {
	if c.SharePolicy {
		return 1
	}
	return max(spec.Agents, 1)
}

// New returns a policy whose weights are all zero, for a spec from [Describe].
func New(c settings.Config, spec envs.Spec, dev device.Device) *Policy {
	p := &Policy{Members: make([]*Member, Networks(&c, spec)), Config: c, Spec: spec}
	for i := range p.Members {
		m := newMember(&c, spec, i, dev)
		if len(p.Members) > 1 {
			m.Prefix = AgentName(i) + "."
		}
		p.Members[i] = m
	}
	return p
}

// Load returns a checkpoint's policy, for the environment of c.
func Load(saved *checkpoint.Checkpoint, c settings.Config, dev device.Device) (*Policy, error) {
	env, err := c.MakeEnv()
	if err != nil {
		return nil, err
	}
	defer closeEnv(env)
	c.FitRivals(env.Spec())
	spec, err := applySettings(&c, env.Spec())
	if err != nil {
		return nil, err
	}
	p := New(c, spec, dev)
	if err := p.LoadWeights(saved); err != nil {
		return nil, err
	}
	return p, nil
}

// LoadWeights takes a checkpoint's weights and observation normalisers, if they fit.
func (p *Policy) LoadWeights(saved *checkpoint.Checkpoint) error {
	tape := saved.Loading()
	p.State(tape, "")
	if err := cmp.Or(p.checkParts(saved), tape.Err()); err != nil {
		return fmt.Errorf("a policy for %s does not fit %s: %w", saved.Timeline.Now.Env, p.Config.Env, err)
	}
	return nil
}

// State saves or loads the weights, the normalisers and the action maps, under a prefix.
func (p *Policy) State(tape *checkpoint.Tape, prefix string) {
	for _, m := range p.Members {
		own := prefix + m.Prefix
		Weights(tape, own, m.Net)
		if m.ObsNorm != nil {
			m.ObsNorm.State(tape, own+"obs_norm")
		}
		if p.Spec.Roles == nil { // All agents then have the same map, which is stored once.
			own = prefix
		}
		if p.Config.ScaleActions {
			m.ActionMap.state(tape, own)
		}
	}
}

// Weights saves or loads a network's parameters, under a prefix.
func Weights(tape *checkpoint.Tape, prefix string, net *model.Network) {
	for _, t := range net.Tensors {
		checkpoint.Tensor(tape, prefix+t.Name, t.Of(net.Params), t.Shape...)
	}
	net.Refresh()
}

// Clone returns a copy that later training leaves alone.
func (p *Policy) Clone() *Policy {
	clone := &Policy{Config: p.Config, Spec: p.Spec}
	for _, m := range p.Members {
		clone.Members = append(clone.Members, m.clone())
	}
	return clone
}

// CopyFrom makes a clone of a policy like it again. Its movers then have the new weights.
func (p *Policy) CopyFrom(original *Policy) {
	for i, m := range p.Members {
		m.copyFrom(original.Members[i])
	}
}
