//go:build !cu

package cuda

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/ppotui/ppotui/internal/dynlib"
)

// Binding names the way that this build reaches the driver.
const Binding = "purego"

// symbols are the driver's functions that are called.
const symbols = `cuInit cuDriverGetVersion
	cuDeviceGetCount cuDeviceGet cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2
	cuDevicePrimaryCtxRetain cuDevicePrimaryCtxRelease_v2 cuCtxSetCurrent
	cuStreamCreate cuStreamDestroy_v2 cuStreamSynchronize
	cuMemGetInfo_v2 cuMemAlloc_v2 cuMemFree_v2 cuMemAllocHost_v2 cuMemFreeHost
	cuMemsetD8Async cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2
	cuModuleLoadData cuModuleUnload cuModuleGetFunction cuLaunchKernel
	cuStreamBeginCapture_v2 cuStreamEndCapture
	cuGraphInstantiateWithFlags cuGraphDestroy cuGraphLaunch cuGraphExecDestroy`

// library holds the address of each symbol.
type library map[string]uintptr

// loadLibrary opens the driver at run time, so that one binary runs with or without it.
var loadLibrary = sync.OnceValues(func() (library, error) {
	file, err := dynlib.Open("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("no NVIDIA driver can be loaded (%w)", err)
	}
	lib := library{}
	for name := range strings.FieldsSeq(symbols) {
		lib[name], err = purego.Dlsym(file, name)
		if err != nil {
			return nil, tooOld("it has no " + name)
		}
	}
	return lib, lib.call("cuInit", 0)
})

// call calls a function of the driver's. The directive keeps memory that the arguments
// point to in place, provided that they are converted to uintptr in the call itself.
//
//go:uintptrescapes
func (l library) call(name string, args ...uintptr) error {
	code, _, _ := purego.SyscallN(l[name], args...)
	return check(int(int32(code)))
}

// dynamic is the [driver] that purego loads at run time.
type dynamic struct {
	library
	device                  int32
	context, stream, module uintptr
	kernels                 map[kernel]uintptr
	// A launch reads its arguments through pointers, which point here.
	args     [maxArgs]uint64
	pointers [maxArgs]*uint64
}

func newDriver() (driver, error) {
	lib, err := loadLibrary()
	d := &dynamic{library: lib}
	for i := range d.pointers {
		d.pointers[i] = &d.args[i]
	}
	return d, err
}

func (d *dynamic) version() (int, error) {
	var version int32
	err := d.call("cuDriverGetVersion", uintptr(unsafe.Pointer(&version)))
	return int(version), err
}

