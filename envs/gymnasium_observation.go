package envs

import "github.com/ppotui/ppotui/envs/gym"

func observationSpaceOf(described *gym.ObservationLayout) ObservationSpace {
	image := described.Image
	space := ObservationSpace{
		Size:       described.Size,
		CriticOnly: described.CriticOnly,
		Image:      ImageShape{Height: image[0], Width: image[1], Channels: image[2]},
	}
	if len(described.Parts) == 0 {
		return space
	}
	space.Layout = new(Layout)
	for _, part := range described.Parts {
		space.Layout.Parts = append(space.Layout.Parts, part)
	}
	for _, grid := range described.Grids {
		space.Layout.Grids = append(space.Layout.Grids, grid)
	}
	for _, narrow := range described.Narrow {
		space.Layout.Narrow = append(space.Layout.Narrow, narrow)
	}
	if described.Unfitted != nil {
		space.Layout.Unfitted = new(observationSpaceOf(described.Unfitted))
	}
	return space
}
