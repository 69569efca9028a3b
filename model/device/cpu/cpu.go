// Package cpu implements [device.Device] on the processor: in generated
// assembly where there is some for it, and otherwise in portable Go.
//
// The AVX2, AVX-512 and NEON kernels give the same bits. The portable ones round
// differently, since they do not fuse multiplication and addition everywhere.
//
// This package is not part of ppotui's stable API, and may change.
package cpu

import (
	"math"

	"github.com/ppotui/ppotui/model/device"
)

//go:generate go run ./gen -out kernels_amd64.s -stubs kernels_amd64.go -pkg cpu

// kernels is one instruction set's inner loops.
type kernels struct {
	name string
	// tiles cover a matrix product, the fastest first. The last fits any shape.
	tiles []tile
	// packing, if not nil, is the first tile for at most packedDepth rows of a wide b.
	packing tileKernel
	// skipsZeros says that a sparse product is faster than a dense one.
	skipsZeros bool
	// transposeBlock, if not nil, transposes a row of 8×8 blocks.
	transposeBlock func(dst, src *float32, dstStride, srcStride, blocks int)

	tanh                       func(x []float32, c *tanhCoefficients)
	relu                       func(x []float32)
	tanhBackward, reluBackward func(grad, y []float32)
	elu                        func(x []float32, c *eluCoefficients)
	eluBackward                func(grad, y []float32)
	// sumSquares adds x's squares to the lanes in turn. len(x) is a multiple of sumLanes.
	sumSquares func(lanes *[sumLanes]float32, x []float32)
	adamW      func(params, grads, m, v []float32, c *adamCoefficients)

	lstm         lstmKernel
	lstmBackward lstmBackwardKernel

	// brightness sets dst = src/255. len(src) is a multiple of brightnessLanes.
	brightness   func(dst []float32, src []uint8)
	unfold, fold patchKernel
}

const sumLanes = 64

// Device is the processor. Its memory is Go's, and it queues nothing.
type Device struct {
	*kernels
	lanes        [sumLanes]float32
	adam         adamCoefficients
	distribution distribution
}

var _ device.Splittable = (*Device)(nil)

// New returns the fastest device that this processor supports.
func New() *Device { return All()[0] }

// All returns a device for each instruction set that this processor supports,
// from the fastest to the portable one.
func All() []*Device {
	var devices []*Device
	for _, k := range append(accelerated(), &portable) {
		devices = append(devices, &Device{kernels: k})
	}
	return devices
}

// Name implements [device.Device].
func (d *Device) Name() string { return "cpu " + d.name }

// Slices implements [device.Device]. It keeps a small network's activations in
// the L1 cache.
func (*Device) Slices() device.Slices {
	return device.Slices{Rows: 64, MinChunks: 16, MaxBytes: 256 << 20}
}

// Local implements [device.Memory].
func (*Device) Local() bool { return true }

// Alloc implements [device.Memory].
func (*Device) Alloc(size int) []byte { return device.Bytes(make([]uint64, (size+7)/8))[:size] }

// Upload implements [device.Memory].
func (*Device) Upload(dst, src []byte) { copy(dst, src) }

// Download implements [device.Memory].
func (*Device) Download(dst, src []byte) { copy(dst, src) }

// Wait implements [device.Memory].
func (*Device) Wait() error { return nil }

// Replay implements [device.Device].
func (*Device) Replay(_ device.GraphKey, queue func()) { queue() }

// Gather implements [device.Device].
func (*Device) Gather(dst, src device.Matrix, rows []int32) {
	for i, row := range rows {
		copy(dst.Row(i), src.Row(int(row)))
	}
}

// GatherColumns implements [device.Device].
func (*Device) GatherColumns(dst, src device.Matrix, shift []float32, rows, columns []int32) {
	for i, row := range rows {
		out := dst.Row(i)[:len(columns)]
		in := src.Row(int(row))
		for j, column := range columns {
			out[j] = in[column] + shift[column]
		}
	}
}

