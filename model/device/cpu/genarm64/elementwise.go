package main

import "slices"

// cursor loads and stores one iteration's floats, at a loop's position in each of its slices.
type cursor struct {
	s      *assembler
	floats int
}

func (c cursor) get(slice scalar) vector    { return c.s.load(slice, 0, c.floats) }
func (c cursor) set(slice scalar, v vector) { c.s.store(v, slice, c.floats) }

// sweep moves some pointers over count floats. It emits body for several registers
// at a time, for one, and for a single float, so a result does not depend on its place.
func (s *assembler) sweep(registers int, count scalar, pointers []scalar, body func(c cursor)) {
	for _, floats := range slices.Compact([]int{registers * lanes, lanes, 1}) {
		s.every(floats, count, func() {
			body(cursor{s, floats})
			for _, pointer := range pointers {
				s.skip(pointer, floats)
			}
		})
	}
}

// coefficients broadcasts each float of parameter c.
func (s *assembler) coefficients(count int) []vector {
	c := s.param("c")
	all := make([]vector, count)
	for i := range all {
		all[i] = s.vector(1)
		s.emit("VLD1R.P %d(%s), [V%d.S4]", floatSize, c, all[i][0])
	}
	return all
}

// rational loads the tanhCoefficients, and returns what replaces a vector with its tanh.
func (s *assembler) rational() (tanh func(x vector)) {
	c := s.coefficients(12)
	high := c[0]
	low := s.do(fneg, s.vector(1), c[0])
	p := c[1:8]
	q := c[8:]
	return func(x vector) {
		s.scope(func() {
			s.do(fmin, x, x, high)
			s.do(fmax, x, x, low)
			square := s.times(x, x)
			alternating := [2]vector{s.vector(len(x)), s.vector(len(x))}
			horner := func(terms []vector) vector {
				sum := terms[0]
				for i, term := range terms[1:] {
					sum = s.fused(alternating[i%2], sum, square, term)
				}
				return sum
			}
			s.do(fmul, x, x, horner(p))
			s.do(fdiv, x, x, horner(q))
		})
	}
}

// inPlace emits the loop of a kernel that changes each element of parameter x.
func (s *assembler) inPlace(change func(x vector)) {
	xs := s.base("x")
	s.sweep(4, s.length("x"), []scalar{xs}, func(c cursor) {
		x := c.get(xs)
		change(x)
		c.set(xs, x)
	})
}

func (s *assembler) tanh() {
	s.function("tanh", "x []float32, c *[12]float32", 0, func() { s.inPlace(s.rational()) })
}

// relu masks, because fmax would turn −0 into 0, and AVX2 does not.
func (s *assembler) relu() {
	s.function("relu", "x []float32", 0, func() {
		s.inPlace(func(x vector) { s.do(bic, x, x, s.do(negative, s.vector(len(x)), x)) })
	})
}

// backward emits a kernel that changes each gradient, given the activation's output.
func (s *assembler) backward(name string, change func(grad, y vector)) {
	s.function(name, "grad, y []float32", 0, func() {
		grads, ys := s.base("grad"), s.base("y")
		s.sweep(4, s.length("grad"), []scalar{grads, ys}, func(c cursor) {
			grad := c.get(grads)
			change(grad, c.get(ys))
			c.set(grads, grad)
		})
	})
}

func (s *assembler) tanhBackward() {
	s.backward("tanhBackward", func(grad, y vector) { s.do(fmls, grad, s.times(grad, y), y) })
}

func (s *assembler) reluBackward() {
	s.backward("reluBackward", func(grad, y vector) { s.do(bic, grad, grad, s.do(notPositive, y, y)) })
}

func (s *assembler) elu() {
	s.function("elu", "x []float32, c *[10]float32", 0, func() {
		c := s.coefficients(10)
		low, log2E := c[0], c[1]
		rounder, minusLn2 := c[2], c[3]
		terms := c[4:]
		one := terms[len(terms)-1]
		zero := s.constant(0)
		s.inPlace(func(x vector) {
			r := s.do(fmin, s.vector(len(x)), x, zero)
			s.do(fmax, r, r, low)

			alternating := [2]vector{s.vector(len(x)), s.vector(len(x))}
			power := s.fused(s.vector(len(x)), r, log2E, rounder)
			n := s.do(fsub, alternating[0], power, rounder)
			s.do(fmla, r, n, minusLn2)
			s.do(toExponent, power, power)

			series := terms[0]
			for i, term := range terms[1:] {
				series = s.fused(alternating[i%2], series, r, term)
			}
			s.do(fmul, r, r, series)
			y := s.do(fsub, alternating[0], power, one)
			s.do(fmla, y, r, power)
			s.do(fmax, x, x, y)
		})
	})
}

func (s *assembler) eluBackward() {
	s.backward("eluBackward", func(grad, y vector) {
		s.do(fmin, y, y, s.constant(0))
		s.do(fmla, grad, grad, y)
	})
}

func (s *assembler) sumSquares() {
	const sumLanes = 64
	s.function("sumSquares", "lanes *[64]float32, x []float32", 0, func() {
		out := s.param("lanes")
		xs := s.base("x")
		sums := s.load(out, 0, sumLanes)
		s.every(sumLanes, s.length("x"), func() {
			x := s.load(xs, 0, sumLanes)
			s.do(fmla, sums, x, x)
			s.skip(xs, sumLanes)
		})
		s.store(sums, out, sumLanes)
	})
}

func (s *assembler) adamW() {
	s.function("adamW", "params, grads, m, v []float32, c *[11]float32", 0, func() {
		k := s.coefficients(11)
		zero := s.constant(0)
		gradScale := k[0]
		beta1, oneMinusBeta1 := k[1], k[2]
		beta2, oneMinusBeta2 := k[3], k[4]
		decay, stepSize := k[5], k[6]
		varianceScale, epsilon := k[7], k[8]
		flush, floor := k[9], k[10]
		params := s.base("params")
		grads := s.base("grads")
		ms := s.base("m")
		vs := s.base("v")

		s.sweep(2, s.length("params"), []scalar{params, grads, ms, vs}, func(c cursor) {
			g := c.get(grads)
			s.do(fmul, g, g, gradScale)
			c.set(grads, zero)

			m := s.fused(s.vector(len(g)), c.get(ms), beta1, flush)
			s.do(fmla, m, g, oneMinusBeta1)
			c.set(ms, s.do(fsub, m, m, flush))

			v := s.fused(s.vector(len(g)), c.get(vs), beta2, floor)
			c.set(vs, s.do(fmla, v, s.times(g, g), oneMinusBeta2))

			s.do(fsqrt, v, v)
			denominator := s.fused(g, v, varianceScale, epsilon) // g's registers are free now.
			s.do(fdiv, m, m, denominator)
			p := s.times(c.get(params), decay)
			c.set(params, s.do(fmls, p, m, stepSize))
		})
	})
}
