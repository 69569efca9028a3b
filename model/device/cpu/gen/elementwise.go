package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cursor is a loop's position in each of its slices.
type cursor struct {
	isa
	bases map[string]reg.Register
	index reg.Register
	lanes reg.Register // the mask, or nil for a whole vector
}

func (c cursor) at(slice string) Mem {
	return Mem{Base: c.bases[slice], Index: c.index, Scale: floatSize}
}

func (c cursor) get(slice string) reg.VecVirtual  { return c.load(c.at(slice), c.lanes) }
func (c cursor) set(slice string, v reg.Register) { c.store(v, c.at(slice), c.lanes) }

// loop emits body for each whole vector of some equally long slices, and once
// more, masked, for the rest. So an element's result does not depend on its place.
func (s isa) loop(slices []string, body func(c cursor)) {
	c := cursor{isa: s, bases: map[string]reg.Register{}, index: GP64()}
	for _, name := range slices {
		c.bases[name] = Load(Param(name).Base(), GP64())
	}
	left := Load(Param(slices[0]).Len(), GP64())
	XORQ(c.index, c.index)
	JMP(LabelRef("check"))

	Label("whole")
	body(c)
	ADDQ(U8(s.lanes), c.index)
	Label("check")
	SUBQ(U8(s.lanes), left)
	JGE(LabelRef("whole"))

	ADDQ(U8(s.lanes), left)
	JZ(LabelRef("done"))
	c.lanes = s.mask(left)
	body(c)
	Label("done")
	finish()
}

// coefficients returns a function that broadcasts the next float of parameter c.
func (s isa) coefficients() (next func() reg.VecVirtual) {
	m := Mem{Base: param("c"), Disp: -floatSize}
	return func() reg.VecVirtual {
		m = m.Offset(floatSize)
		return s.broadcast(m)
	}
}

func (s isa) tanh() {
	TEXT("tanh"+s.name, NOSPLIT, "func(x []float32, c *[12]float32)")
	next := s.coefficients()
	// The bounds go to the stack, since AVX2 has too few registers for them.
	high, low := AllocLocal(s.bytes()), AllocLocal(s.bytes())
	bound := next()
	negated := s.zero()
	VSUBPS(bound, negated, negated)
	VMOVUPS(bound, high)
	VMOVUPS(negated, low)
	var terms [11]reg.VecVirtual
	for i := range terms {
		terms[i] = next()
	}
	s.loop([]string{"x"}, func(c cursor) {
		x := c.get("x")
		Comment("With a NaN, min and max return their first operand.")
		VMINPS(x, s.load(high, nil), x)
		VMAXPS(x, s.load(low, nil), x)
		s.rational(x, func(i int) reg.VecVirtual { return terms[i] })
		c.set("x", x)
	})
}

// rational replaces x, which is within its bounds, with its tanh.
func (s isa) rational(x reg.Register, term func(i int) reg.VecVirtual) {
	square := s.vector()
	horner := func(first, end int) reg.Register {
		sum := s.vector()
		VMOVAPS(term(first), sum)
		for i := first + 1; i < end; i++ {
			VFMADD213PS(term(i), square, sum)
		}
		return sum
	}
	VMULPS(x, x, square)
	VMULPS(horner(0, 7), x, x)
	VDIVPS(horner(7, 11), x, x)
}

func (s isa) relu() {
	TEXT("relu"+s.name, NOSPLIT, "func(x []float32)")
	zero := s.zero()
	s.loop([]string{"x"}, func(c cursor) {
		x := c.get("x")
		VMAXPS(x, zero, x)
		c.set("x", x)
	})
}

func (s isa) tanhBackward() {
	TEXT("tanhBackward"+s.name, NOSPLIT, "func(grad, y []float32)")
	s.loop([]string{"grad", "y"}, func(c cursor) {
		grad := c.get("grad")
		y := c.get("y")
		product := s.vector()
		VMULPS(y, grad, product)
		VFNMADD231PS(y, product, grad)
		c.set("grad", grad)
	})
}

