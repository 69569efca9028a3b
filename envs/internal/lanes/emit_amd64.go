//go:build !purego

package lanes

import "encoding/binary"

var (
	avx2   = &Target{Name: "avx2", Lanes: 4, registers: 16, emit: emitAVX2}
	avx512 = &Target{Name: "avx512", Lanes: 8, registers: 32, emit: emitAVX512}
)

// x86 writes code for AVX2 with FMA, or for AVX-512 F and DQ. The frame's address is in RDI.
type x86 struct {
	code []byte
	// wide selects AVX-512, whose masks pass through the register k1.
	wide bool
	// open has the place of each open branch's offset, or of each open loop's start.
	open []int
}

// opcode is an instruction with the prefix 66, unless it has another.
type opcode struct {
	// table is 1 for 0F, 2 for 0F 38 and 3 for 0F 3A.
	table, code byte
	// w is the VEX encoding's W bit. In EVEX it is always set, for 64-bit elements.
	w bool
	// f3 replaces the prefix 66 with F3.
	f3 bool
}

var (
	vmovapdLoad  = opcode{table: 1, code: 0x28}
	vmovapdStore = opcode{table: 1, code: 0x29}
	vcmppd       = opcode{table: 1, code: 0xC2}
	vblendvpd    = opcode{table: 3, code: 0x4B}
	vtestpd      = opcode{table: 2, code: 0x0F}
	vblendmpd    = opcode{table: 2, code: 0x65}
	vpmovm2q     = opcode{table: 2, code: 0x38, f3: true}
	vpmovq2m     = opcode{table: 2, code: 0x39, f3: true}

	x86Arithmetic = map[op]byte{
		opAdd: 0x58, opMul: 0x59, opSub: 0x5C, opMin: 0x5D, opDiv: 0x5E, opMax: 0x5F,
		opAnd: 0x54, opAndNot: 0x55, opOr: 0x56, opXor: 0x57,
	}
	vsqrtpd = opcode{table: 1, code: 0x51}
	// x86Fused has the 132 forms. The 213 forms are 0x10 higher, and the 231 forms 0x20.
	x86Fused = map[op]byte{opMulAdd: 0x98, opMulSub: 0x9A, opNegMulAdd: 0x9C}
	// x86Predicates are those of vcmppd that are false for NaN, and quiet.
	x86Predicates = map[op]byte{opEqual: 0x00, opLess: 0x11, opLessOrEqual: 0x12}

	// unused fills the place of an operand that an instruction lacks.
	unused = operand{}
	k1     = operand{index: 1}
)

func emitAVX2(program []instruction) []byte   { return new(x86).emit(program) }
func emitAVX512(program []instruction) []byte { return (&x86{wide: true}).emit(program) }

func (x *x86) emit(program []instruction) []byte {
	for _, i := range program {
		x.translate(i)
	}
	return append(x.code, 0xC5, 0xF8, 0x77, 0xC3) // vzeroupper; ret
}

func (x *x86) translate(i instruction) {
	a, b, c := i.args[0], i.args[1], i.args[2]
	switch i.op {
	case opLoad:
		x.encode(vmovapdLoad, i.result, unused, a)
	case opStore:
		x.encode(vmovapdStore, a, unused, i.result)
	case opSqrt:
		x.encode(vsqrtpd, i.result, unused, a)
	case opMulAdd, opMulSub, opNegMulAdd:
		x.fused(x86Fused[i.op], i.result, a, b, c)
	case opLess, opLessOrEqual, opEqual:
		x.compare(x86Predicates[i.op], i.result, a, b)
	case opSelect:
		x.blend(i.result, a, b, c)
	case opIf:
		x.test(a)
		x.code = append(x.code, 0x0F, 0x84, 0, 0, 0, 0) // jz
		x.open = append(x.open, len(x.code))
	case opEndIf:
		after := x.popOpen()
		binary.LittleEndian.PutUint32(x.code[after-4:], uint32(len(x.code)-after))
	case opLoop:
		x.open = append(x.open, len(x.code))
	case opEndLoop:
		x.test(a)
		x.code = append(x.code, 0x0F, 0x85) // jnz
		x.code = binary.LittleEndian.AppendUint32(x.code, uint32(x.popOpen()-len(x.code)-4))
	default:
		x.encode(opcode{table: 1, code: x86Arithmetic[i.op]}, i.result, a, b)
	}
}

