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
// makes every call, as MPI's libraries want. An error in a call ends the job, which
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

	pulse
}

var _ ranks.Transport = (*World)(nil)

type operation int

const (
	meet operation = iota
	sumFloat32
	sumFloat64
	pool
	leave
)

// Join starts MPI, and calls report if the other ranks are long in coming. If a rank dies
// later, and the launcher does not end the job, the others report that and exit.
func (l Launch) Join(report func(error)) (*World, error) {
	lib, err := l.load()
	if err != nil {
		return nil, err
	}
	w := &World{lib: lib, calls: make(chan operation), done: make(chan struct{}), pulse: pulse{lost: report}}
	overdue := time.AfterFunc(longestStall*time.Second, func() {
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

func (w *World) serve() {
	const funneled = 1 // Only this thread calls MPI.
	runtime.LockOSThread()
	w.call(w.lib.initThread, 0, 0, funneled, address(&w.ready))
	w.call(w.lib.commRank, w.lib.world, address(&w.rank))
	w.call(w.lib.commSize, w.lib.world, address(&w.size))
	stop := w.startPulse()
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
	lib, data := w.lib, uintptr(w.data)
	switch op {
	case meet:
		w.call(lib.iallreduce, lib.inPlace, address(&w.flags), 1, lib.float, lib.sum, lib.world, address(&w.request))
		w.await()
	case sumFloat32:
		w.allow(4 * w.count)
		w.call(lib.allreduce, lib.inPlace, data, uintptr(w.count), lib.float, lib.sum, lib.world)
	case sumFloat64:
		w.allow(8 * w.count)
		w.call(lib.allreduce, lib.inPlace, data, uintptr(w.count), lib.double, lib.sum, lib.world)
	default:
		w.allow(w.count)
		w.call(lib.allgatherv, lib.inPlace, 0, lib.byte, data, address(&w.counts[0]), address(&w.starts[0]), lib.byte, lib.world)
	}
	w.silence.Store(0) // Every rank took part.
}

// await waits for the request. MPI's own waits spin, so this one polls: eagerly
// while ranks usually meet, and then between naps of a tenth of the time so far.
func (w *World) await() {
	const eager, longestNap = 2 * time.Millisecond, 20 * time.Millisecond
	for start := time.Now(); ; {
		if w.call(w.lib.test, address(&w.request), address(&w.ready), w.lib.ignoreStatus); w.ready != 0 {
			return
		}
		if waited := time.Since(start); waited > eager {
			time.Sleep(min(waited/10, longestNap))
		}
		select {
		case <-w.ticks:
			w.beat()
		default:
		}
	}
}

func (w *World) call(function uintptr, args ...uintptr) {
	purego.SyscallN(function, w.args[:copy(w.args[:], args)]...)
}

func address[T any](field *T) uintptr { return uintptr(unsafe.Pointer(field)) }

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
	if w.flags = 0; flag {
		w.flags = 1
	}
	w.do(meet, nil, 0)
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
func (w *World) AllGather(data []byte, edges []int) {
	if len(data) > ranks.MaxBytes {
		panic(fmt.Sprintf("%d bytes are more than MPI carries at once", len(data)))
	}
	for rank := range w.counts {
		w.starts[rank], w.counts[rank] = int32(edges[rank]), int32(edges[rank+1]-edges[rank])
	}
	w.do(pool, unsafe.Pointer(&data[0]), len(data))
}

// Leave waits for the other ranks, and ends MPI.
func (w *World) Leave() {
	w.Barrier(false)
	w.do(leave, nil, 0)
}
