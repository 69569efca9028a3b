package device

// Table is a dense, row-major array of two dimensions.
type Table[T Element] struct {
	Rows, Cols int
	Data       []T
}

// Matrix is a table of numbers.
type Matrix = Table[float32]

// Images has a row for each image, which goes line by line with channels last.
type Images = Table[uint8]

// NewTable returns a table of zeros.
func NewTable[T Element](rows, cols int) Table[T] {
	return Table[T]{rows, cols, make([]T, rows*cols)}
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return NewTable[float32](rows, cols) }

// Column returns some values as a matrix of one column.
func Column(values []float32) Matrix { return Matrix{len(values), 1, values} }

// Row returns row i.
func (m Table[T]) Row(i int) []T {
	return m.Data[i*m.Cols : (i+1)*m.Cols]
}

// Slice returns the rows from start up to end.
func (m Table[T]) Slice(start, end int) Table[T] {
	return Table[T]{end - start, m.Cols, m.Data[start*m.Cols : end*m.Cols]}
}

// Reshape returns the first rows·cols elements in another shape.
func (m Table[T]) Reshape(rows, cols int) Table[T] {
	return Table[T]{rows, cols, m.Data[:rows*cols]}
}

// Inputs is what a network reads. A part that it lacks has no columns.
type Inputs struct {
	Obs Matrix
	// CriticObs holds the values that the critic alone reads.
	CriticObs Matrix
	Images    Images
	// States holds, for each LSTM layer in turn, its hidden state h and its cell state c.
	States Matrix
	// Masks is added to the actor's output. It is [Forbidden] for the logit of each
	// option that may not be taken, and otherwise 0.
	Masks Matrix
}

// Forbidden lowers a logit so far that its probability and its gradient are exactly 0.
// It is finite, so that p·log p is 0 and not NaN.
const Forbidden = -1e30

// CopyObservation copies a row of src's vectors, images and masks to a row of in's.
func (in *Inputs) CopyObservation(to int, src *Inputs, from int) {
	copy(in.Obs.Row(to), src.Obs.Row(from))
	copy(in.CriticObs.Row(to), src.CriticObs.Row(from))
	copy(in.Images.Row(to), src.Images.Row(from))
	copy(in.Masks.Row(to), src.Masks.Row(from))
}

// Slice returns the samples from start up to end.
func (in *Inputs) Slice(start, end int) Inputs {
	return Inputs{
		Obs:       in.Obs.Slice(start, end),
		CriticObs: in.CriticObs.Slice(start, end),
		Images:    in.Images.Slice(start, end),
		States:    in.States.Slice(start, end),
		Masks:     in.Masks.Slice(start, end),
	}
}
