package model

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/ppotui/ppotui/model/device"
)

// Network is an actor's and a critic's parameters. Many goroutines may read it
// at once, each through its own [Actor].
type Network struct {
	Spec
	Layout
	// Params is every parameter. Call Refresh after changing any.
	Params []float32

	host *Replica
}

// NewNetwork returns a network whose parameters are all zero. It acts on a
// device with local memory.
func NewNetwork(spec Spec, host device.Device) *Network {
	layout := spec.Layout()
	n := &Network{Spec: spec, Layout: layout, Params: make([]float32, layout.Size)}
	n.host = n.On(host)
	return n
}

// Clone returns a copy that later training leaves alone.
func (n *Network) Clone() *Network {
	clone := NewNetwork(n.Spec, n.host.device)
	copy(clone.Params, n.Params)
	copy(clone.host.transposed, n.host.transposed)
	return clone
}

// Refresh makes changes to Params take effect on the host.
func (n *Network) Refresh() { n.host.transpose(n.DenseLayers) }

// Initialize gives the network orthogonal weights (Saxe et al., 2014) and zero
// biases.
func (n *Network) Initialize(rng *rand.Rand, logStd float64) {
	clear(n.Params)
	for _, layer := range n.DenseLayers {
		orthogonal(layer.weights(n.Params), layer.gain, rng)
	}
	for i := range n.Continuous {
		n.LogStd.Of(n.Params)[i] = float32(logStd)
	}
	n.Refresh()
}

// orthogonal fills w with gain times a uniformly random matrix whose rows or
// columns, whichever are fewer, are orthonormal.
func orthogonal(w device.Matrix, gain float64, rng *rand.Rand) {
	long, short := max(w.Rows, w.Cols), min(w.Rows, w.Cols)
	q := blas64.General{Rows: long, Cols: short, Stride: short, Data: make([]float64, long*short)}
	for i := range q.Data {
		q.Data[i] = rng.NormFloat64()
	}
	tau, work := make([]float64, short), make([]float64, 64*short)
	lapack64.Geqrf(q, tau, work, len(work))
	gains := make([]float64, short)
	for j := range gains {
		gains[j] = math.Copysign(gain, q.Data[j*short+j]) // R's signs make Q uniform.
	}
	lapack64.Orgqr(q, tau, work, len(work))

	for i := range long {
		for j, g := range gains {
			value := float32(g * q.Data[i*short+j])
			if w.Rows >= w.Cols {
				w.Row(i)[j] = value
			} else {
				w.Row(j)[i] = value
			}
		}
	}
}

// RescaleValues makes the critic put out scale·v + shift where it put out v.
func (n *Network) RescaleValues(scale, shift float64) {
	head := n.Critic[len(n.Critic)-1]
	weights, bias := head.Weight.Of(n.Params), &head.Bias.Of(n.Params)[0]
	for i, w := range weights {
		weights[i] = float32(scale * float64(w))
	}
	*bias = float32(scale*float64(*bias) + shift)
	n.Refresh()
}

// ShiftInput makes the network put out for x − shift what it put out for x, where x is
// an element of its vector.
func (n *Network) ShiftInput(input int, shift float64) {
	n.eachWeightOf(input, func(weight, bias *float32) {
		*bias += float32(shift * float64(*weight))
	})
}

// DisconnectInput makes the network take an element of its vector to be value,
// whatever it is given. Training can connect it again. Call Refresh afterwards.
func (n *Network) DisconnectInput(input int, value float64) {
	n.ShiftInput(input, value)
	n.eachWeightOf(input, func(weight, _ *float32) { *weight = 0 })
}

// eachWeightOf visits the weights that multiply an element of the vector, each with its unit's bias.
func (n *Network) eachWeightOf(input int, visit func(weight, bias *float32)) {
	for _, layer := range n.vectorReaders() {
		weights, biases := layer.weights(n.Params), layer.Bias.Of(n.Params)
		column := layer.In - n.Inputs + input // The vector follows any features of an image.
		for unit := range biases {
			visit(&weights.Row(unit)[column], &biases[unit])
		}
	}
}

// vectorReaders returns the layers that the vector goes into.
func (n *Network) vectorReaders() []Dense {
	switch {
	case len(n.Encoders) > 0 && n.Image.Size() == 0:
		return n.Encoders
	case len(n.LSTMs) > 0:
		return []Dense{n.LSTMs[0].Input}
	}
	return []Dense{n.Actor[0], n.Critic[0]}
}

// MeanStd returns the mean standard deviation of the continuous actions, or NaN
// if there are none.
func (n *Network) MeanStd() float64 {
	sum := 0.0
	for _, logStd := range n.LogStd.Of(n.Params) {
		sum += math.Exp(float64(logStd))
	}
	return sum / float64(n.Continuous)
}