func (d *dynamic) count() (int, error) {
	var count int32
	err := d.call("cuDeviceGetCount", uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

func (d *dynamic) find(ordinal int) error {
	return d.call("cuDeviceGet", uintptr(unsafe.Pointer(&d.device)), uintptr(ordinal))
}

func (d *dynamic) name(ordinal int) (string, error) {
	var name [256]byte
	if err := d.find(ordinal); err != nil {
		return "", err
	}
	err := d.call("cuDeviceGetName", uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(d.device))
	text, _, _ := bytes.Cut(name[:], []byte{0})
	return string(text), err
}

func (d *dynamic) attribute(ordinal int, a attribute) (int, error) {
	var value int32
	if err := d.find(ordinal); err != nil {
		return 0, err
	}
	err := d.call("cuDeviceGetAttribute", uintptr(unsafe.Pointer(&value)), uintptr(a), uintptr(d.device))
	return int(value), err
}

func (d *dynamic) totalMemory(ordinal int) (int64, error) {
	var size int64
	if err := d.find(ordinal); err != nil {
		return 0, err
	}
	err := d.call("cuDeviceTotalMem_v2", uintptr(unsafe.Pointer(&size)), uintptr(d.device))
	return size, err
}

func (d *dynamic) open(ordinal int) error {
	const nonBlocking = 1
	if err := d.find(ordinal); err != nil {
		return err
	}
	if err := d.call("cuDevicePrimaryCtxRetain", uintptr(unsafe.Pointer(&d.context)), uintptr(d.device)); err != nil {
		return err
	}
	if err := d.call("cuCtxSetCurrent", d.context); err != nil {
		return err
	}
	return d.call("cuStreamCreate", uintptr(unsafe.Pointer(&d.stream)), nonBlocking)
}

// release drops its error, since nothing more can be done about a resource.
func (d *dynamic) release(name string, resource uintptr) {
	if resource != 0 {
		_ = d.call(name, resource)
	}
}

func (d *dynamic) close() {
	d.release("cuModuleUnload", d.module)
	d.release("cuStreamDestroy_v2", d.stream)
	if d.context != 0 {
		_ = d.call("cuDevicePrimaryCtxRelease_v2", uintptr(d.device))
	}
}

func (d *dynamic) freeMemory() (free int64, err error) {
	var total int64
	err = d.call("cuMemGetInfo_v2", uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	return free, err
}

func (d *dynamic) alloc(size int) (at address, err error) {
	err = d.call("cuMemAlloc_v2", uintptr(unsafe.Pointer(&at)), uintptr(size))
	return at, err
}

func (d *dynamic) free(at address) { d.release("cuMemFree_v2", uintptr(at)) }

func (d *dynamic) allocPinned(size int) ([]byte, error) {
	var at *byte
	if err := d.call("cuMemAllocHost_v2", uintptr(unsafe.Pointer(&at)), uintptr(size)); err != nil {
		return nil, err
	}
	return unsafe.Slice(at, size), nil
}

func (d *dynamic) freePinned(memory []byte) { d.release("cuMemFreeHost", uintptr(addressOf(memory))) }

func (d *dynamic) load(ptx string, kernels []kernel) error {
	cString := func(text string) unsafe.Pointer { return unsafe.Pointer(&[]byte(text + "\x00")[0]) }
	if err := d.call("cuModuleLoadData", uintptr(unsafe.Pointer(&d.module)), uintptr(cString(ptx))); err != nil {
		return err
	}
	d.kernels = map[kernel]uintptr{}
	for _, k := range kernels {
		var function uintptr
		err := d.call("cuModuleGetFunction", uintptr(unsafe.Pointer(&function)), d.module, uintptr(cString(string(k))))
		if err != nil {
			return err
		}
		d.kernels[k] = function
	}
	return nil
}

func (d *dynamic) streamHandle() handle { return handle(d.stream) }

func (d *dynamic) zero(dst address, size int) error {
	return d.call("cuMemsetD8Async", uintptr(dst), 0, uintptr(size), d.stream)
}

func (d *dynamic) upload(dst address, src []byte) error {
	return d.call("cuMemcpyHtoDAsync_v2", uintptr(dst), uintptr(addressOf(src)), uintptr(len(src)), d.stream)
}

func (d *dynamic) download(dst []byte, src address) error {
	return d.call("cuMemcpyDtoHAsync_v2", uintptr(addressOf(dst)), uintptr(src), uintptr(len(dst)), d.stream)
}

func (d *dynamic) launch(k kernel, blocks [3]int, args []uint64) error {
	copy(d.args[:], args)
	const sharedBytes, extra = 0, 0
	return d.call("cuLaunchKernel", d.kernels[k],
		uintptr(blocks[0]), uintptr(blocks[1]), uintptr(blocks[2]), threads, 1, 1,
		sharedBytes, d.stream, uintptr(unsafe.Pointer(&d.pointers)), extra)
}

func (d *dynamic) launchGraph(graph handle) error {
	return d.call("cuGraphLaunch", uintptr(graph), d.stream)
}

func (d *dynamic) wait() error { return d.call("cuStreamSynchronize", d.stream) }

func (d *dynamic) beginCapture() error {
	const threadLocal = 1
	return d.call("cuStreamBeginCapture_v2", d.stream, threadLocal)
}

func (d *dynamic) endCapture() (executable handle, err error) {
	var graph uintptr
	if err := d.call("cuStreamEndCapture", d.stream, uintptr(unsafe.Pointer(&graph))); err != nil {
		return 0, err
	}
	err = d.call("cuGraphInstantiateWithFlags", uintptr(unsafe.Pointer(&executable)), graph, 0)
	destroyErr := d.call("cuGraphDestroy", graph)
	return executable, cmp.Or(err, destroyErr)
}

func (d *dynamic) destroyGraph(graph handle) { d.release("cuGraphExecDestroy", uintptr(graph)) }
