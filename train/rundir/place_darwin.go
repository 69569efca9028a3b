package rundir

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pathOf returns the present path of an open file, or "".
func pathOf(file *os.File) string {
	path := new([unix.PathMax]byte)
	var pinner runtime.Pinner // The kernel gets the address as a number.
	pinner.Pin(path)
	defer pinner.Unpin()
	_, err := unix.FcntlInt(file.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(path))))
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(path[:])
}
