//go:build !amd64 || purego

package cpu

func accelerated() []*kernels { return nil }
