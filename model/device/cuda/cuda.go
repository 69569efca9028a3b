// Package cuda implements [device.Device] on an NVIDIA GPU. It needs only the
// driver: the kernels are embedded as PTX, which the driver compiles.
//
// Work gathers in a queue, which goes to the driver when the host needs a result.
// A CUDA context belongs to a thread, so one locked goroutine makes every call.
package cuda

import (
	_ "embed"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/ppotui/ppotui/model/device"
)

//go:embed kernels.ptx
var ptx string

// longestQueue bounds the queue, and so the size of a graph. A longer epoch is
// launched kernel by kernel, still without a wait.
const longestQueue = 1 << 14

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

	// recordings has the last graph of each learner, which goes by its parameters.
	recordings map[*device.Parameters]recording
	// parts takes the partial sums of one kernel at a time, and step the plan of one.
	parts, step address
}

var _ device.Device = (*Device)(nil)

// Open opens a GPU by its number. An error says why it cannot be used.
func Open(ordinal int) (*Device, error) {
	info, err := find(ordinal)
	if err != nil {
		return nil, err
	}
	d := &Device{Info: info, calls: make(chan func()), recordings: map[*device.Parameters]recording{}}
	if d.api, err = newDriver(); err != nil {
		return nil, err
	}
	go func() {
		runtime.LockOSThread() // The thread ends with the goroutine, and its context with it.
		for call := range d.calls {
			call()
		}
	}()

	d.call(func() error { return d.api.open(ordinal) })
	d.call(func() error { return d.api.load(ptx, kernelNames[:]) })
	d.call(func() (err error) {
		d.staging, err = d.api.allocPinned(stagingSize)
		return err
	})
	d.parts, d.step = addressOf(d.Alloc(partsSize)), addressOf(d.Alloc(stepSize))
	if err := d.Wait(); err != nil {
		d.Close()
		return nil, errors.Unwrap(err)
	}
	return d, nil
}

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
		for _, at := range d.allocations {
			d.api.free(at)
		}
		d.api.close()
	})
	close(d.calls)
	d.err = errors.New("it is closed")
}

// Name implements [device.Device].
func (d *Device) Name() string { return fmt.Sprintf("cuda:%d %s", d.Ordinal, d.Info.Name) }

// SliceRows implements [device.Device].
func (*Device) SliceRows() int { return 8192 }

// operation is one entry of the queue.
type operation struct {
	kind operationKind
	// A launch has these.
	kernel kernel
	blocks [3]int
	args   [mostArgs]uint64
	arity  int
	// A copy has these.
	at   address
	host []byte
	// A replay has this.
	graph handle
}

type operationKind int

const (
	launchKernel operationKind = iota
	launchGraph
	upload
	download
)

func (d *Device) enqueue(op operation) {
	if len(d.queue) == longestQueue {
		d.flush(false)
	}
	d.queue = append(d.queue, op)
}

// flush hands the queue to the driver, and waits for all work if asked.
func (d *Device) flush(wait bool) {
	d.call(func() error {
		if err := d.submit(); err != nil || !wait {
			return err
		}
		d.staged = 0
		return d.api.wait()
	})
	d.queue = d.queue[:0]
	d.flushes++
}

func (d *Device) submit() (err error) {
	for i := 0; i < len(d.queue) && err == nil; i++ {
		switch op := &d.queue[i]; op.kind {
		case launchKernel:
			err = d.api.launch(op.kernel, op.blocks, op.args[:op.arity])
		case launchGraph:
			err = d.api.launchGraph(op.graph)
		case upload:
			err = d.api.upload(op.at, op.host)
		case download:
			err = d.api.download(op.host, op.at)
		}
	}
	return err
}

// Wait implements [device.Memory].
func (d *Device) Wait() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.queue) > 0 || d.flushes != d.waitedAt {
		d.finish()
	}
	if d.err != nil {
		return fmt.Errorf("%s failed: %w", d.Name(), d.err)
	}
	return nil
}

func (d *Device) finish() {
	d.flush(true)
	d.waitedAt = d.flushes
}

// recording is an epoch as a CUDA graph.
type recording struct {
	recipe device.GraphKey
	graph  handle
}

// Replay implements [device.Device], with a CUDA graph. Nothing else may use the
// device meanwhile.
func (d *Device) Replay(recipe device.GraphKey, queue func()) {
	r, recorded := d.recordings[recipe.Params]
	if !recorded || recipe != r.recipe {
		if recorded {
			d.finish()
			d.onThread(func() { d.api.destroyGraph(r.graph) })
			delete(d.recordings, recipe.Params)
		}
		d.flush(false)
		before := d.flushes
		if queue(); d.flushes != before {
			return
		}
		d.call(func() error { return d.capture(recipe) })
		d.queue = d.queue[:0]
	}
	d.enqueue(operation{kind: launchGraph, graph: d.recordings[recipe.Params].graph})
}

// capture records the queue.
func (d *Device) capture(recipe device.GraphKey) error {
	if err := d.api.beginCapture(); err != nil {
		return err
	}
	submitErr := d.submit()
	graph, err := d.api.endCapture()
	if graph != 0 {
		d.recordings[recipe.Params] = recording{recipe, graph}
	}
	return errors.Join(submitErr, err)
}
