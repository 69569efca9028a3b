package cuda

import "fmt"

// maxQueue bounds the queue, and so the size of a graph. A longer epoch is
// launched kernel by kernel, still without a wait.
const maxQueue = 1 << 14

// operation is one entry of the queue.
type operation struct {
	kind operationKind
	// A launch has these.
	kernel kernel
	blocks [3]int
	args   [maxArgs]uint64
	arity  int
	// A call of cuBLAS has this.
	gemm gemm
	// A copy has these.
	at   address
	host []byte
	// A replay has this.
	graph handle
}

type operationKind int

const (
	launchKernel operationKind = iota
	callCuBLAS
	launchGraph
	upload
	download
)

func (d *Device) enqueue(op operation) {
	if len(d.queue) == maxQueue {
		d.flush(false)
	}
	d.queue = append(d.queue, op)
	if d.profiled != nil && (op.kind == launchKernel || op.kind == callCuBLAS) {
		*d.profiled = append(*d.profiled, op)
	}
}

// flush hands the queue to the driver, and waits for all work if asked.
func (d *Device) flush(wait bool) {
	d.call(func() error {
		if err := d.submit(); err != nil {
			return err
		}
		if !wait {
			return nil
		}
		return d.api.wait()
	})
	d.queue = d.queue[:0]
	d.flushes++
}

// submit makes the driver's call for each operation in the queue, until one fails.
func (d *Device) submit() error {
	for i := range d.queue {
		op := &d.queue[i]
		var err error
		switch op.kind {
		case launchKernel:
			err = d.api.launch(op.kernel, op.blocks, op.args[:op.arity])
		case callCuBLAS:
			err = d.cublas.multiply(op.gemm)
		case launchGraph:
			err = d.api.launchGraph(op.graph)
		case upload:
			err = d.api.upload(op.at, op.host)
		case download:
			err = d.api.download(op.host, op.at)
		}
		if err != nil {
			return err
		}
	}
	return nil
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

// finish flushes the queue, and waits for all work.
func (d *Device) finish() {
	d.flush(true)
	d.waitedAt = d.flushes
	d.deliverDownloads()
}
