//go:build purego || !(amd64 || arm64)

package lanes

func call(*byte, *float64) { panic("lanes: there is no machine code for this processor") }

func nativeTargets() []*Target { return nil }
