package envs

import "github.com/ppotui/ppotui/envs/gym"

func observationSpaceOf(layout *gym.ObservationLayout) ObservationSpace {
	return ObservationSpace{
		Size:  layout.Size,
		Image: ImageShape{Height: layout.Image[0], Width: layout.Image[1], Channels: layout.Image[2]},
	}
}
