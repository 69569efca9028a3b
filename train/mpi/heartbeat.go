package mpi

import (
	"fmt"
	"os"
	"sync/atomic"
	"time"
)

// A rank that has not been heard from for this many seconds is taken for dead. If
// this one is then stuck inside MPI, it leaves by itself a little later.
const (
	longestSilence = 15
	longestStall   = 20
)

// pulse notices a dead rank, for which MPI would wait for ever. mpirun ends such a
// job, but srun need not. Each second a rank sends the next a byte, whatever its
// trainer is busy with.
type pulse struct {
	lost  func(error)
	ticks chan struct{}
	// silence counts ticks and not time, so a job may be suspended as a whole.
	silence atomic.Int64
	// alive is the byte, which is 0 when it is the last. heard is the previous rank's.
	alive, heard byte
	waiting      int32
}

// startPulse returns a function that ends it, and leaves no byte in flight.
func (w *World) startPulse() (stop func()) {
	w.ticks, w.alive, w.heard = make(chan struct{}, 1), 1, 1
	ticker, stopped := time.NewTicker(time.Second), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
			}
			if w.silence.Add(1) > longestStall {
				w.lost(fmt.Errorf("rank %d has waited %d s in an exchange, so another rank has died; resume the run from its last checkpoint", w.rank, longestStall))
				os.Exit(1)
			}
			select {
			case w.ticks <- struct{}{}:
			default:
			}
		}
	}()
	return func() {
		if w.alive = 0; w.size > 1 {
			for w.tell(); w.heard != 0; {
				w.listen()
			}
		}
		close(stopped)
	}
}

// allow puts off the verdict on an exchange of some size, for a slow network.
func (p *pulse) allow(bytes int) {
	const bytesPerSecond = 5 << 20
	p.silence.Store(-int64(bytes / bytesPerSecond))
}

func (w *World) previous() uintptr { return uintptr((w.rank + w.size - 1) % w.size) }

func (w *World) tell() {
	w.call(w.lib.send, address(&w.alive), 1, w.lib.byte, uintptr((w.rank+1)%w.size), 0, w.lib.world)
}

func (w *World) listen() {
	w.call(w.lib.recv, address(&w.heard), 1, w.lib.byte, w.previous(), 0, w.lib.world, w.lib.ignoreStatus)
	w.silence.Store(0)
}

func (w *World) beat() {
	if w.size == 1 {
		return
	}
	for w.tell(); ; w.listen() {
		if w.call(w.lib.iprobe, w.previous(), 0, w.lib.world, address(&w.waiting), w.lib.ignoreStatus); w.waiting == 0 {
			break
		}
	}
	if w.silence.Load() > longestSilence {
		w.lost(fmt.Errorf("rank %d has been silent for %d s, so it has died; resume the run from its last checkpoint", w.previous(), longestSilence))
		w.call(w.lib.abort, w.lib.world, 1)
	}
}
