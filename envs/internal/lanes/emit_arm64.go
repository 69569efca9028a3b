//go:build !purego

package lanes

import "encoding/binary"

var armNEON = &Target{Name: "neon", Lanes: 2, registers: neonRegisters, emit: emitNEON}

// neon writes code for arm64, on vectors of two lanes. The frame's address is in X0, and it
// overwrites X1.
type neon struct {
	words []uint32
	// open has the place of each open branch's jump, or of each open loop's start.
	open []int
}

// Two registers are kept back: for an argument that comes from a slot, and for a result in the making.
const (
	neonRegisters = 30
	loadedArg     = 30
	scratch       = 31
)

// The instructions, with zeros for their registers.
const (
	fsqrt = 0x6EE1F800
	fneg  = 0x6EE0F800
	fmla  = 0x4E60CC00
	fmls  = 0x4EE0CC00
	fcmgt = 0x6EE0E400
	fcmge = 0x6E60E400
	bic   = 0x4E601C00
	orr   = 0x4EA01C00
	bsl   = 0x6E601C00
	umaxp = 0x6EA0A400
	fmovX = 0x9E660000
	ldrQ  = 0x3DC00000
	strQ  = 0x3D800000
	// addPages is add x1, x0, #n, lsl #12.
	addPages = 0x91400001
	// These test X1, and jump over the next instruction.
	cbzOver  = 0xB4000041
	cbnzOver = 0xB5000041
	jump     = 0x14000000
	ret      = 0xD65F03C0
)

var neonArithmetic = map[op]uint32{
	opAdd: 0x4E60D400, opSub: 0x4EE0D400, opMul: 0x6E60DC00, opDiv: 0x6E60FC00,
	opEqual: 0x4E60E400, opAnd: 0x4E201C00, opOr: orr, opXor: 0x6E201C00,
}

func emitNEON(program []instruction) (code []byte) {
	var n neon
	for _, i := range program {
		n.translate(i)
	}
	for _, word := range append(n.words, ret) {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return code
}

func (n *neon) translate(i instruction) {
	switch i.op {
	case opLoad:
		n.access(ldrQ, i.result.index, i.args[0].index)
	case opStore:
		n.access(strQ, i.args[0].index, i.result.index)
	case opIf:
		n.jumpUnless(cbnzOver, i.args[0].index)
		n.open = append(n.open, len(n.words)-1)
	case opEndIf:
		n.aim(n.popOpen(), len(n.words))
	case opLoop:
		n.open = append(n.open, len(n.words))
	case opEndLoop:
		n.jumpUnless(cbzOver, i.args[0].index)
		n.aim(len(n.words)-1, n.popOpen())
	default:
		n.compute(i.op, i.result.index, n.register(i.args[0]), n.register(i.args[1]), n.register(i.args[2]))
	}
}

func (n *neon) compute(o op, result, a, b, c int32) {
	switch o {
	case opSqrt:
		n.encode(fsqrt, result, a, 0)
	case opLess:
		n.encode(fcmgt, result, b, a)
	case opLessOrEqual:
		n.encode(fcmge, result, b, a)
	case opAndNot:
		n.encode(bic, result, b, a)
	case opMin: // NEON's own minimum and maximum treat NaN and −0 otherwise.
		n.encode(fcmgt, scratch, b, a)
		n.overwrite(bsl, result, scratch, a, b)
	case opMax:
		n.encode(fcmgt, scratch, a, b)
		n.overwrite(bsl, result, scratch, a, b)
	case opSelect:
		n.overwrite(bsl, result, a, b, c)
	case opMulAdd:
		n.overwrite(fmla, result, c, a, b)
	case opNegMulAdd:
		n.overwrite(fmls, result, c, a, b)
	case opMulSub:
		n.encode(fneg, scratch, c, 0)
		n.overwrite(fmla, result, scratch, a, b)
	default:
		n.encode(neonArithmetic[o], result, a, b)
	}
}

// overwrite writes an instruction that both reads and writes its first register, which is to start as first.
func (n *neon) overwrite(instruction uint32, result, first, a, b int32) {
	working := result
	if first != result && (a == result || b == result || first == scratch) {
		working = scratch
	}
	n.move(working, first)
	n.encode(instruction, working, a, b)
	n.move(result, working)
}

func (n *neon) move(to, from int32) {
	if to != from {
		n.encode(orr, to, from, from)
	}
}

// register returns the register that holds an argument, after loading one from a slot.
func (n *neon) register(arg operand) int32 {
	if !arg.inMemory {
		return arg.index
	}
	n.access(ldrQ, loadedArg, arg.index)
	return loadedArg
}

// access loads or stores a slot. The offset in an instruction reaches only so many.
func (n *neon) access(instruction uint32, register, slot int32) {
	const reach, slotsPerPage = 4096, 4096 / 16
	base := int32(0)
	if slot >= reach {
		n.words = append(n.words, addPages|uint32(slot/slotsPerPage)<<10)
		base, slot = 1, slot%slotsPerPage
	}
	n.encode(instruction|uint32(slot)<<10, register, base, 0)
}

// jumpUnless writes a jump, yet to be aimed, and before it a test that may skip it. The test
// is of a number that is 0 if a mask is false in every lane.
func (n *neon) jumpUnless(test uint32, mask int32) {
	n.encode(umaxp, scratch, mask, mask)
	n.encode(fmovX, 1, scratch, 0)
	n.words = append(n.words, test, jump)
}

func (n *neon) aim(from, to int) { n.words[from] |= uint32(to-from) & (1<<26 - 1) }

func (n *neon) popOpen() int {
	place := n.open[len(n.open)-1]
	n.open = n.open[:len(n.open)-1]
	return place
}

func (n *neon) encode(instruction uint32, d, first, second int32) {
	n.words = append(n.words, instruction|uint32(second<<16|first<<5|d))
}
