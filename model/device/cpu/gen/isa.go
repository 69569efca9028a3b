package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const floatSize = 4

// isa hides what differs between AVX2 and AVX-512: the width, and masking.
// Operands are in Go's order, with the destination last.
type isa struct {
	name  string
	lanes int
	masks Mem // AVX2's table of lane masks
}

// laneMasks declares eight set lanes and then eight clear ones. A window on
// them masks any number of leading lanes.
func laneMasks() Mem {
	table := GLOBL("laneMasks", RODATA|NOPTR)
	for i := range 16 {
		var mask U32
		if i < 8 {
			mask = 0xffffffff
		}
		DATA(i*floatSize, mask)
	}
	return table
}

func (s isa) wide() bool { return s.lanes == 16 }
func (s isa) bytes() int { return s.lanes * floatSize }

func (s isa) vector() reg.VecVirtual {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

func (s isa) zero() reg.VecVirtual {
	v := s.vector()
	if s.wide() {
		VPXORD(v, v, v)
	} else {
		VXORPS(v, v, v)
	}
	return v
}

func (s isa) broadcast(m Mem) reg.VecVirtual {
	v := s.vector()
	VBROADCASTSS(m, v)
	return v
}

// mask selects the first count lanes, where count is at most the width.
func (s isa) mask(count reg.Register) reg.Register {
	if s.wide() {
		bits, k := GP64(), K()
		XORL(bits.As32(), bits.As32())
		BTSQ(count, bits)
		DECQ(bits)
		KMOVW(bits.As32(), k)
		return k
	}
	table := GP64()
	back := GP64()
	v := YMM()
	LEAQ(s.masks.Offset(s.bytes()), table)
	MOVQ(count, back)
	NEGQ(back)
	VMOVUPS(Mem{Base: table, Index: back, Scale: floatSize}, v)
	return v
}

// load reads the lanes that mask selects, or all of them if it is nil.
func (s isa) load(m Mem, mask reg.Register) reg.VecVirtual {
	v := s.vector()
	switch {
	case mask == nil:
		VMOVUPS(m, v)
	case s.wide():
		VMOVUPS_Z(m, mask, v)
	default:
		VMASKMOVPS(m, mask, v)
	}
	return v
}

// store writes the lanes that mask selects, or all of them if it is nil.
func (s isa) store(v reg.Register, m Mem, mask reg.Register) {
	switch {
	case mask == nil:
		VMOVUPS(v, m)
	case s.wide():
		VMOVUPS(v, mask, m)
	default:
		VMASKMOVPS(v, mask, m)
	}
}

// constant returns a vector of one value.
func (s isa) constant(value float32) reg.VecVirtual {
	bits := GP32()
	slot := AllocLocal(8)
	MOVL(U32(math.Float32bits(value)), bits)
	MOVL(bits, slot)
	return s.broadcast(slot)
}

// times returns a·b.
func (s isa) times(a, b reg.Register) reg.VecVirtual {
	v := s.vector()
	VMULPS(a, b, v)
	return v
}

func param(name string) reg.Register { return Load(Param(name), GP64()) }

// stride loads a count of floats as a count of bytes.
func stride(name string) reg.Register {
	r := param(name)
	SHLQ(U8(2), r)
	return r
}

// repeat emits body count times, which is at least once, and leaves count at 0.
func repeat(label string, count reg.Register, body func()) {
	Label(label)
	body()
	DECQ(count)
	JNZ(LabelRef(label))
}

func finish() {
	VZEROUPPER()
	RET()
}
