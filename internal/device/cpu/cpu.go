// Package cpu implements [device.Device] on the processor: in generated
// assembly where there is some for it, and otherwise in portable Go.
//
// The AVX2 and AVX-512 kernels give the same bits. The portable ones round
// differently, since they do not fuse multiplication and addition everywhere.
package cpu

import "github.com/ppotui/ppotui/internal/device"

//go:generate go run ./gen -out kernels_amd64.s -stubs kernels_amd64.go -pkg cpu

// kernels is one instruction set's inner loops.
type kernels struct {
	name string
	// tiles cover a matrix product, the fastest first. The last fits any shape.
	tiles []tile
	// transposeBlock, if not nil, transposes a row of 8×8 blocks.
	transposeBlock func(dst, src *float32, dstStride, srcStride, blocks int)

	tanh                       func(x []float32, c *tanhCoefficients)
	relu                       func(x []float32)
	tanhBackward, reluBackward func(grad, y []float32)
	// sumSquares adds x's squares to the lanes in turn. len(x) is a multiple of sumLanes.
	sumSquares func(lanes *[sumLanes]float32, x []float32)
	adamW      func(params, grads, m, v []float32, c *adamCoefficients)
}

const sumLanes = 64

// Device is the processor. Acting's kernels (MatMul and Activate) may run on
// several goroutines at once; the others share working space.
type Device struct {
	*kernels
	lanes   [sumLanes]float32
	adam    adamCoefficients
	scratch lossScratch
}

var _ device.Device = (*Device)(nil)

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

// Gather implements [device.Device].
func (*Device) Gather(dst, src device.Matrix, rows []int32) {
	for i, row := range rows {
		copy(dst.Row(i), src.Row(int(row)))
	}
}

// Transpose implements [device.Device].
func (d *Device) Transpose(dst, src device.Matrix) {
	const block = 8
	mustAgree(dst.Rows == src.Cols && dst.Cols == src.Rows, dst, src)
	doneRows, doneCols := 0, 0
	if d.transposeBlock != nil && src.Cols >= block {
		doneRows, doneCols = src.Rows&^(block-1), src.Cols&^(block-1)
		for i := 0; i < doneRows; i += block {
			d.transposeBlock(&dst.Data[i], &src.Data[i*src.Cols], dst.Cols, src.Cols, doneCols/block)
		}
	}
	for j := range src.Cols {
		start, out := 0, dst.Row(j)
		if j < doneCols {
			start = doneRows
		}
		for i := start; i < len(out); i++ {
			out[i] = src.Data[i*src.Cols+j]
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

// Activate implements [device.Device].
func (d *Device) Activate(x []float32, act device.Activation) {
	if act == device.ReLU {
		d.relu(x)
	} else {
		d.tanh(x, &rationalTanh)
	}
}

// ActivateBackward implements [device.Device].
func (d *Device) ActivateBackward(grad, y []float32, act device.Activation) {
	mustAgree(len(grad) == len(y))
	if act == device.ReLU {
		d.reluBackward(grad, y)
	} else {
		d.tanhBackward(grad, y)
	}
}

// SumSquares implements [device.Device].
func (d *Device) SumSquares(x []float32) float64 {
	whole := len(x) &^ (sumLanes - 1)
	clear(d.lanes[:])
	d.sumSquares(&d.lanes, x[:whole])
	sum := 0.0
	for _, lane := range &d.lanes {
		sum += float64(lane)
	}
	for _, value := range x[whole:] {
		sum += float64(value) * float64(value)
	}
	return sum
}

// adamCoefficients is a [device.AdamStep] as the kernels read it.
type adamCoefficients = [11]float32

// A dead unit's moments would sink to subnormal numbers, on which many
// processors are a hundred times slower. So momentFlush is added to m and taken
// away again, which rounds a vanishing m to 0, and varianceFloor is added to v.
const (
	momentFlush   = 1e-24
	varianceFloor = 1e-36
)

// AdamW implements [device.Device].
func (d *Device) AdamW(params, grads, m, v []float32, s device.AdamStep) {
	mustAgree(len(grads) == len(params) && len(m) == len(params) && len(v) == len(params))
	d.adam = adamCoefficients{
		float32(s.GradScale), float32(s.Beta1), float32(1 - s.Beta1), float32(s.Beta2), float32(1 - s.Beta2),
		float32(s.Decay), float32(s.StepSize), float32(s.VarianceScale), float32(s.Epsilon),
		momentFlush, varianceFloor,
	}
	d.adamW(params, grads, m, v, &d.adam)
}

// mustAgree stands in for the bounds checks that assembly lacks.
func mustAgree(shapesAgree bool, matrices ...device.Matrix) {
	for i := range matrices {
		m := &matrices[i]
		shapesAgree = shapesAgree && len(m.Data) == m.Rows*m.Cols
	}
	if !shapesAgree {
		panic("cpu: the shapes of a kernel's operands disagree")
	}
}
