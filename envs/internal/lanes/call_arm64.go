//go:build !purego

package lanes

// call runs machine code on a frame. The code uses no stack, and calls nothing.
//
//go:noescape
func call(code *byte, frame *float64)

func nativeTargets() []*Target { return []*Target{armNEON} }
