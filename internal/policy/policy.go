// Package policy joins a network to an environment: it turns raw observations
// into the network's inputs and its outputs into actions, and evaluates the result.
package policy

import (
	"cmp"
	"fmt"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/model"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

// Policy is a network and all else that it takes to act with it.
type Policy struct {
	Net *model.Network
	// ObsNorm is nil if observations go in as they are.
	ObsNorm *Normalizer
	// Config is what the policy was made from, and Spec its environment's.
	Config settings.Config
	Spec   envs.Spec
}

// Describe returns the spec of a config's environment, with the time limit in
// force, or an error if the trainer cannot take it.
func Describe(c *settings.Config) (envs.Spec, error) {
	env, err := c.MakeEnv()
	if err != nil {
		return envs.Spec{}, err
	}
	defer closeEnv(env)
	spec := env.Spec()
	spec.TimeLimit = cmp.Or(c.TimeLimit, spec.TimeLimit)
	switch {
	case spec.Agents > 1:
		return spec, usage.Errorf("%s has %d agents, and ppotui trains one", c.Env, spec.Agents)
	case spec.Observation.Image != envs.ImageShape{}:
		return spec, usage.Errorf("%s observes images, and ppotui trains on vectors", c.Env)
	}
	return spec, nil
}

// Shape returns the network that a config gives an environment.
func Shape(c *settings.Config, spec envs.Spec) model.Spec {
	return model.Spec{
		Inputs: spec.Observation.Size, Hidden: c.Hidden, Activation: c.Activation,
		Continuous: len(spec.Action.Low), Choices: spec.Action.Choices,
	}
}

// New returns a policy whose weights are all zero.
func New(c settings.Config, spec envs.Spec, dev device.Device) *Policy {
	p := &Policy{Net: model.NewNetwork(Shape(&c, spec), dev), Config: c, Spec: spec}
	if c.NormObs {
		p.ObsNorm = NewNormalizer(spec.Observation.Size)
	}
	return p
}

// Load returns a checkpoint's policy, for the environment of c.
func Load(saved *checkpoint.Checkpoint, c settings.Config, dev device.Device) (*Policy, error) {
	spec, err := Describe(&c)
	if err != nil {
		return nil, err
	}
	p, tape := New(c, spec, dev), saved.Loading()
	if p.State(tape); tape.Err() != nil {
		return nil, fmt.Errorf("a policy for %s does not fit %s: %w", saved.Timeline.Now.Env, c.Env, tape.Err())
	}
	return p, nil
}

// State saves or loads the weights and the normaliser.
func (p *Policy) State(tape *checkpoint.Tape) {
	for _, t := range p.Net.Tensors {
		checkpoint.Tensor(tape, t.Name, t.Of(p.Net.Params), t.Shape...)
	}
	p.Net.Refresh()
	if p.ObsNorm != nil {
		p.ObsNorm.State(tape, "obs_norm")
	}
}

// Clone returns a copy that later training leaves alone.
func (p *Policy) Clone() *Policy {
	clone := *p
	clone.Net = p.Net.Clone()
	if p.ObsNorm != nil {
		clone.ObsNorm = p.ObsNorm.clone()
	}
	return &clone
}

// Input writes the network's input for a raw observation.
func (p *Policy) Input(dst []float32, obs []float64) {
	if p.ObsNorm != nil {
		p.ObsNorm.Normalize(dst, obs)
		return
	}
	for i, value := range obs {
		dst[i] = float32(value)
	}
}
