// Gen writes the lidar's assembly with avo. The track's marchPortable says what it computes.
package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Immediates of VROUNDPD and VCMPPD.
const (
	roundDown = U8(9)
	atMost    = U8(2)
	over      = U8(14)
)

func main() {
	ConstraintExpr("!purego")
	TEXT("marchAVX2", NOSPLIT, "func(dx, dy, travelled *float64, vectors uint64, "+
		"fromX, fromY, farthest, nudge float64, squares *uint8, width, cells float64)")
	Doc("marchAVX2 marches the rays in vectors of four. Each bit of vectors selects one.")
	Pragma("noescape")
	k := loadKernel()
	waiting := Load(Param("vectors"), GP64())
	unfinished := GP64()

	// A round takes one step with each vector that moved in the round before.
	Label("round")
	XORQ(unfinished, unfinished)

	Label("vector")
	index, offset := GP64(), GP64()
	XORQ(index, index) // BSF would wait for the register's last value.
	BSFQ(waiting, index)
	BTRQ(index, waiting)
	IMUL3Q(U32(32), index, offset)
	moved := k.step(offset)
	marked := GP64()
	MOVQ(unfinished, marked)
	BTSQ(index, marked)
	VTESTPD(moved, moved)
	CMOVQNE(marked, unfinished)
	TESTQ(waiting, waiting)
	JNZ(LabelRef("vector"))

	MOVQ(unfinished, waiting)
	TESTQ(waiting, waiting)
	JNZ(LabelRef("round"))
	VZEROUPPER()
	RET()
	Generate()
}

// kernel holds what all steps share. Numbers are in every lane.
type kernel struct {
	dx, dy, travelled, squares reg.Register
	fromX, fromY               reg.Register
	farthest, nudge            reg.Register
	width, cells               reg.Register
	half, signBit              Mem
}

func loadKernel() kernel {
	return kernel{
		dx:        Load(Param("dx"), GP64()),
		dy:        Load(Param("dy"), GP64()),
		travelled: Load(Param("travelled"), GP64()),
		squares:   Load(Param("squares"), GP64()),
		fromX:     broadcast("fromX"),
		fromY:     broadcast("fromY"),
		farthest:  broadcast("farthest"),
		nudge:     broadcast("nudge"),
		width:     broadcast("width"),
		cells:     broadcast("cells"),
		half:      constant("half", math.Float64bits(0.5)),
		signBit:   constant("signBit", 1<<63),
	}
}

func broadcast(param string) reg.Register {
	vector := YMM()
	VBROADCASTSD(Load(Param(param), XMM()), vector)
	return vector
}

// constant returns a vector in memory that has the same bits in each lane.
func constant(name string, bits uint64) Mem {
	vector := GLOBL(name, RODATA|NOPTR)
	for lane := range 4 {
		DATA(8*lane, U64(bits))
	}
	return vector
}

// step takes the four rays at a byte offset across their squares, and returns a mask of those that moved.
func (k kernel) step(offset reg.Register) (moved reg.Register) {
	at := func(array reg.Register) Mem { return Mem{Base: array, Index: offset, Scale: 1} }
	dx, dy, travelled := YMM(), YMM(), YMM()
	VMOVUPD(at(k.dx), dx)
	VMOVUPD(at(k.dy), dy)
	VMOVUPD(at(k.travelled), travelled)
	x := cellAlong(k.fromX, dx, travelled)
	y := cellAlong(k.fromY, dy, travelled)
	side := k.sideAt(x, y, dx, dy)

	leaves := k.leaves(k.fromX, dx, x, side)
	VMINPD(k.leaves(k.fromY, dy, y, side), leaves, leaves)
	VADDPD(k.nudge, leaves, leaves)

	moved = YMM()
	inRange := YMM()
	VCMPPD(over, k.half, side, moved)
	VCMPPD(atMost, k.farthest, travelled, inRange)
	VANDPD(inRange, moved, moved)
	VBLENDVPD(moved, leaves, travelled, travelled)
	VMOVUPD(travelled, at(k.travelled))
	return moved
}

// cellAlong returns the column or the row that each ray is in.
func cellAlong(from, direction, travelled reg.Register) reg.Register {
	cell := YMM()
	VMULPD(travelled, direction, cell)
	VADDPD(from, cell, cell)
	VROUNDPD(roundDown, cell, cell)
	return cell
}

// sideAt returns the side of the free square that lies ahead of each ray.
func (k kernel) sideAt(x, y, dx, dy reg.Register) reg.Register {
	// A quadrant's grid is further on by one grid for the west, and by two for the south.
	west, south := YMM(), YMM()
	VXORPD(south, south, south)
	VBLENDVPD(dx, k.cells, south, west)
	VBLENDVPD(dy, k.cells, south, south)
	VADDPD(south, south, south)
	VADDPD(south, west, west)
	VADDPD(x, west, west)
	cell := YMM()
	VMULPD(k.width, y, cell)
	VADDPD(west, cell, cell)

	// Four loads are quicker than a gather, on Zen and on Intel's processors with today's microcode.
	indices, bytes := XMM(), XMM()
	VCVTTPD2DQY(cell, indices)
	VPXOR(bytes, bytes, bytes)
	for lane := range 4 {
		index := GP64()
		VPEXTRD(U8(lane), indices, index.As32())
		VPINSRB(U8(4*lane), Mem{Base: k.squares, Index: index, Scale: 1}, bytes, bytes)
	}
	side := YMM()
	VCVTDQ2PD(bytes, side)
	return side
}

// leaves returns how far each ray has travelled at its square's far edge along one axis.
// That edge is side − ½ from the middle of the cell.
func (k kernel) leaves(from, direction, cell, side reg.Register) reg.Register {
	edge, sign := YMM(), YMM()
	VSUBPD(k.half, side, edge)
	VANDPD(k.signBit, direction, sign)
	VXORPD(sign, edge, edge)
	VADDPD(k.half, cell, cell)
	VADDPD(cell, edge, edge)
	VSUBPD(from, edge, edge)
	VDIVPD(direction, edge, edge)
	return edge
}
