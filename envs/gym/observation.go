package gym

// ObservationLayout is how python/ppotui_observations.py lays an observation out.
// Without [Options.FitObs] it has no Parts, Grids, Narrow or Unfitted.
type ObservationLayout struct {
	// Size is the length of the vector, and Image the height, width and channels
	// of the image, or zeros.
	Size  int
	Image [3]int
	// CriticOnly, Parts, Grids and Narrow are as in package envs.
	CriticOnly int `json:"critic_only"`
	Parts      []struct {
		Name, Input    string
		Start, Size    int
		Bytes          bool
		Shape, Options []int
	}
	Grids  []struct{ Start, Planes, Height, Width, Depth int }
	Narrow []struct {
		Index     int
		Low, High float64
	}
	// Unfitted is the layout without FitObs, or nil if the presets' networks cannot take that.
	Unfitted *ObservationLayout
	// Notes tell the user of the parts that are left out, or kept from the actor.
	Notes []string
}
