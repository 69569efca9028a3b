package cuda

import "fmt"

// address is a place in a device's memory, and handle an object of the driver's.
type (
	address uint64
	handle  uintptr
)

// driver is the part of the CUDA driver API that ppotui uses. From open to close,
// every call must come from one thread, and works on one context and one stream.
type driver interface {
	version() (int, error)
	count() (int, error)
	name(ordinal int) (string, error)
	attribute(ordinal int, a attribute) (int, error)
	totalMemory(ordinal int) (int64, error)

	open(ordinal int) error
	close()
	freeMemory() (int64, error)
	alloc(size int) (address, error)
	free(address)
	allocPinned(size int) ([]byte, error)
	freePinned([]byte)
	// load compiles PTX, and finds some kernels in it.
	load(ptx string, kernels []kernel) error
	// streamHandle is for other libraries, which queue their work on the same stream.
	streamHandle() handle

	// These queue work, and wait finishes it. Host memory must be pinned.
	zero(dst address, size int) error
	upload(dst address, src []byte) error
	download(dst []byte, src address) error
	launch(k kernel, blocks [3]int, args []uint64) error
	launchGraph(handle) error
	wait() error

	// Launches between these two become a graph instead of running.
	beginCapture() error
	endCapture() (handle, error)
	destroyGraph(handle)
}

// attribute is a CUdevice_attribute.
type attribute int

const (
	pciBus          attribute = 33
	pciDevice       attribute = 34
	pciDomain       attribute = 50
	capabilityMajor attribute = 75
	capabilityMinor attribute = 76
)

// result is a CUresult other than success.
type result int

const (
	outOfMemory result = 2
	noDevice    result = 100
)

var meanings = map[result]string{
	outOfMemory: "the GPU is out of memory",
	34:          "libcuda.so.1 is the toolkit's stub, not a driver; take the stubs directory out of LD_LIBRARY_PATH",
	35:          "the NVIDIA driver is too old",
	46:          "the GPU is busy or unavailable",
	noDevice:    "the driver finds no GPU",
	214:         "the GPU's memory has an uncorrectable error",
	218:         "the driver cannot compile the kernels",
	221:         "the driver's compiler, libnvidia-ptxjitcompiler, is missing",
	802:         "the system is not ready; the NVIDIA fabric manager may not be running",
	804:         "a forward-compatibility libcuda does not support this GPU",
	999:         "the driver failed; its nvidia_uvm module may need loading again",
	222:         "the NVIDIA driver is too old for these kernels",
	700:         "a kernel touched memory that it may not",
	702:         "a kernel ran past the display's time limit",
	719:         "a kernel failed",
	803:         "the NVIDIA kernel module and libcuda are of different versions; a reboot may mend that",
}

func (r result) Error() string {
	if meaning, known := meanings[r]; known {
		return fmt.Sprintf("%s (CUDA error %d)", meaning, int(r))
	}
	return fmt.Sprintf("CUDA error %d", int(r))
}

func check(code int) error {
	if code == 0 {
		return nil
	}
	return result(code)
}
