package model

import (
	"math"

	"github.com/ppotui/ppotui/model/device"
)

const (
	// largestBasis is the longest side of a weight matrix that SOAP rotates. The work grows
	// with a side's square at each step, and with its cube at each refresh.
	largestBasis = 384
	// covarianceDecay is the share of the covariance that outlasts a refresh.
	covarianceDecay = 0.7
	// eigenvalueFloor, as a share of their sum, is added to each eigenvalue. That keeps the
	// vectors independent in float32, even if the gradients span few directions.
	eigenvalueFloor = 1e-5
	// Values under negligible become 0, before their products sink to subnormal numbers, which are slow.
	negligible = 1e-18
)

// Eigenbasis follows the eigenvectors of the gradients' covariance along one side of a weight matrix.
type Eigenbasis struct {
	// Size is the side's length, or 0 if the side is not rotated.
	Size int
	// Covariance and Vectors are Size × Size. Each row of Vectors is an eigenvector.
	Covariance, Vectors device.Mirror[float32]

	// transposed is Vectors' transpose, on the device.
	transposed device.Matrix
	// next and work are room on the host, for a refresh.
	next, work device.Matrix
}

func newEigenbasis(dev device.Device, side int) Eigenbasis {
	size := basisSize(side)
	b := Eigenbasis{
		Size:       size,
		Covariance: device.NewMirror(dev, make([]float32, size*size)),
		Vectors:    device.NewMirror(dev, make([]float32, size*size)),
		transposed: device.MakeMatrix(dev, size, size),
		next:       device.NewMatrix(size, size),
		work:       device.NewMatrix(size, size),
	}
	b.setToIdentity()
	return b
}

func (b *Eigenbasis) setToIdentity() {
	clear(b.Vectors.Host)
	for i := range b.Size {
		b.Vectors.Host[i*b.Size+i] = 1
	}
}

func basisSize(side int) int {
	if side == 1 || side > largestBasis {
		return 0
	}
	return side
}

// EigenbasisValues returns the number of values in all of SOAP's covariances, and so in its vectors too.
func (l *Layout) EigenbasisValues() (values int) {
	for _, layer := range l.DenseLayers {
		in, out := basisSize(layer.In), basisSize(layer.Out)
		values += in*in + out*out
	}
	return values
}

func (b *Eigenbasis) square(values []float32) device.Matrix {
	return device.Matrix{Rows: b.Size, Cols: b.Size, Data: values}
}

// vectors returns Vectors, on the device.
func (b *Eigenbasis) vectors() device.Matrix { return b.square(b.Vectors.Device) }

// upload copies the host's covariance and vectors to the device.
func (b *Eigenbasis) upload(dev device.Device) {
	if b.Size == 0 {
		return
	}
	b.Covariance.Upload()
	b.Vectors.Upload()
	dev.Transpose(b.transposed, b.vectors())
}

// download copies the covariance to the host. Only the host changes the vectors.
func (b *Eigenbasis) download() {
	if b.Size > 0 {
		b.Covariance.Download()
	}
}

// observe adds gradientᵀ·gradient to the covariance.
func (b *Eigenbasis) observe(dev device.Device, gradient device.Matrix) {
	if b.Size > 0 {
		dev.AddTransposedMatMul(b.square(b.Covariance.Device), gradient, gradient)
	}
}

// refresh brings the vectors closer to the covariance's eigenvectors, and lets the covariance fade.
// The covariance must have been downloaded.
func (b *Eigenbasis) refresh(dev, host device.Device) {
	covariance := b.square(b.Covariance.Host)
	var trace float32
	for i := range b.Size {
		trace += covariance.Row(i)[i]
	}
	switch {
	case math.IsNaN(float64(trace)) || math.IsInf(float64(trace), 0):
		clear(covariance.Data) // AdamW has skipped the gradient that did this.
	case trace > negligible:
		b.iterate(host, covariance, trace)
	}
	for i, value := range covariance.Data {
		covariance.Data[i] = dropNegligible(covarianceDecay * value)
	}
	b.upload(dev)
}

// iterate takes one step of orthogonal iteration: it multiplies the vectors by the
// covariance, and makes them orthonormal again.
func (b *Eigenbasis) iterate(host device.Device, covariance device.Matrix, trace float32) {
	vectors := b.square(b.Vectors.Host)
	multiply(host, b.next, vectors, covariance)
	for i, value := range vectors.Data {
		// The conversion keeps the compiler from fusing, which only some processors would.
		vectors.Data[i] = b.next.Data[i]/trace + float32(eigenvalueFloor*value)
	}
	b.orthonormalize(host, vectors)
	for i, value := range vectors.Data {
		vectors.Data[i] = dropNegligible(value)
	}
}

// orthonormalize repeats Gram-Schmidt, whose rounding grows with the overlaps that it removes,
// until those were small. It takes two passes unless the vectors have turned far.
func (b *Eigenbasis) orthonormalize(host device.Device, vectors device.Matrix) {
	const mostPasses, smallOverlap = 8, 0.01
	b.gramSchmidt(host, vectors)
	for range mostPasses - 1 {
		if b.gramSchmidt(host, vectors) < smallOverlap {
			return
		}
	}
	b.setToIdentity() // Any basis will do, but one that is not orthonormal would distort the weights.
}

// gramSchmidt makes some rows orthonormal, and returns the largest overlap that it removed.
// It goes by halves, so that most of the work is in large products.
func (b *Eigenbasis) gramSchmidt(host device.Device, rows device.Matrix) (largestOverlap float32) {
	if rows.Rows == 1 {
		normalize(rows.Data)
		return 0
	}
	top := rows.Slice(0, rows.Rows/2)
	bottom := rows.Slice(top.Rows, rows.Rows)
	largestOverlap = b.gramSchmidt(host, top)

	// bottom ← bottom − (top·bottomᵀ)ᵀ·top
	transposed := b.next.Reshape(bottom.Cols, bottom.Rows)
	overlaps := b.work.Reshape(top.Rows, bottom.Rows)
	host.Transpose(transposed, bottom)
	multiply(host, overlaps, top, transposed)
	for i, overlap := range overlaps.Data {
		largestOverlap = max(largestOverlap, overlap, -overlap)
		overlaps.Data[i] = dropNegligible(-overlap)
	}
	host.AddTransposedMatMul(bottom, overlaps, top)

	return max(largestOverlap, b.gramSchmidt(host, bottom))
}

func normalize(vector []float32) {
	var squares float64
	for _, value := range vector {
		squares += float64(value) * float64(value)
	}
	scale := float32(1 / math.Sqrt(squares))
	for i := range vector {
		vector[i] *= scale
	}
}

func dropNegligible(x float32) float32 {
	if math.Abs(float64(x)) < negligible {
		return 0
	}
	return x
}