func (s isa) reluBackward() {
	const notLessOrEqual = U8(6)
	TEXT("reluBackward"+s.name, NOSPLIT, "func(grad, y []float32)")
	zero := s.zero()
	s.loop([]string{"grad", "y"}, func(c cursor) {
		grad, y := c.get("grad"), c.get("y")
		if s.wide() {
			active := K()
			VCMPPS(notLessOrEqual, zero, y, active)
			VMOVAPS_Z(grad, active, grad)
		} else {
			VCMPPS(notLessOrEqual, zero, y, y)
			VANDPS(y, grad, grad)
		}
		c.set("grad", grad)
	})
}

func (s isa) elu() {
	const fractionBits = U8(23)
	TEXT("elu"+s.name, NOSPLIT, "func(x []float32, c *[10]float32)")
	next := s.coefficients()
	low, log2E := next(), next()
	rounder, minusLn2 := next(), next()
	var terms [6]reg.VecVirtual
	for i := range terms {
		terms[i] = next()
	}
	one := terms[len(terms)-1]
	zero := s.zero()
	s.loop([]string{"x"}, func(c cursor) {
		x := c.get("x")
		r := s.vector()
		VMINPS(x, zero, r)
		VMAXPS(r, low, r)

		power := s.vector()
		VMOVAPS(rounder, power)
		VFMADD231PS(r, log2E, power)
		n := s.vector()
		VSUBPS(rounder, power, n)
		VFMADD231PS(n, minusLn2, r)
		VPSLLD(fractionBits, power, power)

		series := s.vector()
		VMOVAPS(terms[0], series)
		for _, term := range terms[1:] {
			VFMADD213PS(term, r, series)
		}
		VMULPS(series, r, r)
		y := s.vector()
		VSUBPS(one, power, y)
		VFMADD231PS(r, power, y)
		VMAXPS(y, x, y)
		c.set("x", y)
	})
}

func (s isa) eluBackward() {
	TEXT("eluBackward"+s.name, NOSPLIT, "func(grad, y []float32)")
	zero := s.zero()
	s.loop([]string{"grad", "y"}, func(c cursor) {
		grad, y := c.get("grad"), c.get("y")
		VMINPS(y, zero, y)
		VFMADD231PS(y, grad, grad)
		c.set("grad", grad)
	})
}

func (s isa) sumSquares() {
	const lanes = 64
	TEXT("sumSquares"+s.name, NOSPLIT, "func(lanes *[64]float32, x []float32)")
	out := param("lanes")
	x := Load(Param("x").Base(), GP64())
	left := Load(Param("x").Len(), GP64())
	sums := make([]reg.VecVirtual, lanes/s.lanes)
	for i := range sums {
		sums[i] = s.load(Mem{Base: out, Disp: i * s.bytes()}, nil)
	}
	JMP(LabelRef("check"))

	Label("block")
	for i, sum := range sums {
		v := s.load(Mem{Base: x, Disp: i * s.bytes()}, nil)
		VFMADD231PS(v, v, sum)
	}
	ADDQ(U32(lanes*floatSize), x)
	Label("check")
	SUBQ(U8(lanes), left)
	JGE(LabelRef("block"))

	for i, sum := range sums {
		VMOVUPS(sum, Mem{Base: out, Disp: i * s.bytes()})
	}
	finish()
}

func (s isa) adamW() {
	TEXT("adamW"+s.name, NOSPLIT, "func(params, grads, m, v []float32, c *[11]float32)")
	next := s.coefficients()
	gradScale := next()
	beta1, oneMinusBeta1 := next(), next()
	beta2, oneMinusBeta2 := next(), next()
	decay, stepSize := next(), next()
	varianceScale, epsilon := next(), next()
	flush, floor := next(), next()

	s.loop([]string{"params", "grads", "m", "v"}, func(c cursor) {
		g := c.get("grads")
		VMULPS(gradScale, g, g)
		c.set("grads", s.zero())

		m := c.get("m")
		VFMADD213PS(flush, beta1, m)
		VFMADD231PS(g, oneMinusBeta1, m)
		VSUBPS(flush, m, m)
		c.set("m", m)

		v := c.get("v")
		VFMADD213PS(floor, beta2, v)
		VMULPS(g, g, g)
		VFMADD231PS(g, oneMinusBeta2, v)
		c.set("v", v)

		VSQRTPS(v, v)
		VFMADD213PS(epsilon, varianceScale, v)
		VDIVPS(v, m, m)
		p := c.get("params")
		VMULPS(decay, p, p)
		VFNMADD231PS(m, stepSize, p)
		c.set("params", p)
	})
}
