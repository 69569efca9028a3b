// Package lanes compiles float64 arithmetic into vector machine code, with an independent
// problem in each lane.
//
// A program is written by calling the methods of [Value], which add to a [Graph] and
// compute nothing, except on constants. The stages, a file each, are
//
//	value.go, mask.go   tracing, which folds constants and shares common terms
//	control.go          cells, branches and loops
//	optimize.go         dead code, and fused multiply-adds
//	lifetimes.go, allocate.go   registers, by furthest next use
//	emit_*.go           machine code for AVX2, AVX-512 and NEON
//	interpret.go        the portable twin, which runs the optimised graph itself
//
// Every operation rounds as IEEE 754 says, and the choice of what to fuse is made before
// the target is known. So all targets give the same bits, whatever is in the other lanes.
package lanes
