//go:build !amd64 || purego

package track

func march(f *fan) { marchPortable(f) }
