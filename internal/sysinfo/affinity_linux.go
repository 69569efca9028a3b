package sysinfo

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// Affinity returns a text that is the same for processes that may use the same cores.
func Affinity() string {
	var cores unix.CPUSet
	_ = unix.SchedGetaffinity(os.Getpid(), &cores) // Those that cannot tell count as alike.
	return fmt.Sprint(cores)
}
