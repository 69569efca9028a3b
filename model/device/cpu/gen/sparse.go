package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sparseWidth is the number of columns of the matrices that these kernels take. Package cpu has it too.
const sparseWidth = 64

// nonzeros emits a kernel that sets a bit for each element of a row that is not zero.
func (s isa) nonzeros() {
	const notEqual = U8(4)
	TEXT("nonzeros", NOSPLIT, "func(masks *uint64, a *float32, rows int)")
	Pragma("noescape")
	masks, a, rows := param("masks"), param("a"), param("rows")
	zero := s.zero()
	repeat("row", rows, func() {
		for j := range sparseWidth / s.lanes {
			isSet, bits := s.vector(), GP32()
			VCMPPS(notEqual, Mem{Base: a, Disp: j * s.bytes()}, zero, isSet)
			VMOVMSKPS(isSet, bits)
			MOVB(bits.As8(), Mem{Base: masks, Disp: j})
		}
		ADDQ(U32(sparseWidth*floatSize), a)
		ADDQ(U8(8), masks)
	})
	finish()
}

// sparseRows emits a kernel for c = start + a·b, which keeps one row of c in registers. It takes
// the elements of a's row i whose bits are set in masks[i].
func (s isa) sparseRows() {
	const rowShift = 8 // A row of b has 256 bytes.
	TEXT("sparseRows", NOSPLIT,
		"func(c, start, a, b *float32, masks *uint64, rows, startStride, aStride, aStep int)")
	Pragma("noescape")
	c, start := param("c"), param("start")
	a, b := param("a"), param("b")
	masks, rows := param("masks"), param("rows")
	startStride, aStride, aStep := stride("startStride"), stride("aStride"), stride("aStep")
	repeat("row", rows, func() {
		var sums []reg.VecVirtual
		for j := range sparseWidth / s.lanes {
			sums = append(sums, s.load(Mem{Base: start, Disp: j * s.bytes()}, nil))
		}
		left := GP64()
		MOVQ(Mem{Base: masks}, left)
		TESTQ(left, left)
		JZ(LabelRef("store"))

		Label("element")
		inA, inB := GP64(), GP64()
		TZCNTQ(left, inA)
		MOVQ(inA, inB)
		IMULQ(aStep, inA)
		SHLQ(U8(rowShift), inB)
		ADDQ(b, inB)
		scalar := s.broadcast(Mem{Base: a, Index: inA, Scale: 1})
		for j, sum := range sums {
			VFMADD231PS(Mem{Base: inB, Disp: j * s.bytes()}, scalar, sum)
		}
		BLSRQ(left, left)
		JNZ(LabelRef("element"))

		Label("store")
		for j, sum := range sums {
			s.store(sum, Mem{Base: c, Disp: j * s.bytes()}, nil)
		}
		ADDQ(U32(sparseWidth*floatSize), c)
		ADDQ(startStride, start)
		ADDQ(aStride, a)
		ADDQ(U8(8), masks)
	})
	finish()
}
