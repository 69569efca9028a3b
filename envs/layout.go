package envs

import (
	"fmt"
	"math"
)

// Layout says what an observation is made of.
type Layout struct {
	// Grids are the pictures within the vector, in its order. Each gets convolutions of its own.
	Grids []Grid
	// Parts says where each part of a Gymnasium observation goes.
	Parts []Part
	// Narrow lists the values of the vector that are in very small units, which the
	// normaliser would otherwise take for noise.
	Narrow []Narrow
	// Unfitted is a Gymnasium observation's space without the fit-obs setting. It is nil
	// if the presets' networks can take the observation only with that.
	Unfitted *ObservationSpace
}

// Grid is an array of Planes × Height × Width × Depth values, from Start in the vector.
// With its channels first Depth is 1, and with them last Planes is.
type Grid struct{ Start, Planes, Height, Width, Depth int }

// Narrow is the bounds of the value at Index in the vector.
type Narrow struct {
	Index     int
	Low, High float64
}

// Part is a part of a Gymnasium observation that holds no others.
type Part struct {
	// Name is as in observation['board'], and Input is where the part goes.
	Name, Input string
	// Start and Size are its place in the vector, if it goes there.
	Start, Size int
	// Bytes says that it is an array of uint8.
	Bytes bool
	// Shape is that of an array. If the part is one-hot instead, Options counts those of each choice.
	Shape, Options []int
}

// The values of [Part.Input].
const (
	VectorInput = "obs"
	ImageInput  = "image"
	NoInput     = "none"
)

// Grids returns [Layout.Grids], if there is a layout.
func (o ObservationSpace) Grids() []Grid {
	if o.Layout == nil {
		return nil
	}
	return o.Layout.Grids
}

// Parts returns [Layout.Parts], if there is a layout.
func (o ObservationSpace) Parts() []Part {
	if o.Layout == nil {
		return nil
	}
	return o.Layout.Parts
}

func (o ObservationSpace) validateLayout() error {
	if o.Layout == nil {
		return nil
	}
	for _, n := range o.Layout.Narrow {
		if n.Index < 0 || n.Index >= o.Size || !(n.Low < n.High) || math.IsInf(n.High-n.Low, 0) {
			return fmt.Errorf("its narrow value %d, of %d, has the bounds %v to %v", n.Index, o.Size, n.Low, n.High)
		}
	}
	end := 0
	for i, grid := range o.Grids() {
		if min(grid.Planes, grid.Height, grid.Width, grid.Depth) < 1 {
			return fmt.Errorf("its grid %d of %d×%d×%d×%d is empty", i, grid.Planes, grid.Height, grid.Width, grid.Depth)
		}
		if grid.Start < end {
			return fmt.Errorf("its grid %d starts at %d, and must start at %d or later", i, grid.Start, end)
		}
		end = grid.Start + grid.Planes*grid.Height*grid.Width*grid.Depth
		if end > o.Size {
			return fmt.Errorf("its grid %d ends at %d, beyond the vector's %d values", i, end, o.Size)
		}
		if end > o.ActorSize() {
			return fmt.Errorf("its grid %d ends at %d, among the critic's own values, which hold no grids", i, end)
		}
	}
	return nil
}
