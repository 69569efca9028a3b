// Gen writes package cpu's assembly with avo. Each kernel is described once and
// emitted for both vector widths; portable.go says what each one computes.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	ConstraintExpr("!purego")
	masks := laneMasks()
	avx2 := isa{name: "AVX2", lanes: 8, masks: masks}
	avx512 := isa{name: "AVX512", lanes: 16}

	for _, kind := range []tileKind{plain, packing} {
		avx2.tile(4, 2, kind)
		avx512.tile(4, 4, kind)
	}
	avx512.tile(8, 2, plain)
	for _, s := range []isa{avx2, avx512} {
		s.tile(8, 1, ragged)
		s.tile(4, 1, ragged)
		s.tile(1, 64/s.lanes, plain)
		s.tile(1, 1, ragged)
		s.tanh()
		s.relu()
		s.tanhBackward()
		s.reluBackward()
		s.elu()
		s.eluBackward()
		s.sumSquares()
		s.adamW()
		s.lstm()
		s.lstmBackward()
		s.brightness()
	}
	avx2.nonzeros()
	avx2.sparseRows()
	avx2.unfold()
	avx2.fold()
	transpose()
	Generate()
}
