// Package dynlib opens shared libraries at run time.
package dynlib

import (
	"runtime"

	"github.com/ebitengine/purego"
)

// Open is [purego.Dlopen] with an error that always has the loader's reason.
func Open(file string, mode int) (handle uintptr, err error) {
	// The loader keeps its reason for each thread, and purego asks for it in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	return purego.Dlopen(file, mode)
}
