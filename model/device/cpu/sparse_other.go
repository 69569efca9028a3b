//go:build purego || !amd64

package cpu

// Only AVX2's kernels skip zeros. These are called directly, so that their masks can stay on the stack.

func nonzeros(*uint64, *float32, int) { panic("cpu: there is no sparse kernel") }

func sparseRows(_, _, _, _ *float32, _ *uint64, _, _, _, _ int) {
	panic("cpu: there is no sparse kernel")
}
