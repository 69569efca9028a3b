// Package partner lends a goroutine a second core, for jobs of some microseconds.
//
// That is too short to wake a thread for, so the partner spins between jobs. A job that it
// has not started by the time it is needed is done by the caller, and if other programs hold
// either side up, the caller works alone for a while. So a partner costs a busy
// machine little.
package partner

import (
	"cmp"
	"sync/atomic"
	"time"
)

const (
	// longestSpin is how long either side waits before it sleeps.
	longestSpin = 200 * time.Microsecond
	// mostCredit bounds the time saved that is remembered, and so what one stall may waste.
	mostCredit = 20 * time.Millisecond
	// A loss is followed by this many times as long alone, and at least by shortestRest.
	restPerLoss  = 20
	shortestRest = 200 * time.Millisecond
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

	_     [64]byte // The two cores contend for nothing but the state.
	state atomic.Int32
	// wake and finished rouse a side that has said that it sleeps.
	partnerSleeps, callerSleeps atomic.Bool
	wake, finished              chan struct{}
	failure                     any // what the job panicked with
	_                           [64]byte

	// credit is the time saved less the time lost, lately. usual is what the
	// caller's own job takes when it is not held up, which stands for the time saved.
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
	rouse(&p.partnerSleeps, p.wake)
}

// Beside does own and the partner's job, at the same time if that pays.
func (p *Partner) Beside(own func()) {
	start := time.Now()
	if start.Before(p.aloneUntil) {
		own()
		p.job()
		return
	}
	p.state.Store(offered)
	rouse(&p.partnerSleeps, p.wake)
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

func (p *Partner) account(worked, waited time.Duration, now time.Time) {
	p.usual = cmp.Or(p.usual, worked)
	// The caller's own stalls count too, since the partner may have cost it its core.
	lost := waited + max(0, worked-2*p.usual)
	p.usual += (min(worked, 2*p.usual) - p.usual) / 16
	if p.credit = min(p.credit+p.usual-lost, mostCredit); p.credit < -longestSpin {
		p.aloneUntil, p.credit = now.Add(min(max(-restPerLoss*p.credit, shortestRest), time.Second)), 0
	}
}

func (p *Partner) serve() {
	for {
		await(&p.partnerSleeps, p.wake, func() bool { return p.state.Load() != idle })
		if p.state.Load() == closed {
			return
		}
		if p.state.CompareAndSwap(offered, taken) {
			p.attempt()
			p.state.CompareAndSwap(taken, idle)
			rouse(&p.callerSleeps, p.finished)
		}
	}
}

func (p *Partner) attempt() {
	defer func() { p.failure = recover() }()
	p.job()
}

// await spins until a condition holds, or else sleeps until it is roused and the condition holds.
func await(sleeps *atomic.Bool, signal <-chan struct{}, holds func() bool) {
	const looksPerClock = 64
	for start, looks := time.Now(), 1; !holds(); looks++ {
		if looks%looksPerClock != 0 || time.Since(start) < longestSpin {
			continue
		}
		if sleeps.Store(true); !holds() {
			<-signal
		}
		sleeps.Store(false)
		start = time.Now()
	}
}

// rouse follows a change that the other side may be asleep for. A signal that
// comes too late is left over, and only makes a later sleep look again.
func rouse(sleeps *atomic.Bool, signal chan<- struct{}) {
	if sleeps.Load() {
		select {
		case signal <- struct{}{}:
		default:
		}
	}
}
