package policy

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// checkNetworks refuses settings whose networks cannot play the agents.
func checkNetworks(c *settings.Config, spec envs.Spec) error {
	if c.SharePolicy && !spec.AgentsAreAlike() {
		return usage.Errorf("share-policy needs agents with the same observations and actions, "+
			"and those of %s differ; give --no-share-policy", c.ShortEnv())
	}
	for agent := range spec.Agents {
		if c.SharePolicy && observationOf(c, spec, agent).Size != observationOf(c, spec, 0).Size {
			return usage.Errorf("share-policy with central-critic needs sides of one size; give --no-share-policy")
		}
		if err := checkImageSize(c, shapeOf(c, spec, agent)); err != nil {
			return err
		}
	}
	return nil
}

// checkImageSize refuses images that the convolutions would shrink to nothing.
func checkImageSize(c *settings.Config, shape model.Spec) error {
	image, least := shape.Image, shape.MinImageSide()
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

// Shape returns the network that a config gives an environment, or the largest if its agents' differ.
func Shape(c *settings.Config, spec envs.Spec) model.Spec {
	largest := shapeOf(c, spec, 0)
	for agent := range spec.Roles {
		if shape := shapeOf(c, spec, agent); shape.Layout().Size > largest.Layout().Size {
			largest = shape
		}
	}
	return largest
}

// shapeOf returns the network that a config gives an agent.
func shapeOf(c *settings.Config, spec envs.Spec, agent int) model.Spec {
	observation, action := observationOf(c, spec, agent), spec.Of(agent).Action
	shape := model.Spec{
		Inputs:       observation.ActorSize(),
		CriticInputs: observation.CriticOnly,
		Image:        model.Image(observation.Image),
		Centered:     c.FitObs,
		Channels:     c.Channels,
		Encoder:      c.EncoderSize,
		LSTMSize:     c.LSTMSize,
		LSTMLayers:   c.LSTMLayers,
		Hidden:       c.Hidden,
		Activation:   c.Activation,
		Continuous:   len(action.Low),
		Choices:      action.Choices,
		Masked:       action.Masked,
	}
	if len(c.Channels) > 0 { // Without convolutions, a grid is like the rest of the vector.
		for _, grid := range observation.Grids() {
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
