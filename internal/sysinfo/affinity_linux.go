package sysinfo

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Affinity returns a text that is the same for processes that may use the same cores.
func Affinity() string {
	var cores unix.CPUSet
	_ = unix.SchedGetaffinity(os.Getpid(), &cores) // On failure the set is empty, so such processes match.
	return fmt.Sprint(cores)
}
