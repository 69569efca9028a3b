package sysinfo

import (
	"math"

	"golang.org/x/sys/unix"
)

// Memory returns the size of the machine's memory in bytes.
func Memory() int64 {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return math.MaxInt64
	}
	return int64(size)
}
