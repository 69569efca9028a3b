package main

import (
	"fmt"
	"slices"
)

const (
	tileParams = "c, start, a, b *float32, rows, cols, depth, cStride, startStride, aStride, aStep, bStride int"
	cacheLine  = 64
	// packedDepth is the most depth that a packing tile takes. Package cpu has it too.
	packedDepth = 128
)

// tile emits a tileKernel that keeps rows × cols sums in registers.
func (s *assembler) tile(rows, cols int) {
	s.function(fmt.Sprintf("tile%dx%d", rows, cols), tileParams, 0, func() {
		s.product(rows, cols, s.param("b"), s.stride("bStride"))
	})
}

// raggedTile emits a tileKernel for at most a register's columns, with a version for each number.
func (s *assembler) raggedTile(rows int) {
	s.function(fmt.Sprintf("tile%dx%d", rows, lanes), tileParams, 0, func() {
		b := s.param("b")
		bStride := s.stride("bStride")
		cols := s.param("cols")
		for n := lanes; n > 0; n-- {
			s.when(cols, n, func() { s.product(rows, n, b, bStride) })
		}
	})
}

// packingTile emits a tileKernel that first copies its panel of b to the stack, where
// the rows are adjacent and so do not compete for the same few sets of the cache.
func (s *assembler) packingTile(rows, cols int) {
	frame := packedDepth*cols*floatSize + cacheLine
	s.function(fmt.Sprintf("packingTile%dx%d", rows, cols), tileParams, frame, func() {
		packed := s.scalar("MOVD $panel-%d(SP)", frame-cacheLine)
		s.emit("AND $%d, %s", -cacheLine, packed)
		s.scope(func() {
			to := s.clone(packed)
			from := s.param("b")
			bStride := s.stride("bStride")
			s.every(1, s.param("depth"), func() {
				s.store(s.load(from, 0, cols), to, cols)
				s.advance(from, bStride)
				s.skip(to, cols)
			})
		})
		s.product(rows, cols, packed, s.scalar("MOVD $%d", cols*floatSize))
	})
}

// product emits a tile's loops, over the panel that b points to.
func (s *assembler) product(rows, cols int, b, bStride scalar) {
	c := s.param("c")
	cStride := s.stride("cStride")
	start := s.param("start")
	startStride := s.stride("startStride")
	a := s.param("a")
	aStride := s.stride("aStride")
	aStep := s.stride("aStep")
	s.every(rows, s.param("rows"), func() {
		sums, aRows := make([]vector, rows), make([]scalar, rows)
		for i := range rows {
			sums[i] = s.load(start, 0, cols)
			aRows[i] = s.clone(a)
			s.advance(start, startStride)
			s.advance(a, aStride)
		}
		bRow := s.clone(b)
		depth := s.param("depth")

		// step adds the next row of b to each row of sums, times the lane that holds its element of a.
		step := func(element func(row int) (register vector, lane int)) {
			const atOnce = 4 * lanes
			for j := 0; j < cols; j += atOnce {
				s.scope(func() {
					panel := s.load(bRow, j, min(atOnce, cols-j))
					for i, sum := range sums {
						register, lane := element(i)
						s.do(fmlaLane[lane], sum[j/lanes:][:len(panel)], panel, register)
					}
				})
			}
			s.advance(bRow, bStride)
		}

		s.emit("// Where a's rows are contiguous, a register holds four steps of one.")
		s.when(aStep, floatSize, func() {
			s.every(lanes, depth, func() {
				along := s.vector(rows)
				for i, row := range aRows {
					s.emit("FMOVQ.P %d(%s), F%d", lanes*floatSize, row, along[i])
				}
				for lane := range lanes {
					step(func(i int) (vector, int) { return along[i : i+1], lane })
				}
			})
		})
		if rows >= lanes {
			s.emit("// Where its columns are, a register holds one step of four rows.")
			s.when(aStride, floatSize, func() {
				s.every(1, depth, func() {
					down := s.load(aRows[0], 0, rows)
					s.advance(aRows[0], aStep)
					step(func(i int) (vector, int) { return vector{down[i/lanes]}, i % lanes })
				})
			})
		}
		s.emit("// Any depth that is left takes a register for each element.")
		s.every(1, depth, func() {
			elements := make([]vector, rows)
			for i, row := range aRows {
				elements[i] = s.load(row, 0, 1)
				s.advance(row, aStep)
			}
			step(func(i int) (vector, int) { return elements[i], 0 })
		})

		for _, sum := range sums {
			s.store(sum, c, cols)
			s.advance(c, cStride)
		}
	})
}

// transpose emits a kernel that turns a row of 8×8 blocks into a column of them, half a block at a time.
func (s *assembler) transpose() {
	const block = 8
	s.function("transpose", "dst, src *float32, dstStride, srcStride, blocks int", 0, func() {
		dst := s.param("dst")
		src := s.param("src")
		dstStride := s.stride("dstStride")
		srcStride := s.stride("srcStride")
		halves := s.scalar("LSL $1, %s", s.param("blocks"))
		s.every(1, halves, func() {
			var rows vector
			row := s.clone(src)
			for range block {
				rows = append(rows, s.load(row, 0, lanes)...)
				s.advance(row, srcStride)
			}
			// Two perfect shuffles transpose four registers.
			shuffle := func(v vector) vector {
				return slices.Concat(s.zip(zipFloats, v[0], v[2]), s.zip(zipFloats, v[1], v[3]))
			}
			top := shuffle(shuffle(rows[:lanes]))
			bottom := shuffle(shuffle(rows[lanes:]))
			for j := range lanes {
				s.store(vector{top[j], bottom[j]}, dst, block)
				s.advance(dst, dstStride)
			}
			s.skip(src, lanes)
		})
	})
}
