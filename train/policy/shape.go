package policy

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// checkImageSize refuses images that the convolutions would shrink to nothing.
func checkImageSize(c *settings.Config, spec envs.Spec) error {
	image, least := spec.Observation.Image, Shape(c, spec).MinImageSide()
	if len(c.Channels) == 0 || image.Channels == 0 || min(image.Height, image.Width) >= least {
		return nil
	}
	remedy := "enlarge them, or list fewer --channels, or none"
	if gym.Runs(c.Env) && !c.FitObs {
		remedy = "turn on --fit-obs, or " + remedy
	}
	return usage.Errorf("%s has images of %d×%d pixels, and %d convolutions need at least %d×%[5]d; %s",
		c.Env, image.Width, image.Height, len(c.Channels), least, remedy)
}

// Shape returns the network that a config gives an environment.
func Shape(c *settings.Config, spec envs.Spec) model.Spec {
	shape := model.Spec{
		Inputs:       spec.Observation.ActorSize(),
		CriticInputs: spec.Observation.CriticOnly,
		Image:        model.Image(spec.Observation.Image),
		Centered:     c.FitObs,
		Channels:     c.Channels,
		Encoder:      c.EncoderSize,
		LSTMSize:     c.LSTMSize,
		LSTMLayers:   c.LSTMLayers,
		Hidden:       c.Hidden,
		Activation:   c.Activation,
		Continuous:   len(spec.Action.Low),
		Choices:      spec.Action.Choices,
		Masked:       spec.Action.Masked,
	}
	if len(c.Channels) > 0 { // Without convolutions, a grid is like the rest of the vector.
		for _, grid := range spec.Observation.Grids() {
			shape.Grids = append(shape.Grids, model.Grid(grid))
		}
	}
	if c.CriticHidden.Given {
		shape.CriticHidden = append([]int{}, c.CriticHidden.Widths...) // It is not nil, even for none.
	}
	if c.UseLastActionReward {
		shape.Inputs += shape.PolicySize() + 1
	}
	return shape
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
	hadGrids := 0
	for saved.Has(first.Prefix + model.GridName(hadGrids) + ".conv.0.weight") {
		hadGrids++
	}
	if hasGrids := len(first.Net.Grids); hasGrids != hadGrids {
		return usage.Errorf("the number of grids in the observation is %d, and was %d in training", hasGrids, hadGrids)
	}
	return nil
}
