//go:build !darwin

package rundir

import (
	"fmt"
	"os"
)

// pathOf returns the present path of an open file, or "".
func pathOf(file *os.File) string {
	path, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", file.Fd()))
	return path
}
