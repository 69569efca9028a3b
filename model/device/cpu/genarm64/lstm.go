package main

// quarters returns a pointer to each gate's part of a slice, in the order i, f, g, o.
func (s *assembler) quarters(slice string, cells scalar) []scalar {
	pointers := []scalar{s.base(slice)}
	for k := range 3 {
		pointers = append(pointers, s.scalar("ADD %s<<2, %s", cells, pointers[k]))
	}
	return pointers
}

func (s *assembler) continues() vector {
	return s.broadcast(s.scalar("MOVWU continues+%d(FP)", s.offsets["continues"]))
}

func (s *assembler) lstm() {
	const params = "memory, gates, recurrent, squashed, output, nextHidden, nextMemory []float32, continues float32, c *[12]float32"
	s.function("lstm", params, 0, func() {
		cells, continues, half, tanh := s.length("memory"), s.continues(), s.constant(0.5), s.rational()
		gates, recurrent := s.quarters("gates", cells), s.quarters("recurrent", cells)
		memory, squashed, output := s.base("memory"), s.base("squashed"), s.base("output")
		nextHidden, nextMemory := s.base("nextHidden"), s.base("nextMemory")
		pointers := append(append([]scalar{memory, squashed, output, nextHidden, nextMemory}, gates...), recurrent...)

		s.sweep(2, cells, pointers, func(c cursor) {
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
			i, f, g, o := gate(0, true), gate(1, true), gate(2, false), gate(3, true)
			x := s.do(fmul, i, i, g)
			s.do(fmla, x, f, c.get(memory))
			c.set(nextMemory, s.do(fmul, f, x, continues))
			tanh(x)
			c.set(squashed, x)
			c.set(output, s.do(fmul, x, x, o))
			c.set(nextHidden, s.do(fmul, x, x, continues))
		})
	})
}

func (s *assembler) lstmBackward() {
	s.function("lstmBackward", "memory, gates, squashed, dOutput, dNextHidden, dMemory []float32, continues float32", 0, func() {
		cells, continues := s.length("memory"), s.continues()
		gates, memory, squashed := s.quarters("gates", cells), s.base("memory"), s.base("squashed")
		dOutput, dNextHidden, dMemory := s.base("dOutput"), s.base("dNextHidden"), s.base("dMemory")
		// damp replaces grad with grad·(1 − y).
		damp := func(grad, y vector) vector { return s.do(fmls, grad, grad, y) }

		s.sweep(1, cells, append([]scalar{memory, squashed, dOutput, dNextHidden, dMemory}, gates...), func(c cursor) {
			i, f, g, o, y := c.get(gates[0]), c.get(gates[1]), c.get(gates[2]), c.get(gates[3]), c.get(squashed)
			dh := s.do(fmla, c.get(dOutput), c.get(dNextHidden), continues)
			dc := s.times(dh, o)
			c.set(gates[3], damp(s.times(dc, y), o))
			s.do(fmla, damp(dc, s.times(y, y)), c.get(dMemory), continues)

			kept, admitted := s.times(dc, f), s.times(dc, i)
			c.set(dMemory, kept)
			c.set(gates[0], damp(s.times(admitted, g), i))
			c.set(gates[1], damp(s.times(kept, c.get(memory)), f))
			c.set(gates[2], damp(admitted, s.times(g, g)))
		})
	})
}
