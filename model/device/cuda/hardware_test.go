package cuda

import (
	"testing"
	"testing/fstest"
)

func TestAGPUIsSeenWithoutItsDriver(t *testing.T) {
	onBus := func(vendor, class string) fstest.MapFS {
		return fstest.MapFS{
			"sys/bus/pci/devices/0000:00:00.0/vendor": {Data: []byte("0x8086\n")},
			"sys/bus/pci/devices/0000:00:00.0/class":  {Data: []byte("0x060000\n")},
			"sys/bus/pci/devices/0000:3b:00.0/vendor": {Data: []byte(vendor + "\n")},
			"sys/bus/pci/devices/0000:3b:00.0/class":  {Data: []byte(class + "\n")},
		}
	}
	for _, tt := range []struct {
		machine string
		root    fstest.MapFS
		want    bool
	}{
		{"no PCI bus", fstest.MapFS{}, false},
		{"a graphics card", onBus("0x10de", "0x030000"), true},
		{"an accelerator", onBus("0x10de", "0x030200"), true},
		{"AMD's graphics card", onBus("0x1002", "0x030000"), false},
		{"NVIDIA's PCI bridge", onBus("0x10de", "0x060400"), false},
		{"only a driver", fstest.MapFS{"dev/nvidiactl": {}, "dev/nvidia-uvm": {}}, false},
		{"a sandboxed container", fstest.MapFS{"dev/nvidia3": {}}, true},
		{"a Jetson", fstest.MapFS{"dev/nvhost-gpu": {}}, true},
		{"WSL", fstest.MapFS{"usr/lib/wsl/lib/libcuda.so.1": {}}, true},
	} {
		if got := hasHardware(tt.root); got != tt.want {
			t.Errorf("%s: got %v", tt.machine, got)
		}
	}
}
