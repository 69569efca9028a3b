package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// gates returns where the cursor is in each quarter of a slice, which are size bytes long.
func (c cursor) gates(slice string, size reg.Register) [4]Mem {
	first, second := GP64(), GP64()
	LEAQ(c.at(slice), first)
	LEAQ(Mem{Base: first, Index: size, Scale: 1}, second)
	return [4]Mem{{Base: first}, {Base: second}, {Base: first, Index: size, Scale: 2}, {Base: second, Index: size, Scale: 2}}
}

// cellParams loads the bytes in a gate, and whether the episode continues.
func (s isa) cellParams() (size reg.Register, continues reg.VecVirtual) {
	size = Load(Param("memory").Len(), GP64())
	SHLQ(U8(2), size)
	continues = s.vector()
	VBROADCASTSS(Load(Param("continues"), XMM()), continues)
	return size, continues
}

func (s isa) lstm() {
	TEXT("lstm"+s.name, NOSPLIT,
		"func(memory, gates, recurrent, squashed, output, nextHidden, nextMemory []float32, continues float32, c *[12]float32)")
	size, continues := s.cellParams()
	coefficients := Mem{Base: param("c")}
	half, high, low := s.constant(0.5), s.broadcast(coefficients), s.zero()
	VSUBPS(high, low, low)
	tanh := func(x reg.Register) {
		VMINPS(x, high, x)
		VMAXPS(x, low, x)
		s.rational(x, func(i int) reg.VecVirtual { return s.broadcast(coefficients.Offset((1 + i) * floatSize)) })
	}

	s.loop([]string{"memory", "gates", "recurrent", "squashed", "output", "nextHidden", "nextMemory"}, func(c cursor) {
		const candidate = 2
		var gates [4]reg.VecVirtual
		for k, at := range c.gates("recurrent", size) {
			gates[k] = s.load(at, c.lanes)
		}
		for k, at := range c.gates("gates", size) {
			x := gates[k]
			if VADDPS(s.load(at, c.lanes), x, x); k == candidate {
				tanh(x)
			} else {
				VMULPS(half, x, x)
				tanh(x)
				VFMADD213PS(half, half, x)
			}
			s.store(x, at, c.lanes)
		}
		i, f, g, o := gates[0], gates[1], gates[2], gates[3]
		x := s.times(i, g)
		VFMADD231PS(c.get("memory"), f, x)
		c.set("nextMemory", s.times(continues, x))
		tanh(x)
		c.set("squashed", x)
		VMULPS(o, x, x)
		c.set("output", x)
		c.set("nextHidden", s.times(continues, x))
	})
}

func (s isa) lstmBackward() {
	TEXT("lstmBackward"+s.name, NOSPLIT, "func(memory, gates, squashed, dOutput, dNextHidden, dMemory []float32, continues float32)")
	size, continues := s.cellParams()
	// damp replaces grad with grad·(1 − y).
	damp := func(grad, y reg.Register) reg.Register {
		VFNMADD231PS(y, grad, grad)
		return grad
	}

	s.loop([]string{"memory", "gates", "squashed", "dOutput", "dNextHidden", "dMemory"}, func(c cursor) {
		at := c.gates("gates", size)
		i, f, g, o := s.load(at[0], c.lanes), s.load(at[1], c.lanes), s.load(at[2], c.lanes), s.load(at[3], c.lanes)
		dh, squashed := c.get("dOutput"), c.get("squashed")
		VFMADD231PS(c.get("dNextHidden"), continues, dh)
		dc := s.times(dh, o)
		s.store(damp(s.times(dc, squashed), o), at[3], c.lanes)
		damp(dc, s.times(squashed, squashed))
		VFMADD231PS(c.get("dMemory"), continues, dc)

		kept, admitted := s.times(dc, f), s.times(dc, i)
		c.set("dMemory", kept)
		s.store(damp(s.times(admitted, g), i), at[0], c.lanes)
		s.store(damp(s.times(kept, c.get("memory")), f), at[1], c.lanes)
		s.store(damp(admitted, s.times(g, g)), at[2], c.lanes)
	})
}
