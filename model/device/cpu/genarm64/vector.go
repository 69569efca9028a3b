package main

import (
	"math"
	"strings"
)

const (
	floatSize = 4
	lanes     = 4
)

// vector lists some vector registers by number. An instruction on a vector is emitted once
// for each register, which interleaves independent chains of arithmetic. A source that has
// only one register is used for all of them.
type vector []uint32

func (v vector) at(i int) uint32 { return v[i%len(v)] }

// vector takes some registers.
func (s *assembler) vector(registers int) vector {
	v := make(vector, registers)
	for i := range v {
		v[i] = uint32(s.taken.vectors)
		s.taken.vectors++
	}
	if s.taken.vectors > 32 {
		panic("out of vector registers")
	}
	return v
}

// instruction is one that is emitted as a word, since Go's assembler lacks most of them.
// Its syntax is Arm's, with the destination first, and its bits have zeros for the registers.
type instruction struct {
	syntax string
	bits   uint32
}

var (
	fadd = instruction{"fadd v%d.4s, v%d.4s, v%d.4s", 0x4e20d400}
	fsub = instruction{"fsub v%d.4s, v%d.4s, v%d.4s", 0x4ea0d400}
	fmul = instruction{"fmul v%d.4s, v%d.4s, v%d.4s", 0x6e20dc00}
	fdiv = instruction{"fdiv v%d.4s, v%d.4s, v%d.4s", 0x6e20fc00}
	// These add a product to the destination, or take it away, and round once.
	fmla = instruction{"fmla v%d.4s, v%d.4s, v%d.4s", 0x4e20cc00}
	fmls = instruction{"fmls v%d.4s, v%d.4s, v%d.4s", 0x4ea0cc00}
	// These multiply by one lane of their last operand.
	fmlaLane = [lanes]instruction{
		{"fmla v%d.4s, v%d.4s, v%d.s[0]", 0x4f801000},
		{"fmla v%d.4s, v%d.4s, v%d.s[1]", 0x4fa01000},
		{"fmla v%d.4s, v%d.4s, v%d.s[2]", 0x4f801800},
		{"fmla v%d.4s, v%d.4s, v%d.s[3]", 0x4fa01800},
	}
	// These return NaN if either operand is one.
	fmax = instruction{"fmax v%d.4s, v%d.4s, v%d.4s", 0x4e20f400}
	fmin = instruction{"fmin v%d.4s, v%d.4s, v%d.4s", 0x4ea0f400}

	fneg  = instruction{"fneg v%d.4s, v%d.4s", 0x6ea0f800}
	fsqrt = instruction{"fsqrt v%d.4s, v%d.4s", 0x6ea1f800}
	ucvtf = instruction{"ucvtf v%d.4s, v%d.4s", 0x6e21d800}

	// toExponent moves a lane's lowest bits to where a float has its exponent.
	toExponent = instruction{"shl v%d.4s, v%d.4s, #23", 0x4f375400}

	// These make a mask, which is clear for a NaN, and bic clears what a mask has set.
	negative    = instruction{"fcmlt v%d.4s, v%d.4s, #0.0", 0x4ea0e800}
	notPositive = instruction{"fcmle v%d.4s, v%d.4s, #0.0", 0x6ea0d800}
	bic         = instruction{"bic v%d.16b, v%d.16b, v%d.16b", 0x4e601c00}

	// These interleave the low halves of two registers, and the high halves.
	zipBytes = [2]instruction{
		{"zip1 v%d.16b, v%d.16b, v%d.16b", 0x4e003800},
		{"zip2 v%d.16b, v%d.16b, v%d.16b", 0x4e007800},
	}
	zipShorts = [2]instruction{
		{"zip1 v%d.8h, v%d.8h, v%d.8h", 0x4e403800},
		{"zip2 v%d.8h, v%d.8h, v%d.8h", 0x4e407800},
	}
	zipFloats = [2]instruction{
		{"zip1 v%d.4s, v%d.4s, v%d.4s", 0x4e803800},
		{"zip2 v%d.4s, v%d.4s, v%d.4s", 0x4e807800},
	}
)

// operandShifts is where an instruction's word has its destination and its two sources.
var operandShifts = [...]int{0, 5, 16}

// do emits an instruction for each register of its first operand, and returns that operand.
func (s *assembler) do(in instruction, operands ...vector) vector {
	if len(operands) != strings.Count(in.syntax, "%d") {
		panic("the wrong number of operands for " + in.syntax)
	}
	for i := range operands[0] {
		word := in.bits
		registers := []any{}
		for k, operand := range operands {
			word |= operand.at(i) << operandShifts[k]
			registers = append(registers, operand.at(i))
		}
		s.emit("WORD $%#08x // "+in.syntax, append([]any{word}, registers...)...)
	}
	return operands[0]
}

// times returns a·b in as many fresh registers as a has.
func (s *assembler) times(a, b vector) vector { return s.do(fmul, s.vector(len(a)), a, b) }

// fused sets dst = a·b + c, and returns it. It must be neither a nor b.
func (s *assembler) fused(dst, a, b, c vector) vector {
	for i, r := range dst {
		s.emit("VMOV V%d.B16, V%d.B16", c.at(i), r)
	}
	return s.do(fmla, dst, a, b)
}

// zip interleaves a register of a with one of b, into two fresh ones.
func (s *assembler) zip(halves [2]instruction, a, b uint32) vector {
	v := s.vector(len(halves))
	for i, half := range halves {
		s.do(half, v[i:i+1], vector{a}, vector{b})
	}
	return v
}

// broadcast returns a vector of the low 32 bits of r.
func (s *assembler) broadcast(r scalar) vector {
	v := s.vector(1)
	s.emit("VDUP %s, V%d.S4", r, v[0])
	return v
}

// constant returns a vector of one value.
func (s *assembler) constant(value float32) vector {
	return s.broadcast(s.scalar("MOVD $%#x", math.Float32bits(value)))
}

// pieces splits a run of floats into what single registers can load. NEON has
// no masks, so a ragged end is a pair, a single float or both.
func pieces(floats int) (sizes []int) {
	for size := lanes; size > 0; size /= 2 {
		for ; floats >= size; floats -= size {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// moveOf names the instruction that moves some number of floats.
var moveOf = map[int]string{1: "FMOVS", 2: "FMOVD", lanes: "FMOVQ"}

// transfer emits the moves between a run of floats in memory and a register for each of its pieces.
// Their operands are the offset, the pointer, a register and, for a pair, a second register.
func (s *assembler) transfer(single, pair string, v vector, pointer scalar, from, floats int) {
	sizes := pieces(floats)
	for i := 0; i < len(sizes); i++ {
		if i+1 < len(sizes) && sizes[i+1] == lanes {
			s.emit(pair, from*floatSize, pointer, v.at(i), v.at(i+1))
			from += lanes
			i++
		} else {
			s.emit(moveOf[sizes[i]]+" "+single, from*floatSize, pointer, v.at(i))
		}
		from += sizes[i]
	}
}

// load reads some floats, starting from floats past a pointer. Spare lanes become zero.
func (s *assembler) load(pointer scalar, from, floats int) vector {
	v := s.vector(len(pieces(floats)))
	s.transfer("%d(%s), F%d", "FLDPQ %d(%s), (F%d, F%d)", v, pointer, from, floats)
	return v
}

// store writes some floats at a pointer.
func (s *assembler) store(v vector, pointer scalar, floats int) {
	s.transfer("F%[3]d, %[1]d(%[2]s)", "FSTPQ (F%[3]d, F%[4]d), %[1]d(%[2]s)", v, pointer, 0, floats)
}
