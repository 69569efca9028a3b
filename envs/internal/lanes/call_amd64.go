//go:build !purego

package lanes

import "golang.org/x/sys/cpu"

// call runs machine code on a frame. The code uses no stack, and calls nothing.
//
//go:noescape
func call(code *byte, frame *float64)

func nativeTargets() []*Target {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return nil
	case !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ:
		return []*Target{avx2}
	}
	return []*Target{avx2, avx512}
}
