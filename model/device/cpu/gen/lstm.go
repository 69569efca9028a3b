package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gates returns the cursor's position in each of a slice's four gates, which are size bytes long.
func (c cursor) gates(slice string, size reg.Register) [4]Mem {
	first, second := GP64(), GP64()
	LEAQ(c.at(slice), first)
	LEAQ(Mem{Base: first, Index: size, Scale: 1}, second)
	return [4]Mem{
		{Base: first},
		{Base: second},
		{Base: first, Index: size, Scale: 2},
		{Base: second, Index: size, Scale: 2},
	}
}

// cellParams loads the bytes in a gate, and whether the episode continues.
func (s isa) cellParams() (size reg.Register, continues reg.VecVirtual) {
	size = Load(Param("cell").Len(), GP64())
	SHLQ(U8(2), size)
	continues = s.vector()
	VBROADCASTSS(Load(Param("continues"), XMM()), continues)
	return size, continues
}

func (s isa) lstm() {
	operands := []string{"cell", "gates", "recurrent", "tanhCell", "output", "nextHidden", "nextCell"}
	TEXT("lstm"+s.name, NOSPLIT, "func("+strings.Join(operands, ", ")+" []float32, continues float32, c *[12]float32)")
	size, continues := s.cellParams()
	coefficients := Mem{Base: param("c")}
	half := s.constant(0.5)
	high := s.broadcast(coefficients)
	low := s.zero()
	VSUBPS(high, low, low)
	tanh := func(x reg.Register) {
		VMINPS(x, high, x)
		VMAXPS(x, low, x)
		s.rational(x, func(i int) reg.VecVirtual { return s.broadcast(coefficients.Offset((1 + i) * floatSize)) })
	}

	s.loop(operands, func(c cursor) {
		const candidate = 2
		var gates [4]reg.VecVirtual
		for k, at := range c.gates("recurrent", size) {
			gates[k] = s.load(at, c.lanes)
		}
		for k, at := range c.gates("gates", size) {
			x := gates[k]
			VADDPS(s.load(at, c.lanes), x, x)
			if k == candidate {
				tanh(x)
			} else {
				VMULPS(half, x, x)
				tanh(x)
				VFMADD213PS(half, half, x)
			}
			s.store(x, at, c.lanes)
		}
		i, f := gates[0], gates[1]
		g, o := gates[2], gates[3]
		x := s.times(i, g)
		VFMADD231PS(c.get("cell"), f, x)
		c.set("nextCell", s.times(continues, x))
		tanh(x)
		c.set("tanhCell", x)
		VMULPS(o, x, x)
		c.set("output", x)
		c.set("nextHidden", s.times(continues, x))
	})
}

func (s isa) lstmBackward() {
	operands := []string{"cell", "gates", "tanhCell", "dOutput", "dNextHidden", "dCell"}
	TEXT("lstmBackward"+s.name, NOSPLIT, "func("+strings.Join(operands, ", ")+" []float32, continues float32)")
	size, continues := s.cellParams()
	// timesOneMinus replaces grad with grad·(1 − y).
	timesOneMinus := func(grad, y reg.Register) reg.Register {
		VFNMADD231PS(y, grad, grad)
		return grad
	}

	s.loop(operands, func(c cursor) {
		at := c.gates("gates", size)
		i := s.load(at[0], c.lanes)
		f := s.load(at[1], c.lanes)
		g := s.load(at[2], c.lanes)
		o := s.load(at[3], c.lanes)
		dh, tanhCell := c.get("dOutput"), c.get("tanhCell")
		VFMADD231PS(c.get("dNextHidden"), continues, dh)
		dc := s.times(dh, o)
		s.store(timesOneMinus(s.times(dc, tanhCell), o), at[3], c.lanes)
		timesOneMinus(dc, s.times(tanhCell, tanhCell))
		VFMADD231PS(c.get("dCell"), continues, dc)

		dcF, dcI := s.times(dc, f), s.times(dc, i)
		c.set("dCell", dcF)
		s.store(timesOneMinus(s.times(dcI, g), i), at[0], c.lanes)
		s.store(timesOneMinus(s.times(dcF, c.get("cell")), f), at[1], c.lanes)
		s.store(timesOneMinus(dcI, s.times(g, g)), at[2], c.lanes)
	})
}
