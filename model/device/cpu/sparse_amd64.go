//go:build !purego

package cpu

import (
	"math/bits"

	"github.com/ppotui/ppotui/model/device"
)

// About half of a ReLU layer's outputs are zero, and so are the gradients by them. A product can
// skip those terms and keep the order of the rest, which gives the same bits while b is finite.
// That pays for layers of the default width, whose row fills eight vectors and whose b stays in the L1 cache.

const sparseWidth = 64

// isSparse reports whether a is worth a sparse product with b, going by its first row.
func (d *Device) isSparse(a, b device.Matrix) bool {
	if !d.skipsZeros || a.Cols != sparseWidth || b.Cols != sparseWidth || a.Rows == 0 {
		return false
	}
	var mask uint64
	nonzeros(&mask, &a.Data[0], 1)
	return bits.OnesCount64(mask) <= sparseWidth*3/4
}

// sparseMatMul is [Device.matMul] for a sparse a.
func sparseMatMul(c, a, b device.Matrix, bias []float32) {
	start := &zeros[0]
	if bias != nil {
		start = &bias[0]
	}
	var masks [sparseWidth]uint64
	for top := 0; top < a.Rows; top += sparseWidth {
		rows, first := min(a.Rows-top, sparseWidth), top*sparseWidth
		nonzeros(&masks[0], &a.Data[first], rows)
		sparseRows(&c.Data[first], start, &a.Data[first], &b.Data[0], &masks[0], rows, 0, sparseWidth, 1)
	}
}

// sparseAddTransposedMatMul is [Device.AddTransposedMatMul] for a sparse a.
func sparseAddTransposedMatMul(c, a, b device.Matrix) {
	var masks [sparseWidth]uint64
	for top := 0; top < a.Rows; top += sparseWidth {
		rows, first := min(a.Rows-top, sparseWidth), top*sparseWidth
		nonzeros(&masks[0], &a.Data[first], rows)
		clear(masks[rows:])
		transposeBits(&masks)
		sums := &c.Data[0]
		sparseRows(sums, sums, &a.Data[first], &b.Data[first], &masks[0], sparseWidth, sparseWidth, 1, sparseWidth)
	}
}

// transposeBits swaps the off-diagonal quarters of a matrix of bits, then those of each quarter, and so on.
func transposeBits(m *[sparseWidth]uint64) {
	lowHalves := uint64(1)<<32 - 1
	for side := 32; side > 0; side /= 2 {
		for top := 0; top < len(m); top = (top + side + 1) &^ side {
			differing := (m[top]>>side ^ m[top+side]) & lowHalves
			m[top] ^= differing << side
			m[top+side] ^= differing
		}
		lowHalves ^= lowHalves << (side / 2)
	}
}
