// Package partner runs a job of some microseconds on a second core, in parallel with its caller.
//
// Waking a thread would take longer than the job, so the partner's goroutine spins between
// jobs. To cost a busy machine little, the caller runs a job itself if the partner has not
// started it in time, and runs all jobs itself for a while if stalls outweigh the time saved.
package partner

import (
	"cmp"
	"sync/atomic"
	"time"
)

const (
	// maxSpin is how long either side waits before it sleeps.
	maxSpin = 200 * time.Microsecond
	// maxCredit bounds the time saved that is remembered, and so what one stall may waste.
	maxCredit = 20 * time.Millisecond
	// After a net loss of time, the caller works alone for this many times as long, within these bounds.
	backoffPerLoss = 20
	minBackoff     = 200 * time.Millisecond
	maxBackoff     = time.Second
)

// The states of the job.
const (
	idle int32 = iota
	offered
	taken
	closed
)

// Partner does one job again and again. It must be closed.
type Partner struct {
	job func()

	_     [64]byte // The padding gives the fields that both cores write a cache line of their own.
	state atomic.Int32
	// A side sets its flag before it sleeps on its channel.
	partnerSleeps, callerSleeps atomic.Bool
	wake, finished              chan struct{}
	failure                     any // what the job panicked with
	_                           [64]byte

	// credit is the recent time saved, less the time lost. usual is a moving average of the time
	// that the caller's own job takes, which is also about what running in parallel saves.
	credit, usual time.Duration
	aloneUntil    time.Time
}

// New returns a partner for a job.
func New(job func()) *Partner {
	p := &Partner{job: job, wake: make(chan struct{}, 1), finished: make(chan struct{}, 1)}
	go p.serve()
	return p
}

// Close ends the partner's goroutine.
func (p *Partner) Close() {
	p.state.Store(closed)
	notify(&p.partnerSleeps, p.wake)
}

// Beside runs own and the partner's job, in parallel unless that has been losing time.
func (p *Partner) Beside(own func()) {
	start := time.Now()
	if start.Before(p.aloneUntil) {
		own()
		p.job()
		return
	}
	p.state.Store(offered)
	notify(&p.partnerSleeps, p.wake)
	own()
	if p.state.CompareAndSwap(offered, idle) {
		p.job()
		return
	}

	ready := time.Now()
	await(&p.callerSleeps, p.finished, func() bool { return p.state.Load() == idle })
	if failure := p.failure; failure != nil {
		p.failure = nil
		panic(failure)
	}
	p.account(ready.Sub(start), time.Since(ready), ready)
}

// account updates the credit after a job, and backs off if that is negative.
func (p *Partner) account(worked, waited time.Duration, now time.Time) {
	p.usual = cmp.Or(p.usual, worked)
	// The caller's own stalls count too, since the partner may have cost it its core.
	lost := waited + max(0, worked-2*p.usual)
	p.usual += (min(worked, 2*p.usual) - p.usual) / 16
	p.credit = min(p.credit+p.usual-lost, maxCredit)
	if p.credit < -maxSpin {
		backoff := min(max(-backoffPerLoss*p.credit, minBackoff), maxBackoff)
		p.aloneUntil = now.Add(backoff)
		p.credit = 0
	}
}

func (p *Partner) serve() {
	for {
		await(&p.partnerSleeps, p.wake, func() bool { return p.state.Load() != idle })
		if p.state.Load() == closed {
			return
		}
		if p.state.CompareAndSwap(offered, taken) {
			p.runJob()
			p.state.CompareAndSwap(taken, idle)
			notify(&p.callerSleeps, p.finished)
		}
	}
}

func (p *Partner) runJob() {
	defer func() { p.failure = recover() }()
	p.job()
}

// await returns once a condition holds. It spins for up to maxSpin, and then sleeps until notified.
func await(sleeps *atomic.Bool, signal <-chan struct{}, holds func() bool) {
	const pollsPerClockRead = 64
	start := time.Now()
	for polls := 1; !holds(); polls++ {
		if polls%pollsPerClockRead != 0 || time.Since(start) < maxSpin {
			continue
		}
		sleeps.Store(true)
		if !holds() { // It may have come to hold just before the flag was set.
			<-signal
		}
		sleeps.Store(false)
		start = time.Now()
	}
}

// notify wakes the other side after a change of state, if it sleeps. A signal that comes
// too late stays in the channel, and only makes a later await check its condition again.
func notify(sleeps *atomic.Bool, signal chan<- struct{}) {
	if sleeps.Load() {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}
