package mpi

import (
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/ppotui/ppotui/internal/ranks"
)

// World is a [ranks.Transport] between all the ranks of a job. One locked goroutine
// makes every call, as MPI's libraries require. An error in a call ends the job, which
// is MPI's default.
type World struct {
	lib        *library
	rank, size int32
	calls      chan operation
	done       chan struct{}

	// These are the operands of the call under way. MPI reaches them by address, so
	// they live here, where Go does not move them.
	data           unsafe.Pointer
	count          int
	counts, starts []int32
	flags          float32
	request        uintptr
	ready          int32
	args           [8]uintptr

	heartbeat
}

var _ ranks.Transport = (*World)(nil)

type operation int

const (
	barrier operation = iota
	sumFloat32
	sumFloat64
	allGather
	leave
)

// Join starts MPI, and calls report if the other ranks are slow to join. If a rank dies
// later, and the launcher does not end the job, the others report that and exit.
func (l Launch) Join(report func(error)) (*World, error) {
	lib, err := l.load()
	if err != nil {
		return nil, err
	}
	w := &World{lib: lib, calls: make(chan operation), done: make(chan struct{}), heartbeat: heartbeat{report: report}}
	overdue := time.AfterFunc(maxStall*time.Second, func() {
		report(fmt.Errorf("still waiting for all ranks to start ppotui; if this is the only one, set %s=%s", Variable, Off))
	})
	go w.serve()
	<-w.done
	overdue.Stop()
	if err := l.confirm(lib.file, w.Rank(), w.Size()); err != nil {
		w.Leave()
		return nil, err
	}
	w.counts, w.starts = make([]int32, w.size), make([]int32, w.size)
	return w, nil
}

// serve starts MPI, and then performs operations and sends heartbeats until it is told to leave.
func (w *World) serve() {
	const funneled = 1 // Only this thread calls MPI.
	runtime.LockOSThread()
	w.call(w.lib.initThread, 0, 0, funneled, address(&w.ready))
	w.call(w.lib.commRank, w.lib.world, address(&w.rank))
	w.call(w.lib.commSize, w.lib.world, address(&w.size))
	stop := w.startHeartbeat()
	w.done <- struct{}{}

	for {
		select {
		case <-w.ticks:
			w.beat()
			continue
		case op := <-w.calls:
			if op == leave {
				stop()
				w.call(w.lib.finalize)
				close(w.done)
				return
			}
			w.perform(op)
		}
		w.done <- struct{}{}
	}
}

func (w *World) perform(op operation) {
	lib := w.lib
	data := uintptr(w.data)
	switch op {
	case barrier:
		w.call(lib.iallreduce, lib.inPlace, address(&w.flags), 1, lib.float, lib.sum, lib.world, address(&w.request))
		w.await()
	case sumFloat32:
		w.extendDeadline(4 * w.count)
		w.call(lib.allreduce, lib.inPlace, data, uintptr(w.count), lib.float, lib.sum, lib.world)
	case sumFloat64:
		w.extendDeadline(8 * w.count)
		w.call(lib.allreduce, lib.inPlace, data, uintptr(w.count), lib.double, lib.sum, lib.world)
	default:
		w.extendDeadline(w.count)
		counts, starts := address(&w.counts[0]), address(&w.starts[0])
		w.call(lib.allgatherv, lib.inPlace, 0, lib.byte, data, counts, starts, lib.byte, lib.world)
	}
	w.silence.Store(0) // Every rank took part.
}

// await waits for the request. MPI's own waits spin, so this one polls: without a pause
// for as long as a barrier usually takes, and then with sleeps of a tenth of the wait so far.
func (w *World) await() {
	const maxSpin, maxSleep = 2 * time.Millisecond, 20 * time.Millisecond
	start := time.Now()
	for {
		w.call(w.lib.test, address(&w.request), address(&w.ready), w.lib.ignoreStatus)
		if w.ready != 0 {
			return
		}
		if waited := time.Since(start); waited > maxSpin {
			time.Sleep(min(waited/10, maxSleep))
		}
		select {
		case <-w.ticks:
			w.beat()
		default:
		}
	}
}

// call calls an MPI function. Passing it a copy of the arguments keeps them from escaping to the heap.
func (w *World) call(function uintptr, args ...uintptr) {
	n := copy(w.args[:], args)
	purego.SyscallN(function, w.args[:n]...)
}

func address[T any](field *T) uintptr { return uintptr(unsafe.Pointer(field)) }

// do has the goroutine that calls MPI perform an operation, and waits for it.
func (w *World) do(op operation, data unsafe.Pointer, count int) {
	w.data, w.count = data, count
	w.calls <- op
	<-w.done
	w.data = nil
}

// Rank implements [ranks.Transport].
func (w *World) Rank() int { return int(w.rank) }

// Size implements [ranks.Transport].
func (w *World) Size() int { return int(w.size) }

// Barrier implements [ranks.Transport].
func (w *World) Barrier(flag bool) bool {
	w.flags = 0
	if flag {
		w.flags = 1
	}
	w.do(barrier, nil, 0)
	return w.flags > 0
}

// SumFloat32 implements [ranks.Transport].
func (w *World) SumFloat32(values []float32) {
	w.do(sumFloat32, unsafe.Pointer(&values[0]), len(values))
}

// SumFloat64 implements [ranks.Transport].
func (w *World) SumFloat64(values []float64) {
	w.do(sumFloat64, unsafe.Pointer(&values[0]), len(values))
}

// AllGather implements [ranks.Transport].
func (w *World) AllGather(data []byte, offsets []int) {
	if len(data) > ranks.MaxBytes {
		panic(fmt.Sprintf("%d bytes are more than MPI carries at once", len(data)))
	}
	for rank := range w.counts {
		w.starts[rank] = int32(offsets[rank])
		w.counts[rank] = int32(offsets[rank+1] - offsets[rank])
	}
	w.do(allGather, unsafe.Pointer(&data[0]), len(data))
}

// Leave waits for the other ranks, and ends MPI.
func (w *World) Leave() {
	w.Barrier(false)
	w.do(leave, nil, 0)
}
