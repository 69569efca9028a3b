package ppo

import (
	"sync"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
)

const (
	// longSilence is how long the status must stand still before progress is shown.
	longSilence    = time.Second
	progressPeriod = 250 * time.Millisecond
)

// progressReporter publishes the trainer's statuses. While slow work keeps the trainer
// silent, it repeats the last from a goroutine of its own, with how far that work has come.
type progressReporter struct {
	publish func(protocol.Event)
	// sources return the progress of some activity, or nil. The first with any counts.
	sources []func() *protocol.Progress
	stopped chan struct{}
	ticking sync.WaitGroup

	mu sync.Mutex
	// last is the latest status to be published, and ownAt is when the trainer last gave one.
	last  *protocol.Status
	ownAt time.Time
}

// startProgressReporter returns a reporter, which must be stopped.
func startProgressReporter(publish func(protocol.Event), sources ...func() *protocol.Progress) *progressReporter {
	r := &progressReporter{publish: publish, sources: sources, stopped: make(chan struct{})}
	r.ticking.Go(func() {
		ticker := time.NewTicker(progressPeriod)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				r.publishProgress()
			case <-r.stopped:
				return
			}
		}
	})
	return r
}

func (r *progressReporter) stop() {
	close(r.stopped)
	r.ticking.Wait()
}

func (r *progressReporter) publishStatus(status *protocol.Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last, r.ownAt = status, time.Now()
	r.publish(status)
}

func (r *progressReporter) publishProgress() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil || time.Since(r.ownAt) < longSilence {
		return
	}
	status := *r.last
	status.Progress = r.current()
	if status.Progress != nil || r.last.Progress != nil {
		r.last = &status
		r.publish(&status)
	}
}

func (r *progressReporter) current() *protocol.Progress {
	for _, source := range r.sources {
		if progress := source(); progress != nil {
			return progress
		}
	}
	return nil
}
