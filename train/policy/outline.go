package policy

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
)

// Outline describes the networks in a line, from their inputs to their heads.
func (p *Policy) Outline() string {
	shape := p.Members[0].Net.Spec
	layout, hasImage := shape.Layout(), shape.Image.Size() > 0
	stages := []string{fmt.Sprint(shape.Inputs, " inputs")}
	if hasImage {
		stages[0] = fmt.Sprintf("%d×%d×%d image", shape.Image.Height, shape.Image.Width, shape.Image.Channels)
	}
	if len(layout.Convolutions) > 0 {
		stages = append(stages, "conv "+commas(shape.Channels))
	}
	if shape.Encoder > 0 {
		stages = append(stages, fmt.Sprint("dense ", shape.Encoder))
	}
	if hasImage && shape.Inputs > 0 {
		stages[len(stages)-1] += fmt.Sprintf(" + %d inputs", shape.Inputs)
	}
	if layers := len(layout.LSTMs); layers > 1 {
		stages = append(stages, fmt.Sprintf("LSTM %d×%d", layers, shape.LSTMSize))
	} else if layers == 1 {
		stages = append(stages, fmt.Sprint("LSTM ", shape.LSTMSize))
	}
	heads := "linear heads"
	if len(shape.Hidden) > 0 {
		heads = fmt.Sprintf("heads %s %s", commas(shape.Hidden), shape.Activation)
	}

	params := shape.Continuous
	for _, layer := range layout.DenseLayers {
		params += (layer.In + 1) * layer.Out
	}
	stages = append(stages, heads)
	text := fmt.Sprintf("%s; %s parameters", strings.Join(stages, " → "), format.Compact(float64(params)))
	switch {
	case p.Spec.Agents > 1 && p.Config.SharePolicy:
		text += fmt.Sprintf(" shared by %d agents", p.Spec.Agents)
	case p.Spec.Agents > 1:
		text += fmt.Sprintf(" for each of %d agents", p.Spec.Agents)
	}
	return text
}

func commas(sizes []int) string {
	var texts []string
	for _, n := range sizes {
		texts = append(texts, strconv.Itoa(n))
	}
	return strings.Join(texts, ",")
}
