//go:build purego || !amd64

package cpu

import "github.com/ppotui/ppotui/model/device"

// Only AVX2's kernels skip zeros, so here no product is sparse.

func (d *Device) isSparse(_, _ device.Matrix) bool { return d.skipsZeros }

func sparseMatMul(_, _, _ device.Matrix, _ []float32) { panic("cpu: there is no sparse kernel") }

func sparseAddTransposedMatMul(_, _, _ device.Matrix) { panic("cpu: there is no sparse kernel") }
