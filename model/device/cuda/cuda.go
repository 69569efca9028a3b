// Package cuda implements [device.Device] on an NVIDIA GPU. It needs only the
// driver: the kernels are embedded as PTX, which the driver compiles.
//
// Kernels and copies are queued, and the queue goes to the driver when the host needs a
// result. A CUDA context belongs to a thread, so one locked goroutine makes every call.
//
// This package is not part of ppotui's stable API, and may change.
package cuda

import (
	_ "embed"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"sync"

	"github.com/ppotui/ppotui/model/device"
)

//go:embed kernels.ptx
var ptx string

// Device is one GPU. It must be closed.
type Device struct {
	Info
	api   driver
	calls chan func()

	// mu guards the rest, and is held during calls.
	mu    sync.Mutex
	err   error
	queue []operation
	// flushes counts the times that the queue has gone to the driver, and waitedAt
	// is that count at the last wait.
	flushes, waitedAt int
	memory

	// recordings holds each learner's latest graph, keyed by the learner's parameters.
	recordings map[*device.Parameters]recording
	// These are scratch memory on the device: parts for a kernel's partial sums, and step for
	// the coefficients of an optimiser step.
	parts, step address
	// cublas is nil unless [Device.UseCuBLAS] has succeeded.
	cublas *cublas
	// profiled is nil except during [Device.Profile], when it collects the kernels that are queued.
	profiled *[]operation
}

var _ device.Device = (*Device)(nil)

// Open opens a GPU by its number. An error says why it cannot be used.
func Open(ordinal int) (*Device, error) {
	info, err := find(ordinal)
	if err != nil {
		return nil, err
	}
	d := &Device{Info: info, calls: make(chan func()), recordings: map[*device.Parameters]recording{}}
	d.api, err = newDriver()
	if err != nil {
		return nil, err
	}
	go func() {
		runtime.LockOSThread() // The thread ends with the goroutine, and its context with it.
		for call := range d.calls {
			call()
		}
	}()

	d.call(func() error { return d.api.open(ordinal) })
	d.call(func() error { return d.api.load(ptx, allKernels()) })
	d.call(func() (err error) {
		d.staging, err = d.api.allocPinned(stagingSize)
		return err
	})
	d.parts = addressOf(d.Alloc(partsSize))
	d.step = addressOf(d.Alloc(stepSize))
	if err := d.Wait(); err != nil {
		d.Close()
		return nil, errors.Unwrap(err)
	}
	return d, nil
}

// onThread runs f on the thread that has the CUDA context, and waits for it.
func (d *Device) onThread(f func()) {
	done := make(chan struct{})
	d.calls <- func() {
		defer close(done)
		f()
	}
	<-done
}

// call makes driver calls, unless an earlier one has failed.
func (d *Device) call(f func() error) {
	if d.err == nil {
		d.onThread(func() { d.err = f() })
	}
}

// Close releases all that the device holds.
func (d *Device) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.onThread(func() {
		if d.staging != nil {
			_ = d.api.wait() // Nothing may be freed under work that is still running.
			d.api.freePinned(d.staging)
		}
		for _, r := range d.recordings {
			d.api.destroyGraph(r.graph)
		}
		if d.cublas != nil {
			d.cublas.close()
		}
		for _, at := range d.allocations {
			d.api.free(at)
		}
		d.api.close()
	})
	close(d.calls)
	d.err = errors.New("it is closed")
}

// Name implements [device.Device].
func (d *Device) Name() string {
	name := fmt.Sprintf("cuda:%d %s", d.Ordinal, d.Info.Name)
	if d.cublas != nil {
		name += " with cuBLAS " + d.cublas.version
	}
	return name
}

// Slices implements [device.Device]. An LSTM's time step needs hundreds of chunks to fill
// a GPU, so a slice has as many as an eighth of the memory holds, rounded down to a power of two.
func (d *Device) Slices() device.Slices {
	const mostBytes = 4 << 30
	bytes := 1 << (bits.Len64(uint64(d.Memory)/8) - 1)
	return device.Slices{Rows: 8192, MinChunks: 256, MaxBytes: min(bytes, mostBytes)}
}
