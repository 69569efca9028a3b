//go:build cu

package cuda

// gorgonia.org/cu has no pinned allocation and no graph capture, so those calls
// are made here.

/*
#cgo LDFLAGS: -lcuda
#cgo CFLAGS: -I/usr/local/cuda/include
#include <cuda.h>
#include <stdint.h>

static CUresult beginCapture(void *stream) {
	return cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
}

static CUresult endCapture(void *stream, uintptr_t *executable) {
	CUgraph graph;
	CUresult result = cuStreamEndCapture(stream, &graph);
	if (result != CUDA_SUCCESS) return result;
	result = cuGraphInstantiateWithFlags((CUgraphExec *)executable, graph, 0);
	cuGraphDestroy(graph);
	return result;
}

static CUresult launchGraph(uintptr_t graph, void *stream) { return cuGraphLaunch((CUgraphExec)graph, stream); }
static void destroyGraph(uintptr_t graph) { if (graph) cuGraphExecDestroy((CUgraphExec)graph); }
*/
import "C"

import (
	"reflect"
	"unsafe"

	"gorgonia.org/cu"
)

// Binding names the way that this build reaches the driver.
const Binding = "gorgonia.org/cu"

// linked reaches the driver through cgo. Importing cu has initialised it, or has
// ended the process.
type linked struct {
	device           cu.Device
	retained, loaded bool
	stream           cu.Stream
	module           cu.Module
	kernels          map[kernel]cu.Function
	pointers         []unsafe.Pointer
}

func newDriver() (driver, error) { return new(linked), nil }

// translate turns cu's errors, an unexported integer type, into ours.
func translate(err error) error {
	if code := reflect.ValueOf(err); err != nil && code.CanInt() {
		return result(code.Int())
	}
	return err
}

// query calls f on the device with some ordinal.
func query[T any](ordinal int, f func(cu.Device) (T, error)) (answer T, err error) {
	device, err := cu.GetDevice(ordinal)
	if err == nil {
		answer, err = f(device)
	}
	return answer, translate(err)
}

func (*linked) version() (int, error) { return cu.Version(), nil }

func (*linked) count() (int, error) {
	count, err := cu.NumDevices()
	return count, translate(err)
}

func (*linked) name(ordinal int) (string, error)       { return query(ordinal, cu.Device.Name) }
func (*linked) totalMemory(ordinal int) (int64, error) { return query(ordinal, cu.Device.TotalMem) }

func (*linked) attribute(ordinal int, a attribute) (int, error) {
	return query(ordinal, func(d cu.Device) (int, error) { return d.Attribute(cu.DeviceAttribute(a)) })
}

func (l *linked) open(ordinal int) error {
	context, err := query(ordinal, func(d cu.Device) (cu.CUContext, error) {
		l.device = d
		return d.RetainPrimaryCtx()
	})
	if err != nil {
		return err
	}
	l.retained = true
	if err := cu.SetCurrentContext(context); err != nil {
		return translate(err)
	}
	l.stream, err = cu.MakeStream(cu.NonBlocking)
	return translate(err)
}

// The functions that release a resource ignore errors, since nothing more can be done about it.

func (l *linked) close() {
	if l.loaded {
		_ = l.module.Unload()
	}
	if l.stream != cu.NoStream {
		_ = l.stream.Destroy()
	}
	if l.retained {
		_ = l.device.ReleasePrimaryCtx()
	}
}

func (*linked) free(at address)           { _ = cu.MemFree(cu.DevicePtr(at)) }
func (*linked) freePinned(memory []byte)  { _ = cu.MemFreeHost(unsafe.Pointer(&memory[0])) }
func (*linked) destroyGraph(graph handle) { C.destroyGraph(C.uintptr_t(graph)) }

func (*linked) freeMemory() (int64, error) {
	free, _, err := cu.MemInfo()
	return free, translate(err)
}

func (*linked) alloc(size int) (address, error) {
	at, err := cu.MemAlloc(int64(size))
	return address(at), translate(err)
}

func (*linked) allocPinned(size int) ([]byte, error) {
	at := new(unsafe.Pointer)
	if err := check(int(C.cuMemAllocHost(at, C.size_t(size)))); err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(*at), size), nil
}

func (l *linked) load(ptx string, kernels []kernel) error {
	module, err := cu.LoadData(ptx)
	if err != nil {
		return translate(err)
	}
	l.module, l.loaded = module, true
	l.kernels = map[kernel]cu.Function{}
	for _, k := range kernels {
		function, err := module.Function(string(k))
		if err != nil {
			return translate(err)
		}
		l.kernels[k] = function
	}
	return nil
}

func (l *linked) zero(dst address, size int) error {
	return translate(cu.MemsetD8Async(cu.DevicePtr(dst), 0, int64(size), l.stream))
}

func (l *linked) upload(dst address, src []byte) error {
	return translate(cu.MemcpyHtoDAsync(cu.DevicePtr(dst), unsafe.Pointer(&src[0]), int64(len(src)), l.stream))
}

func (l *linked) download(dst []byte, src address) error {
	return translate(cu.MemcpyDtoHAsync(unsafe.Pointer(&dst[0]), cu.DevicePtr(src), int64(len(dst)), l.stream))
}

func (l *linked) launch(k kernel, blocks [3]int, args []uint64) error {
	l.pointers = l.pointers[:0]
	for i := range args {
		l.pointers = append(l.pointers, unsafe.Pointer(&args[i]))
	}
	return translate(l.kernels[k].Launch(blocks[0], blocks[1], blocks[2], threads, 1, 1, 0, l.stream, l.pointers))
}

func (l *linked) wait() error { return translate(l.stream.Synchronize()) }

func (l *linked) rawStream() unsafe.Pointer { return unsafe.Pointer(l.stream.C()) }

func (l *linked) streamHandle() handle { return handle(l.rawStream()) }

func (l *linked) beginCapture() error { return check(int(C.beginCapture(l.rawStream()))) }

func (l *linked) endCapture() (handle, error) {
	graph := new(C.uintptr_t)
	err := check(int(C.endCapture(l.rawStream(), graph)))
	return handle(*graph), err
}

func (l *linked) launchGraph(graph handle) error {
	return check(int(C.launchGraph(C.uintptr_t(graph), l.rawStream())))
}
