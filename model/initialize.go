package model

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/ppotui/ppotui/model/device"
)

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
	long := max(w.Rows, w.Cols)
	short := min(w.Rows, w.Cols)
	q := blas64.General{Rows: long, Cols: short, Stride: short, Data: make([]float64, long*short)}
	for i := range q.Data {
		q.Data[i] = rng.NormFloat64()
	}
	tau, work := make([]float64, short), make([]float64, 64*short)
	lapack64.Geqrf(q, tau, work, len(work))
	gains := make([]float64, short)
	for j := range gains {
		gains[j] = math.Copysign(gain, q.Data[j*short+j]) // Without the signs of R's diagonal, Q is not uniform.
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