// CopyColumns implements [device.Device].
func (*Device) CopyColumns(dst, src device.Matrix, to, from, count int) {
	for i := range dst.Rows {
		copy(dst.Row(i)[to:to+count], src.Row(i)[from:])
	}
}

// Add implements [device.Device].
func (d *Device) Add(sum, x []float32) { d.AddRows(sum, device.Matrix{Rows: 1, Cols: len(x), Data: x}) }

// Transpose implements [device.Device].
func (d *Device) Transpose(dst, src device.Matrix) {
	const block = 8
	mustAgree(dst.Rows == src.Cols && dst.Cols == src.Rows, dst, src)
	switch {
	case src.Rows == 1 || src.Cols <= 1:
		copy(dst.Data, src.Data)
	case d.transposeBlock != nil && src.Rows >= block && src.Cols >= block:
		// A ragged edge gets a whole block, which overlaps the one before.
		for i := 0; i < src.Rows; i += block {
			top := min(i, src.Rows-block)
			edge := src.Cols - block
			d.transposeBlock(&dst.Data[top], &src.Data[top*src.Cols], dst.Cols, src.Cols, src.Cols/block)
			if src.Cols%block != 0 {
				d.transposeBlock(&dst.Data[edge*dst.Cols+top], &src.Data[top*src.Cols+edge], dst.Cols, src.Cols, 1)
			}
		}
	default:
		for i := range src.Rows {
			column := dst.Data[i:]
			for j, value := range src.Row(i) {
				column[j*src.Rows] = value
			}
		}
	}
}

// tanhCoefficients is the bound on x, and then P and Q, highest power first,
// in tanh x ≈ x·P(x²)/Q(x²).
type tanhCoefficients = [1 + 7 + 4]float32

// rationalTanh is the minimax fit that the Eigen library published. It is
// within 4e-7 of tanh, and reaches 1 at its bound.
var rationalTanh = tanhCoefficients{
	7.90531110763549805,
	-2.76076847742355e-16, 2.00018790482477e-13, -8.60467152213735e-11, 5.12229709037114e-08,
	1.48572235717979e-05, 6.37261928875436e-04, 4.89352455891786e-03,
	1.19825839466702e-06, 1.18534705686654e-04, 2.26843463243900e-03, 4.89352518554385e-03,
}

// eluCoefficients are the lower bound on x, 1/ln 2, the rounder, −ln 2, and then P, highest
// power first, in eˣ − 1 ≈ 2ⁿ·r·P(r) + (2ⁿ − 1), where x = n·ln 2 + r and n is whole.
type eluCoefficients = [4 + 6]float32

// rounder is so large that adding it rounds to a whole number n. It leaves n + 127, which is
// the exponent field of 2ⁿ, in the sum's lowest bits.
const rounder = 3<<22 + 127

// taylorELU has the Taylor series for P. It is within 2e-7 of ELU, and reaches −1 at its bound.
var taylorELU = eluCoefficients{
	-18, math.Log2E, rounder, -math.Ln2,
	1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1,
}

func (d *Device) activate(x []float32, act device.Activation) {
	switch act {
	case device.ReLU:
		d.relu(x)
	case device.Tanh:
		d.tanh(x, &rationalTanh)
	case device.ELU:
		d.elu(x, &taylorELU)
	case device.Linear:
	}
}

func (d *Device) activateBackward(grad, y []float32, act device.Activation) {
	mustAgree(len(grad) == len(y))
	switch act {
	case device.ReLU:
		d.reluBackward(grad, y)
	case device.Tanh:
		d.tanhBackward(grad, y)
	case device.ELU:
		d.eluBackward(grad, y)
	case device.Linear:
	}
}

// mustAgree panics unless shapesAgree, and each matrix has the data for its shape.
// It replaces the bounds checks that assembly lacks.
func mustAgree(shapesAgree bool, matrices ...device.Matrix) {
	for i := range matrices {
		m := &matrices[i]
		shapesAgree = shapesAgree && len(m.Data) == m.Rows*m.Cols
	}
	if !shapesAgree {
		panic("cpu: the shapes of a kernel's operands disagree")
	}
}
