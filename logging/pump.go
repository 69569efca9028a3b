// Package logging takes the trainer's events where they go: TensorBoard's event
// file, the journal, and lines of text or JSON.
//
// This package is not part of ppotui's stable API, and may change.
package logging

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
)

const (
	pumpPeriod = 100 * time.Millisecond
	// queueLimit is how many events wait for a sink that has stalled.
	queueLimit = 10_000
)

// Sink is somewhere that events go.
type Sink interface {
	// Name says what the sink writes, for a warning.
	Name() string
	// Handle takes an event, and may hold its output back.
	Handle(protocol.Event)
	// Flush writes what is held back, down to the disk if durable is set. It
	// returns how many events it has had to drop since the last call.
	Flush(durable bool) (dropped int, err error)
	// Close releases the sink after its last flush.
	Close() error
}

// Pump feeds a sink on a goroutine of its own, so that the trainer never waits
// for it. It publishes a warning when the sink fails or events are lost.
type Pump struct {
	hub     *protocol.Hub
	queue   *protocol.Queue
	sink    Sink
	flushes chan chan error
	closing chan struct{}
	closed  chan struct{}

	step    int64
	err     error // the last flush's
	dropped int   // events that no warning has counted yet
}

// StartPump subscribes a sink to a hub.
func StartPump(hub *protocol.Hub, sink Sink) *Pump {
	p := &Pump{
		hub: hub, queue: hub.Subscribe(queueLimit), sink: sink,
		flushes: make(chan chan error), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	go p.run()
	return p
}

func (p *Pump) run() {
	defer close(p.closed)
	ticker := time.NewTicker(pumpPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			p.drain(false)
		case done := <-p.flushes:
			p.drain(true)
			done <- p.err
		case <-p.closing:
			p.queue.Close()
			p.drain(true)
			closeErr := p.sink.Close()
			p.err = cmp.Or(p.err, closeErr)
			return
		}
	}
}

func (p *Pump) drain(durable bool) {
	events, overflowed := p.queue.Take()
	for _, event := range events {
		if status, ok := event.(*protocol.Status); ok {
			p.step = status.Step
		}
		p.sink.Handle(event)
	}
	dropped, err := p.sink.Flush(durable)
	p.dropped += overflowed + dropped

	name := p.sink.Name()
	switch {
	case err != nil && p.err == nil:
		p.warn(fmt.Sprintf("could not write %s: %v; training goes on", name, err))
	case err == nil && p.dropped > 0:
		p.warn(fmt.Sprintf("%d events were dropped from %s while it could not keep up", p.dropped, name))
		p.dropped = 0
	}
	p.err = err
}

func (p *Pump) warn(text string) { p.hub.Publish(protocol.Warning(p.step, text)) }

// Flush waits until the events published so far are on disk, or for a timeout.
func (p *Pump) Flush(timeout time.Duration) error {
	done := make(chan error, 1)
	expired := time.After(timeout)
	select {
	case p.flushes <- done:
	case <-expired:
		return p.stalled()
	}
	select {
	case err := <-done:
		return err
	case <-expired:
		return p.stalled()
	}
}

// Close writes the remaining events and closes the sink, or gives up after a
// timeout. It returns an error if any are missing from the sink's end.
func (p *Pump) Close(timeout time.Duration) error {
	close(p.closing)
	select {
	case <-p.closed:
	case <-time.After(timeout):
		return p.stalled()
	}
	if p.err != nil {
		return fmt.Errorf("the end of %s is missing: %w", p.sink.Name(), p.err)
	}
	return nil
}

func (p *Pump) stalled() error { return fmt.Errorf("writing %s has stalled", p.sink.Name()) }
