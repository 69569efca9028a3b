package policy

import (
	"math"

	"github.com/ppotui/ppotui/train/checkpoint"
)

// These describe how an input of a new task looks through the source's normaliser, in
// that normaliser's standard deviations.
const (
	// Beyond these, the clip and the first layer saturate.
	widestSpread, farthestMean = 3, 3
	// A network takes an input with less spread than this for a bias, unless it is centred.
	narrowSpread = 0.25
	// leastSpread is the least from which it still learns then. An input with far less is
	// magnified only to magnifiedSpread, since it may be noise.
	leastSpread, magnifiedSpread = 0.01, 0.1
)

// Adapter fits the observation normaliser of a fine-tuned policy to its new task.
// An input keeps the source's mean and variance for as long as those suit its
// values, so the policy reads it as it learnt to. Otherwise they move, and the more
// so the worse they suit, so that nothing jumps as an input drifts.
type Adapter struct {
	// Seen holds the statistics of the new task alone.
	Seen   *Normalizer
	source *Normalizer
	// centers is what is taken off each normalised input, and made up for in the
	// network's biases. shifts is their last change.
	centers, shifts []float64
}

// NewAdapter returns an adapter that has seen nothing of the new task.
func NewAdapter(source *Normalizer) *Adapter {
	size := len(source.Mean)
	a := &Adapter{
		Seen:    source.clone(),
		source:  source.clone(),
		centers: make([]float64, size),
		shifts:  make([]float64, size),
	}
	a.Seen.Count = 0
	return a
}

// Fit sets a normaliser to the source's, but for the inputs that this does not suit.
// Centring has lowered each normalised input by its element of shifts, which the
// caller must make up for with [model.Network.ShiftInput].
func (a *Adapter) Fit(n *Normalizer) (shifts []float64) {
	const leastCount = 1000 // Fewer steps say too little of an input's range.
	if a.Seen.Count < leastCount {
		return nil
	}
	for i := range n.Mean {
		if n.isRaw(i) {
			continue
		}
		var center float64
		n.Mean[i], n.Var[i], center = a.fit(i)
		a.shifts[i] = center - a.centers[i]
		a.centers[i] = center
	}
	n.refresh()
	return a.shifts
}

// fit returns the mean and the variance by which to normalise an input, and its center.
func (a *Adapter) fit(i int) (mean, variance, center float64) {
	mean, variance = a.source.Mean[i], a.source.Var[i]
	sourceStd := 1 / a.source.invStd[i]
	seenMean, seenStd := a.Seen.Mean[i], math.Sqrt(a.Seen.Var[i])
	spread, offset := seenStd/sourceStd, (seenMean-mean)/sourceStd

	rounding := 1e-6 * max(math.Abs(seenMean), math.Abs(seenMean-mean))
	if spread < narrowSpread && seenStd > rounding {
		if spread < leastSpread {
			std := seenStd / min(leastSpread*leastSpread/spread, magnifiedSpread)
			variance = min(variance, std*std)
		}
		return seenMean, variance, pullIn(offset, farthestMean)
	}

	std := sourceStd
	if spread > widestSpread {
		std = seenStd / max(1, pullIn(spread, widestSpread))
		variance, offset = std*std, (seenMean-mean)/std
	}
	if math.Abs(offset) > farthestMean {
		mean = seenMean - pullIn(offset, farthestMean)*std
	}
	return mean, variance, 0
}

// pullIn returns x itself up to ±limit, and beyond that falls back towards 0. So an
// input that is far off, as in other units, comes to look as the source's did.
func pullIn(x, limit float64) float64 {
	if math.Abs(x) <= limit {
		return x
	}
	return limit * limit / x
}

// State saves or loads the adapter under a name.
func (a *Adapter) State(tape *checkpoint.Tape, name string) {
	a.Seen.State(tape, name+".seen")
	a.source.State(tape, name+".source")
	checkpoint.Tensor(tape, name+".centers", a.centers, len(a.centers))
}

// DisconnectConstantInputs zeroes the weights of each input that never varied in
// training. They are still random, and would scramble the policy once it does vary.
// Wherever such an input keeps its value, the network's outputs stay the same.
// ObsNorm must have learnt from all of that training.
func (m *Member) DisconnectConstantInputs() {
	for i := range m.ObsNorm.Mean {
		if normalized, ok := m.ObsNorm.constant(i); ok {
			m.Net.DisconnectInput(m.InputOf(i), normalized)
		}
	}
	m.Net.Refresh()
}
