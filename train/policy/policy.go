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
	// Actions turns the networks' continuous outputs into the environment's.
	Actions ActionMap
	// Config is what the policy was made from, and Spec its environment's.
	Config settings.Config
	Spec   envs.Spec
	// Borrowed, unless it is nil, is the environment of every player, in place of one of its own.
	Borrowed envs.Env
}

// Member is one network of a policy, and what turns an agent's observation into its input.
type Member struct {
	Net *model.Network
	// ObsNorm is nil if the vector goes in as it is.
	ObsNorm *Normalizer
	// Prefix starts the names of its tensors.
	Prefix string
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

// Describe returns the spec of a config's environment, with the time limit in
// force and its agents counted, or an error if the trainer cannot take it.
func Describe(c *settings.Config) (envs.Spec, error) {
	env, err := c.MakeEnv()
	if err != nil {
		return envs.Spec{}, err
	}
	defer closeEnv(env)
	spec := env.Spec()
	spec.TimeLimit = cmp.Or(c.TimeLimit, spec.TimeLimit)
	spec.Agents = max(spec.Agents, 1)
	return spec, checkImageSize(c, spec)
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
	p.Actions = NewActionMap(spec.Action, c.ScaleActions)
	for i := range p.Members {
		m := &Member{Net: model.NewNetwork(Shape(&c, spec), dev)}
		if c.NormObs && spec.Observation.Size > 0 {
			m.ObsNorm = NewNormalizer(spec.Observation.Size)
			m.ObsNorm.Squashes = c.SquashObs
			if layout := spec.Observation.Layout; layout != nil {
				m.ObsNorm.fitNarrow(layout.Narrow)
			}
		}
		if len(p.Members) > 1 {
			m.Prefix = AgentName(i) + "."
		}
		p.Members[i] = m
	}
	return p
}

// Load returns a checkpoint's policy, for the environment of c.
func Load(saved *checkpoint.Checkpoint, c settings.Config, dev device.Device) (*Policy, error) {
	spec, err := Describe(&c)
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
	p.State(tape)
	if err := cmp.Or(p.checkParts(saved), tape.Err()); err != nil {
		return fmt.Errorf("a policy for %s does not fit %s: %w", saved.Timeline.Now.Env, p.Config.Env, err)
	}
	return nil
}

// State saves or loads the weights, the normalisers and the action map.
func (p *Policy) State(tape *checkpoint.Tape) {
	for _, m := range p.Members {
		Weights(tape, m.Prefix, m.Net)
		if m.ObsNorm != nil {
			m.ObsNorm.State(tape, m.Prefix+"obs_norm")
		}
	}
	if p.Config.ScaleActions {
		p.Actions.state(tape)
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
	clone := &Policy{Actions: p.Actions.clone(), Config: p.Config, Spec: p.Spec}
	for _, m := range p.Members {
		twin := &Member{Net: m.Net.Clone(), Prefix: m.Prefix}
		if m.ObsNorm != nil {
			twin.ObsNorm = m.ObsNorm.clone()
		}
		clone.Members = append(clone.Members, twin)
	}
	return clone
}

// Input writes all that the network reads of an agent to a row of its inputs.
func (m *Member) Input(in *device.Inputs, row int, a *Agent) {
	vector := in.Obs.Row(row)
	shared := len(a.Obs) - m.Net.CriticInputs
	m.readVector(vector, a.Obs[:shared], 0)
	m.readVector(in.CriticObs.Row(row), a.Obs[shared:], shared)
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
	shared := len(m.ObsNorm.Mean) - m.Net.CriticInputs
	if element < shared {
		return element
	}
	return m.Net.Inputs + element - shared
}
