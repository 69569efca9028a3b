//go:build !purego

package track

import "golang.org/x/sys/cpu"

// march does what [marchPortable] does, to the bit.
func march(f *fan) {
	if !cpu.X86.HasAVX2 {
		marchPortable(f)
		return
	}
	vectors := uint64(1)<<(f.count/lanes) - 1
	marchAVX2(&f.dx[0], &f.dy[0], &f.travelled[0], vectors,
		f.x, f.y, f.farthest, nudge, &f.squares[0], float64(f.width), float64(f.cells))
}
