//go:build !(amd64 || arm64) || purego

package cpu

// Features returns the processor's features that the kernels can use.
func Features() []string { return nil }

func accelerated() []*kernels { return nil }
