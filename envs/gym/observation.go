package gym

// ObservationLayout is how python/ppotui_observations.py lays an observation out.
type ObservationLayout struct {
	// Size is the length of the vector, and Image the height, width and channels
	// of the image, or zeros.
	Size  int
	Image [3]int
	// Notes tell the user of the parts that are left out.
	Notes []string
}
