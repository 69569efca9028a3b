package run

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

// publisher returns what publishes the trainer's events, and follows the note of
// its start with one of its network.
func (r *Run) publisher() func(protocol.Event) {
	c := r.trainer.Config()
	spec, err := policy.Describe(&c)
	if err != nil { // The trainer has its instances, and can do without the note.
		return r.Hub.Publish
	}
	text := outline(&c, spec)
	return func(event protocol.Event) {
		r.Hub.Publish(event)
		if start, ok := event.(*protocol.Note); ok && start.Kind == protocol.NoteStart {
			r.Hub.Publish(&protocol.Note{Kind: protocol.NoteNetwork, Step: start.Step, Time: start.Time, Trained: start.Trained, Text: text})
		}
	}
}

// outline describes a network in a line, from its inputs to its heads.
func outline(c *settings.Config, spec envs.Spec) string {
	shape := policy.Shape(c, spec)
	layout, seeing := shape.Layout(), shape.Image.Size() > 0
	stages := []string{fmt.Sprint(shape.Inputs, " inputs")}
	if seeing {
		stages[0] = fmt.Sprintf("%d×%d×%d image", shape.Image.Height, shape.Image.Width, shape.Image.Channels)
	}
	if len(layout.Convolutions) > 0 {
		stages = append(stages, "conv "+commas(shape.Channels))
	}
	if shape.Encoder > 0 {
		stages = append(stages, fmt.Sprint("dense ", shape.Encoder))
	}
	if seeing && shape.Inputs > 0 {
		stages[len(stages)-1] += fmt.Sprintf(" + %d inputs", shape.Inputs)
	}
	if layers := len(layout.LSTMs); layers > 1 {
		stages = append(stages, fmt.Sprintf("LSTM %d×%d", layers, shape.Memory))
	} else if layers == 1 {
		stages = append(stages, fmt.Sprint("LSTM ", shape.Memory))
	}
	heads := "linear heads"
	if len(shape.Hidden) > 0 {
		heads = fmt.Sprintf("heads %s %s", commas(shape.Hidden), shape.Activation)
	}

	params := shape.Continuous
	for _, layer := range layout.Products {
		params += (layer.In + 1) * layer.Out
	}
	text := fmt.Sprintf("%s; %s parameters", strings.Join(append(stages, heads), " → "), format.Compact(float64(params)))
	switch {
	case spec.Agents > 1 && c.SharePolicy:
		text += fmt.Sprintf(" shared by %d agents", spec.Agents)
	case spec.Agents > 1:
		text += fmt.Sprintf(" for each of %d agents", spec.Agents)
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