func (x *x86) popOpen() int {
	place := x.open[len(x.open)-1]
	x.open = x.open[:len(x.open)-1]
	return place
}

// fused writes a multiply-add of a·b and c, in the form that overwrites the right argument.
func (x *x86) fused(form132 byte, result, a, b, c operand) {
	form := func(offset byte) opcode { return opcode{table: 2, code: form132 + offset, w: true} }
	if a.inMemory || b == result {
		a, b = b, a
	}
	switch {
	case c == result:
		x.encode(form(0x20), result, a, b)
	case a == result && c.inMemory:
		x.encode(form(0x10), result, b, c)
	case a == result:
		x.encode(form(0), result, c, b)
	default:
		x.encode(vmovapdLoad, result, unused, c)
		x.encode(form(0x20), result, a, b)
	}
}

func (x *x86) compare(predicate byte, result, a, b operand) {
	if !x.wide {
		x.encode(vcmppd, result, a, b)
		x.code = append(x.code, predicate)
		return
	}
	x.encode(vcmppd, k1, a, b)
	x.code = append(x.code, predicate)
	x.encode(vpmovm2q, result, unused, k1)
}

func (x *x86) blend(result, mask, ifTrue, ifFalse operand) {
	if !x.wide {
		x.encode(vblendvpd, result, ifFalse, ifTrue)
		x.code = append(x.code, byte(mask.index<<4))
		return
	}
	x.encode(vpmovq2m, k1, unused, mask)
	start := len(x.code)
	x.encode(vblendmpd, result, ifFalse, ifTrue)
	x.code[start+3] |= byte(k1.index) // The prefix's last byte names the mask.
}

// test sets the zero flag if a mask is false in every lane.
func (x *x86) test(mask operand) {
	if !x.wide {
		x.encode(vtestpd, mask, unused, mask)
		return
	}
	x.encode(vpmovq2m, k1, unused, mask)
	x.code = append(x.code, 0xC5, 0xF9, 0x98, 0xC9) // kortestb k1, k1
}

// encode writes an instruction with its three operands, of which the last may be a slot.
func (x *x86) encode(o opcode, reg, vvvv, rm operand) {
	const rdi = 7
	base := rm.index
	if rm.inMemory {
		base = rdi
	}
	x.prefix(o, reg.index, vvvv.index, base)
	fields := byte(reg.index&7<<3 | base&7)

	// EVEX counts a one-byte offset in vectors, and VEX in bytes.
	offset, short := rm.index*32, rm.index*32
	if x.wide {
		offset, short = rm.index*64, rm.index
	}
	switch {
	case !rm.inMemory:
		x.code = append(x.code, o.code, 0xC0|fields)
	case short < 128:
		x.code = append(x.code, o.code, 0x40|fields, byte(short))
	default:
		x.code = append(x.code, o.code, 0x80|fields)
		x.code = binary.LittleEndian.AppendUint32(x.code, uint32(offset))
	}
}

// prefix writes the VEX or the EVEX prefix. Both hold the registers' upper bits inverted.
func (x *x86) prefix(o opcode, reg, vvvv, rm int32) {
	inverted := func(register int32, bit, place int) byte { return byte(^register >> bit & 1 << place) }
	upperBits := inverted(reg, 3, 7) | inverted(rm, 4, 6) | inverted(rm, 3, 5)
	source := byte(^vvvv&15<<3) | 1<<2 | 1 // Bit 2 is 256 bits in VEX, and fixed in EVEX.
	if o.f3 {
		source++
	}
	const w, length512 = 1 << 7, 2 << 5
	switch {
	case x.wide:
		x.code = append(x.code, 0x62, upperBits|inverted(reg, 4, 4)|o.table, w|source, length512|inverted(vvvv, 4, 3))
	case o.w:
		x.code = append(x.code, 0xC4, upperBits|o.table, w|source)
	case o.table == 1 && rm < 8:
		x.code = append(x.code, 0xC5, inverted(reg, 3, 7)|source)
	default:
		x.code = append(x.code, 0xC4, upperBits|o.table, source)
	}
}
