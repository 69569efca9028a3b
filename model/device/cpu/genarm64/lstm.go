package main

import "slices"

// splitGates returns a pointer to each gate's part of a slice, in the order i, f, g, o.
func (s *assembler) splitGates(slice string, size scalar) []scalar {
	pointers := []scalar{s.base(slice)}
	for k := range 3 {
		pointers = append(pointers, s.scalar("ADD %s<<2, %s", size, pointers[k]))
	}
	return pointers
}

func (s *assembler) continues() vector {
	return s.broadcast(s.scalar("MOVWU continues+%d(FP)", s.offsets["continues"]))
}

func (s *assembler) lstm() {
	const params = "cell, gates, recurrent, tanhCell, output, nextHidden, nextCell []float32, " +
		"continues float32, c *[12]float32"
	s.function("lstm", params, 0, func() {
		size := s.length("cell")
		continues := s.continues()
		half := s.constant(0.5)
		tanh := s.rational()
		gates := s.splitGates("gates", size)
		recurrent := s.splitGates("recurrent", size)
		cell := s.base("cell")
		tanhCell := s.base("tanhCell")
		output := s.base("output")
		nextHidden, nextCell := s.base("nextHidden"), s.base("nextCell")
		pointers := slices.Concat([]scalar{cell, tanhCell, output, nextHidden, nextCell}, gates, recurrent)

		s.sweep(2, size, pointers, func(c cursor) {
			gate := func(k int, logistic bool) vector {
				x := c.get(gates[k])
				s.scope(func() { s.do(fadd, x, x, c.get(recurrent[k])) })
				if logistic {
					// Halving is exact, so the last two steps round as a fused one would.
					tanh(s.do(fmul, x, x, half))
					s.do(fadd, x, s.do(fmul, x, x, half), half)
				} else {
					tanh(x)
				}
				c.set(gates[k], x)
				return x
			}
			i := gate(0, true)
			f := gate(1, true)
			g := gate(2, false)
			o := gate(3, true)
			x := s.do(fmul, i, i, g)
			s.do(fmla, x, f, c.get(cell))
			c.set(nextCell, s.do(fmul, f, x, continues))
			tanh(x)
			c.set(tanhCell, x)
			c.set(output, s.do(fmul, x, x, o))
			c.set(nextHidden, s.do(fmul, x, x, continues))
		})
	})
}

func (s *assembler) lstmBackward() {
	const params = "cell, gates, tanhCell, dOutput, dNextHidden, dCell []float32, continues float32"
	s.function("lstmBackward", params, 0, func() {
		size := s.length("cell")
		continues := s.continues()
		gates := s.splitGates("gates", size)
		cell := s.base("cell")
		tanhCell := s.base("tanhCell")
		dOutput := s.base("dOutput")
		dNextHidden := s.base("dNextHidden")
		dCell := s.base("dCell")
		// timesOneMinus replaces grad with grad·(1 − y).
		timesOneMinus := func(grad, y vector) vector { return s.do(fmls, grad, grad, y) }

		pointers := slices.Concat([]scalar{cell, tanhCell, dOutput, dNextHidden, dCell}, gates)
		s.sweep(1, size, pointers, func(c cursor) {
			i := c.get(gates[0])
			f := c.get(gates[1])
			g := c.get(gates[2])
			o := c.get(gates[3])
			y := c.get(tanhCell)
			dh := s.do(fmla, c.get(dOutput), c.get(dNextHidden), continues)
			dc := s.times(dh, o)
			c.set(gates[3], timesOneMinus(s.times(dc, y), o))
			s.do(fmla, timesOneMinus(dc, s.times(y, y)), c.get(dCell), continues)

			dcF, dcI := s.times(dc, f), s.times(dc, i)
			c.set(dCell, dcF)
			c.set(gates[0], timesOneMinus(s.times(dcI, g), i))
			c.set(gates[1], timesOneMinus(s.times(dcF, c.get(cell)), f))
			c.set(gates[2], timesOneMinus(dcI, s.times(g, g)))
		})
	})
}
