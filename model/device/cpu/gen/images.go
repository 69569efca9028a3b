package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (s isa) brightness() {
	TEXT("brightness"+s.name, NOSPLIT, "func(dst []float32, src []uint8)")
	dst := Load(Param("dst").Base(), GP64())
	src := Load(Param("src").Base(), GP64())
	left := Load(Param("src").Len(), GP64())
	scale := s.constant(1.0 / 255)
	v := s.vector()
	JMP(LabelRef("check"))

	Label("whole")
	VPMOVZXBD(Mem{Base: src}, v)
	VCVTDQ2PS(v, v)
	VMOVUPS(s.times(scale, v), Mem{Base: dst})
	ADDQ(U8(s.lanes), src)
	ADDQ(U8(s.bytes()), dst)
	Label("check")
	SUBQ(U8(s.lanes), left)
	JGE(LabelRef("whole"))
	finish()
}

func (s isa) unfold() {
	s.patchKernel("unfold", func(patch, image Mem, mask reg.Register) {
		s.store(s.load(image, mask), patch, mask)
	})
}

func (s isa) fold() {
	s.patchKernel("fold", func(patch, image Mem, mask reg.Register) {
		sum := s.load(image, mask)
		VADDPS(s.load(patch, mask), sum, sum)
		s.store(sum, image, mask)
	})
}

// patchKernel emits a kernel that visits each vector of each line of a row of
// patches. Most lines are short multiples of 8 floats, so AVX2's vectors suit best.
func (s isa) patchKernel(name string, visit func(patch, image Mem, mask reg.Register)) {
	TEXT(name+s.name, NOSPLIT, "func(patches, image *float32, count, step, lines, length, lineStride int)")
	patch := param("patches")
	corner := param("image")
	lineStride := stride("lineStride")
	length := stride("length")
	whole := stride("length")
	rest := param("length")
	ANDQ(I8(-s.bytes()), whole)
	ANDQ(U8(s.lanes-1), rest)
	mask := s.mask(rest)

	repeat("patch", param("count"), func() {
		line := GP64()
		MOVQ(corner, line)
		repeat("line", param("lines"), func() {
			at := GP64()
			inPatch := Mem{Base: patch, Index: at, Scale: 1}
			inImage := Mem{Base: line, Index: at, Scale: 1}
			XORQ(at, at)
			TESTQ(whole, whole)
			JZ(LabelRef("rest"))
			Label("whole")
			visit(inPatch, inImage, nil)
			ADDQ(U8(s.bytes()), at)
			CMPQ(at, whole)
			JLT(LabelRef("whole"))
			TESTQ(rest, rest)
			JZ(LabelRef("next"))
			Label("rest")
			visit(inPatch, inImage, mask)
			Label("next")
			ADDQ(length, patch)
			ADDQ(lineStride, line)
		})
		ADDQ(stride("step"), corner)
	})
	finish()
}
