// Package device defines the coarse kernels that networks are written against.
package device

// Matrix is dense and row-major.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{rows, cols, make([]float32, rows*cols)}
}

// Row returns row i.
func (m Matrix) Row(i int) []float32 {
	return m.Data[i*m.Cols : (i+1)*m.Cols]
}

// Slice returns the rows from start up to end.
func (m Matrix) Slice(start, end int) Matrix {
	return Matrix{end - start, m.Cols, m.Data[start*m.Cols : end*m.Cols]}
}

// Activation names a hidden layer's nonlinearity.
type Activation string

// The activations.
const (
	Tanh Activation = "tanh"
	ReLU Activation = "relu"
)

// AdamStep holds the coefficients of one AdamW step. With g = GradScale·grad,
//
//	m ← Beta1·m + (1 − Beta1)·g
//	v ← Beta2·v + (1 − Beta2)·g²
//	p ← Decay·p − StepSize·m / (VarianceScale·√v + Epsilon)
type AdamStep struct {
	GradScale, Beta1, Beta2                 float64
	Decay, StepSize, VarianceScale, Epsilon float64
}

// Device runs kernels. The destination comes first, shapes must agree, and
// nothing is allocated. Every sum has a fixed order, a row's result never
// depends on the other rows, and a NaN in gives a NaN out.
type Device interface {
	// Name describes the device to the user.
	Name() string

	// MatMul sets c = a·b, and adds bias, unless it is nil, to each row.
	MatMul(c, a, b Matrix, bias []float32)
	// AddTransposedMatMul adds aᵀ·b to c.
	AddTransposedMatMul(c, a, b Matrix)
	// AddRows adds every row of a to sum.
	AddRows(sum []float32, a Matrix)
	// Transpose sets dst = srcᵀ.
	Transpose(dst, src Matrix)
	// Gather copies the listed rows of src to dst.
	Gather(dst, src Matrix, rows []int32)

	// Activate applies an activation in place.
	Activate(x []float32, act Activation)
	// ActivateBackward multiplies grad by the slope at which act gave y.
	ActivateBackward(grad, y []float32, act Activation)

	// Loss evaluates the PPO loss on the networks' outputs for a minibatch. It
	// sets the gradients of the outputs, and adds to that of the log-std.
	Loss(grads, outputs *Heads, batch *Minibatch) LossSums

	// SumSquares returns the squared norm of x.
	SumSquares(x []float32) float64
	// AdamW updates params and the moments m and v, and zeroes grads.
	AdamW(params, grads, m, v []float32, step AdamStep)
}
