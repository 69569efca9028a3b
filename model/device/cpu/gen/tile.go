package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type tileKind int

const (
	plain tileKind = iota
	// A ragged tile is a single vector wide, and masks it.
	ragged
	// A packing tile first copies its panel of b to the stack, where the rows are
	// adjacent and so do not compete for the same few sets of the cache.
	packing
)

const (
	cacheLine = 64
	// packedDepth is the most depth that a packing tile takes. Package cpu has it too.
	packedDepth = 128
)

// pack copies a panel of b to the stack, and returns where its address is kept.
func (s isa) pack(vectors int) Mem {
	buffer := AllocLocal(packedDepth*vectors*s.bytes() + cacheLine)
	address := AllocLocal(8)
	to := GP64()
	from := param("b")
	bStride := stride("bStride")
	depth := param("depth")
	LEAQ(buffer.Offset(cacheLine-1), to)
	ANDQ(I8(-cacheLine), to)
	MOVQ(to, address)
	repeat("pack", depth, func() {
		for j := range vectors {
			VMOVUPS(s.load(Mem{Base: from, Disp: j * s.bytes()}, nil), Mem{Base: to, Disp: j * s.bytes()})
		}
		ADDQ(bStride, from)
		ADDQ(U32(vectors*s.bytes()), to)
	})
	return address
}

// tile emits a tileKernel that keeps rows × vectors accumulators in registers.
func (s isa) tile(rows, vectors int, kind tileKind) {
	name, attributes := "tile", NOSPLIT
	if kind == packing {
		name, attributes = "packingTile", 0
	}
	TEXT(fmt.Sprintf("%s%dx%d%s", name, rows, vectors*s.lanes, s.name), attributes,
		"func(c, start, a, b *float32, rows, cols, depth, cStride, startStride, aStride, aStep, bStride int)")
	var mask reg.Register
	var packed Mem
	var bStride Op
	switch kind {
	case packing:
		packed = s.pack(vectors)
		bStride = U32(vectors * s.bytes())
	case ragged:
		mask = s.mask(param("cols"))
		bStride = stride("bStride")
	case plain:
		bStride = stride("bStride")
	}
	c := param("c")
	start := param("start")
	a := param("a")
	rowsLeft := param("rows")
	aStride, aStep := stride("aStride"), stride("aStep")
	aStride3 := GP64()
	LEAQ(Mem{Base: aStride, Index: aStride, Scale: 2}, aStride3)

	Label("tile")
	sums := make([][]reg.VecVirtual, rows)
	startStride := stride("startStride")
	for i := range sums {
		for j := range vectors {
			sums[i] = append(sums[i], s.load(Mem{Base: start, Disp: j * s.bytes()}, mask))
		}
		ADDQ(startStride, start)
	}
	if kind == packing {
		Comment("Fetch the next tile's start meanwhile.")
		next := GP64()
		MOVQ(start, next)
		for range rows {
			for at := 0; at < vectors*s.bytes(); at += cacheLine {
				PREFETCHT0(Mem{Base: next, Disp: at})
			}
			ADDQ(startStride, next)
		}
	}

	// One pointer into a reaches four rows.
	var groups []reg.Register
	for i := 0; i < rows; i += 4 {
		group := GP64()
		MOVQ(a, group)
		LEAQ(Mem{Base: a, Index: aStride, Scale: uint8(min(rows, 4))}, a)
		groups = append(groups, group)
	}
	element := func(i int) Mem {
		base := groups[i/4]
		return [...]Mem{
			{Base: base},
			{Base: base, Index: aStride, Scale: 1},
			{Base: base, Index: aStride, Scale: 2},
			{Base: base, Index: aStride3, Scale: 1},
		}[i%4]
	}
	b := GP64()
	depthLeft := param("depth")
	if kind == packing {
		MOVQ(packed, b)
	} else {
		Load(Param("b"), b)
	}

	Label("depth")
	var panel []reg.VecVirtual
	for i := range sums {
		scalar := s.broadcast(element(i))
		for j, sum := range sums[i] {
			if i == 0 {
				panel = append(panel, s.load(Mem{Base: b, Disp: j * s.bytes()}, mask))
			}
			VFMADD231PS(panel[j], scalar, sum)
		}
	}
	for _, group := range groups {
		ADDQ(aStep, group)
	}
	ADDQ(bStride, b)
	DECQ(depthLeft)
	JNZ(LabelRef("depth"))

	cStride := stride("cStride")
	for i := range sums {
		for j, sum := range sums[i] {
			s.store(sum, Mem{Base: c, Disp: j * s.bytes()}, mask)
		}
		ADDQ(cStride, c)
	}
	SUBQ(U8(rows), rowsLeft)
	JNZ(LabelRef("tile"))
	finish()
}

// transpose emits a kernel that turns a row of 8×8 blocks into a column of them.
func transpose() {
	TEXT("transposeAVX2", NOSPLIT, "func(dst, src *float32, dstStride, srcStride, blocks int)")
	dst, src, blocks := param("dst"), param("src"), param("blocks")
	dstStride, srcStride := stride("dstStride"), stride("srcStride")
	// Each of these combines two rows into two fresh registers.
	interleaveFloats := func(a, b reg.Register) (low, high reg.Register) {
		low, high = YMM(), YMM()
		VUNPCKLPS(b, a, low)
		VUNPCKHPS(b, a, high)
		return low, high
	}
	interleavePairs := func(a, b reg.Register) (low, high reg.Register) {
		low, high = YMM(), YMM()
		VSHUFPS(U8(0x44), b, a, low)
		VSHUFPS(U8(0xee), b, a, high)
		return low, high
	}
	interleaveHalves := func(a, b reg.Register) (low, high reg.Register) {
		low, high = YMM(), YMM()
		VPERM2F128(U8(0x20), b, a, low)
		VPERM2F128(U8(0x31), b, a, high)
		return low, high
	}

	Label("block")
	var v [8]reg.Register
	row := GP64()
	MOVQ(src, row)
	for i := range v {
		v[i] = YMM()
		VMOVUPS(Mem{Base: row}, v[i])
		ADDQ(srcStride, row)
	}
	Comment("Interleave single floats, then pairs, then halves.")
	for i := 0; i < 8; i += 2 {
		v[i], v[i+1] = interleaveFloats(v[i], v[i+1])
	}
	for i := 0; i < 8; i += 4 {
		first, second := interleavePairs(v[i], v[i+2])
		v[i+2], v[i+3] = interleavePairs(v[i+1], v[i+3])
		v[i], v[i+1] = first, second
	}
	for i := range 4 {
		v[i], v[i+4] = interleaveHalves(v[i], v[i+4])
	}
	for _, column := range v {
		VMOVUPS(column, Mem{Base: dst})
		ADDQ(dstStride, dst)
	}
	ADDQ(U8(8*floatSize), src)
	DECQ(blocks)
	JNZ(LabelRef("block"))
	finish()
}
