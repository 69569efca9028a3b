package policy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/train/checkpoint"
)

const (
	// Clip bounds normalised observations and rewards.
	Clip = 10
	// epsilon is added to a variance before its root is taken.
	epsilon = 1e-8
	// priorCount is the weight of the starting estimate, mean 0 and variance 1.
	priorCount = 1e-4
)

// Normalizer is the running mean and variance of a vector.
type Normalizer struct {
	Mean, Var []float64
	Count     float64
	invStd    []float64
	// epsilons is nil, unless some elements have an epsilon of their own.
	epsilons []float64
	// Squashes says that each value goes through [softsign] first. Mean and Var are of the result.
	Squashes bool
	// Clips, unless it is nil, bounds each normalised element in place of [Clip].
	Clips []float64
	// raw, unless it is nil, is 1 for each element that keeps the mean 0 and the variance 1
	// whatever is observed. Only an imported policy has such elements, or Clips.
	raw []uint8
}

// NewNormalizer returns a normaliser that has seen nothing.
func NewNormalizer(size int) *Normalizer {
	n := &Normalizer{
		Mean: make([]float64, size), Var: slices.Repeat([]float64{1}, size), Count: priorCount,
		invStd: make([]float64, size),
	}
	n.refresh()
	return n
}

// fitNarrow gives some elements a starting estimate and an epsilon that suit their bounds.
func (n *Normalizer) fitNarrow(elements []envs.Narrow) {
	if len(elements) == 0 {
		return
	}
	n.epsilons = slices.Repeat([]float64{epsilon}, len(n.Mean))
	for _, e := range elements {
		unit := (e.High - e.Low) / 2
		n.Mean[e.Index], n.Var[e.Index] = e.Low+unit, unit*unit
		n.epsilons[e.Index] = epsilon * unit * unit
	}
	n.refresh()
}

func (n *Normalizer) refresh() {
	for i, variance := range n.Var {
		floor := epsilon
		if n.epsilons != nil {
			floor = n.epsilons[i]
		}
		n.invStd[i] = 1 / math.Sqrt(variance+floor)
	}
}

func (n *Normalizer) clone() *Normalizer {
	return &Normalizer{
		Mean: slices.Clone(n.Mean), Var: slices.Clone(n.Var), Count: n.Count,
		invStd: slices.Clone(n.invStd), epsilons: slices.Clone(n.epsilons), Squashes: n.Squashes,
		Clips: slices.Clone(n.Clips), raw: slices.Clone(n.raw),
	}
}

func (n *Normalizer) isRaw(i int) bool { return n.raw != nil && n.raw[i] != 0 }

// softsign takes any number to between −1 and 1. Distances keep their detail where they are short.
func softsign(x float64) float64 { return x / (1 + math.Abs(x)) }

// Normalize writes (x − mean)/std, clipped. x is a part of the vector, which starts at element first.
func (n *Normalizer) Normalize(dst []float32, x []float64, first int) {
	mean, invStd := n.Mean[first:][:len(x)], n.invStd[first:][:len(x)]
	for i, value := range x {
		if n.Squashes {
			value = softsign(value)
		}
		normalized := (value - mean[i]) * invStd[i]
		if n.Clips == nil {
			dst[i] = Bound(normalized)
		} else {
			dst[i] = float32(min(max(normalized, -n.Clips[first+i]), n.Clips[first+i]))
		}
	}
}

// InvStd returns the factor that scales the i-th element's deviation from its mean.
func (n *Normalizer) InvStd(i int) float64 { return n.invStd[i] }

// constant reports whether the i-th element has only ever had one value, and returns
// that value normalised. Neither it nor the variance is quite 0, because of the
// starting estimate.
func (n *Normalizer) constant(i int) (normalized float64, ok bool) {
	if n.isRaw(i) {
		return 0, false
	}
	const rounding = 1e-6
	prior := priorCount / n.Count
	value := n.Mean[i] / (1 - prior)
	fromPrior := prior * (1 + (1-prior)*value*value)
	return (value - n.Mean[i]) * n.invStd[i], math.Abs(n.Var[i]-fromPrior) < rounding*(n.Var[i]+epsilon)
}

// Bound clips a normalised observation or reward.
func Bound(x float64) float32 {
	if math.Abs(x) > Clip {
		x = math.Copysign(Clip, x)
	}
	return float32(x)
}

// Moments are the sums of some vectors' deviations from a normaliser's mean, and
// of their squares. Summing deviations keeps the variance exact where the mean
// is large.
type Moments struct {
	// all is the count, and then sum and squares.
	all, sum, squares []float64
}

// NewMoments returns the moments of nothing.
func NewMoments(size int) Moments {
	all := make([]float64, 1+2*size)
	return Moments{all, all[1 : 1+size], all[1+size:]}
}

// Observe adds x to m. It leaves the normaliser as it is.
func (n *Normalizer) Observe(m *Moments, x []float64) {
	m.all[0]++
	mean, sum, squares := n.Mean[:len(x)], m.sum[:len(x)], m.squares[:len(x)]
	for i, value := range x {
		if n.Squashes {
			value = softsign(value)
		}
		deviation := value - mean[i]
		sum[i] += deviation
		squares[i] += deviation * deviation
	}
}

// Absorb moves other's observations into m.
func (m *Moments) Absorb(other *Moments) {
	floats.Add(m.all, other.all)
	other.Clear()
}

// SumOverRanks adds the other ranks' observations.
func (m *Moments) SumOverRanks(group *ranks.Group) { group.SumFloat64(m.all) }

// Clear forgets every observation.
func (m *Moments) Clear() { clear(m.all) }

// Merge moves observations, made since the last merge, into the normaliser.
func (n *Normalizer) Merge(m *Moments) {
	total := n.Count + m.all[0]
	if total == 0 {
		return
	}
	for i := range n.Mean {
		if n.isRaw(i) {
			continue
		}
		shift := m.sum[i] / total
		n.Mean[i] += shift
		n.Var[i] = max(0, (n.Var[i]*n.Count+m.squares[i])/total-shift*shift)
	}
	n.Count = total
	n.refresh()
	m.Clear()
}

// State saves or loads the normaliser under a name.
func (n *Normalizer) State(tape *checkpoint.Tape, name string) {
	checkpoint.Tensor(tape, name+".mean", n.Mean, len(n.Mean))
	checkpoint.Tensor(tape, name+".var", n.Var, len(n.Var))
	checkpoint.Scalar(tape, name+".count", &n.Count)
	if n.Squashes { // The settings say so too. This is for scripts that read only the tensors.
		squash := 1.0
		checkpoint.Scalar(tape, name+".squash", &squash)
	}
	optionalState(tape, name+".epsilon", &n.epsilons, len(n.Mean))
	optionalState(tape, name+".clip", &n.Clips, len(n.Mean))
	optionalState(tape, name+".raw", &n.raw, len(n.Mean))
	n.refresh()
}

// optionalState saves or loads a vector that is nil where a checkpoint lacks it.
func optionalState[T checkpoint.Element](tape *checkpoint.Tape, name string, values *[]T, size int) {
	switch {
	case tape.Lacks(name):
		*values = nil
	case *values != nil || tape.IsLoading():
		*values = slices.Grow((*values)[:0], size)[:size]
		checkpoint.Tensor(tape, name, *values, size)
	}
}
