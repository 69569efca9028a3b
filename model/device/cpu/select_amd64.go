//go:build !purego

package cpu

import "golang.org/x/sys/cpu"

// accelerated returns the assembly kernels that this processor can run.
// GODEBUG=cpu.avx512f=off or cpu.avx2=off hides an instruction set.
func accelerated() []*kernels {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI1:
		return nil
	case cpu.X86.HasAVX512F:
		return []*kernels{&avx512, &avx2}
	}
	return []*kernels{&avx2}
}

// Features returns the processor's features that the kernels can use.
func Features() (present []string) {
	if cpu.X86.HasAVX2 {
		present = append(present, "avx2")
	}
	if cpu.X86.HasFMA {
		present = append(present, "fma")
	}
	if cpu.X86.HasAVX512F {
		present = append(present, "avx512f")
	}
	return present
}

var avx2 = kernels{
	name: "avx2",
	tiles: []tile{
		{4, 16, false, tile4x16AVX2},
		{8, 8, true, tile8x8AVX2},
		{4, 8, true, tile4x8AVX2},
		{1, 64, false, tile1x64AVX2},
		{1, 8, true, tile1x8AVX2},
	},
	packing:        packingTile4x16AVX2,
	skipsZeros:     true,
	transposeBlock: transposeAVX2,
	tanh:           tanhAVX2,
	relu:           reluAVX2,
	tanhBackward:   tanhBackwardAVX2,
	reluBackward:   reluBackwardAVX2,
	elu:            eluAVX2,
	eluBackward:    eluBackwardAVX2,
	sumSquares:     sumSquaresAVX2,
	adamW:          adamWAVX2,
	lstm:           lstmAVX2,
	lstmBackward:   lstmBackwardAVX2,
	brightness:     brightnessAVX2,
	unfold:         unfoldAVX2,
	fold:           foldAVX2,
}

var avx512 = kernels{
	name: "avx512",
	tiles: []tile{
		{4, 64, false, tile4x64AVX512},
		{8, 32, false, tile8x32AVX512},
		{8, 16, true, tile8x16AVX512},
		{4, 16, true, tile4x16AVX512},
		{1, 64, false, tile1x64AVX512},
		{1, 16, true, tile1x16AVX512},
	},
	packing:        packingTile4x64AVX512,
	transposeBlock: transposeAVX2,
	tanh:           tanhAVX512,
	relu:           reluAVX512,
	tanhBackward:   tanhBackwardAVX512,
	reluBackward:   reluBackwardAVX512,
	elu:            eluAVX512,
	eluBackward:    eluBackwardAVX512,
	sumSquares:     sumSquaresAVX512,
	adamW:          adamWAVX512,
	lstm:           lstmAVX512,
	lstmBackward:   lstmBackwardAVX512,
	brightness:     brightnessAVX512,
	unfold:         unfoldAVX2,
	fold:           foldAVX2,
}
