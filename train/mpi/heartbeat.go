package mpi

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"
)

// These are in seconds, each of which is a tick of the heartbeat.
const (
	// maxSilence is how long a rank may send nothing before it is taken for dead.
	maxSilence = 15
	// maxStall is how long this rank may be blocked inside MPI, where it cannot notice
	// that silence, before it exits.
	maxStall = 20
)

// The byte that a heartbeat carries.
const (
	lastBeat   byte = 0
	stillAlive byte = 1
)

// heartbeat notices a dead rank, for which MPI would wait for ever. mpirun ends such a
// job, but srun need not. The ranks form a ring, and each sends the next a byte every
// second, whatever its trainer is busy with.
type heartbeat struct {
	report func(error)
	// ticks tells the goroutine that calls MPI to send a beat.
	ticks chan struct{}
	// silence counts the ticks since the previous rank was heard from. Counting ticks and
	// not time lets a job be suspended as a whole.
	silence atomic.Int64

	// MPI reaches these by address. pending is its flag for a message that has arrived.
	sent, received byte
	pending        int32
}

// startHeartbeat returns a function that ends it, and leaves no message in flight.
func (w *World) startHeartbeat() (stop func()) {
	w.ticks = make(chan struct{}, 1)
	w.sent, w.received = stillAlive, stillAlive
	stopped := make(chan struct{})
	go w.watch(stopped)
	return func() {
		defer close(stopped)
		if w.size == 1 {
			return
		}
		w.sent = lastBeat
		w.sendBeat()
		for w.received != lastBeat {
			w.receiveBeat()
		}
	}
}

// watch ticks every second, and exits the process if MPI has been blocked for too long.
func (w *World) watch(stopped <-chan struct{}) {
	seconds := time.Tick(time.Second)
	for {
		select {
		case <-stopped:
			return
		case <-seconds:
		}
		silence := w.silence.Add(1)
		if silence > maxStall {
			w.report(fmt.Errorf("rank %d has waited %d s in an exchange, so another rank has died; "+
				"resume the run from its last checkpoint", w.rank, maxStall))
			os.Exit(1)
		}
		select {
		case w.ticks <- struct{}{}:
		default:
		}
	}
}

// extendDeadline allows an exchange of some size the time that it takes on a slow network.
func (h *heartbeat) extendDeadline(bytes int) {
	const bytesPerSecond = 5 << 20
	h.silence.Store(-int64(bytes / bytesPerSecond))
}

// beat sends a heartbeat and receives any that have arrived. It aborts the job if the
// previous rank has been silent for too long.
func (w *World) beat() {
	if w.size == 1 {
		return
	}
	w.sendBeat()
	for w.beatHasArrived() {
		w.receiveBeat()
	}
	if w.silence.Load() > maxSilence {
		w.report(fmt.Errorf("rank %d has been silent for %d s, so it has died; "+
			"resume the run from its last checkpoint", w.previousRank(), maxSilence))
		w.call(w.lib.abort, w.lib.world, 1)
	}
}

func (w *World) nextRank() uintptr     { return uintptr((w.rank + 1) % w.size) }
func (w *World) previousRank() uintptr { return uintptr((w.rank + w.size - 1) % w.size) }

func (w *World) sendBeat() {
	w.call(w.lib.send, address(&w.sent), 1, w.lib.byte, w.nextRank(), 0, w.lib.world)
}

func (w *World) beatHasArrived() bool {
	w.call(w.lib.iprobe, w.previousRank(), 0, w.lib.world, address(&w.pending), w.lib.ignoreStatus)
	return w.pending != 0
}

func (w *World) receiveBeat() {
	w.call(w.lib.recv, address(&w.received), 1, w.lib.byte, w.previousRank(), 0, w.lib.world, w.lib.ignoreStatus)
	w.silence.Store(0)
}
