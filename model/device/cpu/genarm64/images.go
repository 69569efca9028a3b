package main

func (s *assembler) brightness() {
	const pixels = 16
	s.function("brightness", "dst []float32, src []uint8", 0, func() {
		dst := s.base("dst")
		src := s.base("src")
		scale := s.constant(1.0 / 255)
		zero := s.constant(0)
		s.every(pixels, s.length("src"), func() {
			// Interleaving with zeros doubles the width of each number.
			var v vector
			for _, shorts := range s.zip(zipBytes, s.load(src, 0, pixels/floatSize)[0], zero[0]) {
				v = append(v, s.zip(zipShorts, shorts, zero[0])...)
			}
			s.store(s.do(fmul, v, s.do(ucvtf, v, v), scale), dst, pixels)
			s.skip(src, pixels/floatSize)
			s.skip(dst, pixels)
		})
	})
}

func (s *assembler) unfold() {
	s.patchKernel("unfold", func(c cursor, patch, image scalar) { c.set(patch, c.get(image)) })
}

func (s *assembler) fold() {
	s.patchKernel("fold", func(c cursor, patch, image scalar) {
		sum := c.get(image)
		c.set(image, s.do(fadd, sum, sum, c.get(patch)))
	})
}

// patchKernel emits a kernel that sweeps each line of a row of patches.
// Most lines are short multiples of 8 floats, so it takes two registers at a time.
func (s *assembler) patchKernel(name string, visit func(c cursor, patch, image scalar)) {
	s.function(name, "patches, image *float32, count, step, lines, length, lineStride int", 0, func() {
		patch := s.param("patches")
		corner := s.param("image")
		step := s.stride("step")
		length := s.param("length")
		lineStride := s.stride("lineStride")
		s.every(1, s.param("count"), func() {
			line := s.clone(corner)
			s.every(1, s.param("lines"), func() {
				image := s.clone(line)
				s.sweep(2, s.clone(length), []scalar{patch, image}, func(c cursor) { visit(c, patch, image) })
				s.advance(line, lineStride)
			})
			s.advance(corner, step)
		})
	})
}
