package device

// Contrast magnifies a centred image's details. Without it, a small object on a plain
// background hardly changes the features, and a network may never notice it.
const Contrast = 8

// Window is a square that slides over images with channels last, without padding.
type Window struct {
	// Height, Width and Channels are the images'.
	Height, Width, Channels int
	Side, Stride            int
}

// OutputSize returns the number of the window's positions, downwards and across.
func (w Window) OutputSize() (down, across int) {
	return (w.Height-w.Side)/w.Stride + 1, (w.Width-w.Side)/w.Stride + 1
}

// Covers reports whether the window fits into the images, and reaches their last row and column.
func (w Window) Covers() bool {
	return min(w.Height, w.Width) >= w.Side && (w.Height-w.Side)%w.Stride == 0 && (w.Width-w.Side)%w.Stride == 0
}

// Patches returns the number of its positions in an image.
func (w Window) Patches() int {
	down, across := w.OutputSize()
	return down * across
}

// PatchSize returns the number of values under it.
func (w Window) PatchSize() int { return w.Side * w.Side * w.Channels }

// ImageSize returns the number of values in an image.
func (w Window) ImageSize() int { return w.Height * w.Width * w.Channels }

// Gates is the number of an LSTM's gates. They come in PyTorch's order: input i,
// forget f, candidate g and output o.
const Gates = 4

// LSTMStep is one time step of an LSTM layer, with a row for each sequence:
//
//	c′ = f·c + i·g    h′ = o·tanh c′
//
// where g is the tanh of its sum, and the other gates the logistic function of theirs.
type LSTMStep struct {
	// Gates has four times the columns of the others. It is overwritten twice: first it holds
	// the input's part of the gates' sums, then the gates, and then the gradient by the sums.
	Gates Matrix
	// Cell is c, TanhCell is tanh c′, and Output is h′.
	Cell, TanhCell, Output Matrix
	// NextHidden and NextCell are h′ and c′ times Continues, which is 0 where
	// the episode ends with this step and otherwise 1.
	NextHidden, NextCell Matrix
	Continues            []float32
}

// LSTMGrads are the loss's gradients by the results of an [LSTMStep].
type LSTMGrads struct {
	// The backward kernel replaces NextCell with the gradient by Cell.
	Output, NextHidden, NextCell Matrix
	// Last says that no step follows, so that NextHidden and NextMemory count as
	// zero whatever they hold.
	Last bool
}
