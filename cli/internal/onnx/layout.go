package onnx

import (
	"fmt"

	"github.com/ppotui/ppotui/envs"
)

// layout says in a line for each part of a Gymnasium observation which input takes it.
// It returns none for an observation of one part, which has only one input to go to.
func layout(space envs.ObservationSpace) (lines []string) {
	if len(space.Parts()) < 2 {
		return nil
	}
	for _, part := range space.Parts() {
		destination := "left out"
		switch {
		case part.Input == envs.VectorInput && part.Start+part.Size > space.ActorSize():
			destination = "left out, as only the critic sees it"
		case part.Input == envs.VectorInput:
			destination = fmt.Sprintf("%s[%d:%d]", part.Input, part.Start, part.Start+part.Size)
		case part.Input == envs.ImageInput:
			destination = part.Input
		}
		lines = append(lines, part.Name+" -> "+destination)
	}
	return lines
}
