package cuda

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// ErrNoHardware is the cause when the driver offers no GPU because there is none.
var ErrNoHardware = errors.New("this machine has no NVIDIA GPU")

// signsOfGPU are files that show a GPU which is not seen on the PCI bus.
var signsOfGPU = []string{
	"dev/nvidia[0-9]*",             // a sandboxed container
	"dev/nvhost-gpu",               // Jetson
	"usr/lib/wsl/lib/libcuda.so.1", // Windows' driver, under WSL
}

// hasHardware reports whether a machine has an NVIDIA GPU, with or without a driver.
func hasHardware(root fs.FS) bool {
	const nvidia, displayClass = "0x10de", "0x03"
	read := func(device, name string) string {
		data, _ := fs.ReadFile(root, path.Join(device, name)) // What cannot be read is no GPU.
		return strings.TrimSpace(string(data))
	}
	find := func(pattern string) []string {
		files, _ := fs.Glob(root, pattern) // The patterns are valid.
		return files
	}
	for _, device := range find("sys/bus/pci/devices/*") {
		if read(device, "vendor") == nvidia && strings.HasPrefix(read(device, "class"), displayClass) {
			return true
		}
	}
	for _, sign := range signsOfGPU {
		if len(find(sign)) > 0 {
			return true
		}
	}
	return false
}
