package policy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs/sides"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/model"
)

// Outline describes the networks in a line, from their inputs to their heads.
func (p *Policy) Outline() string {
	shape := Shape(&p.Config, p.Spec)
	layout := shape.Layout()
	stages := []string{fmt.Sprint(shape.Inputs, " inputs")}
	if shape.HasPictures() {
		stages[0] = pictures(shape)
	}
	if shape.HasPictures() && len(shape.Channels) > 0 {
		stages = append(stages, "conv "+commas(shape.Channels))
	}
	if shape.Encoder > 0 {
		stages = append(stages, fmt.Sprint("dense ", shape.Encoder))
	}
	if shape.HasPictures() && shape.PlainInputs() > 0 {
		stages[len(stages)-1] += fmt.Sprintf(" + %d inputs", shape.PlainInputs())
	}
	if layers := len(layout.LSTMs); layers > 1 {
		stages = append(stages, fmt.Sprintf("LSTM %d×%d", layers, shape.LSTMSize))
	} else if layers == 1 {
		stages = append(stages, fmt.Sprint("LSTM ", shape.LSTMSize))
	}

	params := shape.Continuous
	for _, layer := range layout.DenseLayers {
		params += (layer.In + 1) * layer.Out
	}
	stages = append(stages, heads(shape))
	text := fmt.Sprintf("%s; %s parameters", strings.Join(stages, " → "), format.Compact(float64(params)))
	switch {
	case p.Spec.Agents > 1 && p.Config.SharePolicy:
		text += fmt.Sprintf(" shared by %d agents", p.Spec.Agents)
	case !p.Spec.AgentsAreAlike():
		text += fmt.Sprintf(" for the largest of %d agents", p.Spec.Agents)
	case p.Spec.Agents > 1:
		text += fmt.Sprintf(" for each of %d agents", p.Spec.Agents)
	}
	return text
}

// heads describes the actor and the critic, together if they are alike.
func heads(shape model.Spec) string {
	describe := func(name string, hidden []int) string {
		if len(hidden) == 0 {
			return "linear " + name
		}
		return fmt.Sprintf("%s %s %s", name, commas(hidden), shape.Activation)
	}
	text := describe("heads", shape.Hidden)
	if !slices.Equal(shape.Hidden, shape.CriticWidths()) {
		text = describe("actor", shape.Hidden) + ", " + describe("critic", shape.CriticWidths())
	}
	if shape.CriticInputs > 0 {
		text += fmt.Sprintf(" (+ %s for the critic)", format.Plural(shape.CriticInputs, "input"))
	}
	return text
}

// pictures lists the image and the grids, each by its height, width and channels.
func pictures(shape model.Spec) string {
	var texts []string
	if image := shape.Image; image.Size() > 0 {
		texts = append(texts, fmt.Sprintf("%d×%d×%d image", image.Height, image.Width, image.Channels))
	}
	for _, grid := range shape.Grids {
		texts = append(texts, fmt.Sprintf("%d×%d×%d grid", grid.Height, grid.Width, grid.Channels()))
	}
	return strings.Join(texts, ", ")
}

func commas(sizes []int) string {
	var texts []string
	for _, n := range sizes {
		texts = append(texts, strconv.Itoa(n))
	}
	return strings.Join(texts, ",")
}

// DescribeAgents says in a line how the agents of a game train, or returns "" where that needs no saying.
func (p *Policy) DescribeAgents() string {
	switch {
	case p.Config.SelfPlay:
		return fmt.Sprintf("the game has %d sides, so the policy trains against itself and up to %d of its past selves",
			sides.Count(p.Spec.Sides), p.Config.PoolSize)
	case len(p.Spec.Roles) > 1 && p.Spec.Sides == nil:
		return "the agents do not seem to compete, so they train side by side; if they do compete, give --self-play"
	}
	return ""
}
