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
	"github.com/ppotui/ppotui/internal/usage"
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

// checkImageSize refuses images that the convolutions would shrink to nothing.
func checkImageSize(c *settings.Config, spec envs.Spec) error {
	image, least := spec.Observation.Image, Shape(c, spec).MinImageSide()
	if len(c.Channels) == 0 || image.Channels == 0 || min(image.Height, image.Width) >= least {
		return nil
	}
	return usage.Errorf("%s has images of %d×%d pixels, and %d convolutions need at least %d×%[5]d; "+
		"enlarge them, or list fewer --channels, or none", c.Env, image.Width, image.Height, len(c.Channels), least)
}

// Shape returns the network that a config gives an environment.
func Shape(c *settings.Config, spec envs.Spec) model.Spec {
	shape := model.Spec{
		Inputs:     spec.Observation.Size,
		Image:      model.Image(spec.Observation.Image),
		Channels:   c.Channels,
		Encoder:    c.EncoderSize,
		LSTMSize:   c.LSTMSize,
		LSTMLayers: c.LSTMLayers,
		Hidden:     c.Hidden,
		Activation: c.Activation,
		Continuous: len(spec.Action.Low),
		Choices:    spec.Action.Choices,
	}
	if c.UseLastActionReward {
		shape.Inputs += shape.PolicySize() + 1
	}
	return shape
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
		m := &Member{Net: model.NewNetwork(Shape(&c, spec), dev)}
		if c.NormObs && spec.Observation.Size > 0 {
			m.ObsNorm = NewNormalizer(spec.Observation.Size)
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

// checkParts refuses a checkpoint with other networks than the policy's. A tape
// would only name a missing tensor, and pass over any that are left.
func (p *Policy) checkParts(saved *checkpoint.Checkpoint) error {
	networks := 1
	for saved.Has(AgentName(networks) + ".actor.0.weight") {
		networks++
	}
	if networks != len(p.Members) {
		return usage.Errorf("the number of agents is %d, and was %d in training; "+
			"only a run with share-policy can change it", p.Spec.Agents, networks)
	}
	first := p.Members[0]
	hadImages := saved.Has(first.Prefix + "conv.0.weight")
	hasImages := len(first.Net.Convolutions) > 0
	switch {
	case hadImages && !hasImages:
		return usage.Errorf("it was trained on images, and this environment has none")
	case hasImages && !hadImages:
		return usage.Errorf("it was trained without images, and this environment has them")
	}
	return nil
}

// State saves or loads the weights and the normalisers.
func (p *Policy) State(tape *checkpoint.Tape) {
	for _, m := range p.Members {
		Weights(tape, m.Prefix, m.Net)
		if m.ObsNorm != nil {
			m.ObsNorm.State(tape, m.Prefix+"obs_norm")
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
	if m.ObsNorm != nil {
		m.ObsNorm.Normalize(vector, a.Obs)
	} else {
		for i, value := range a.Obs {
			vector[i] = float32(value)
		}
	}
	copy(vector[len(a.Obs):], a.lastActionReward)
	copy(in.Images.Row(row), a.Image)
	copy(in.States.Row(row), a.State)
}
