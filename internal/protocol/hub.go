package protocol

import (
	"slices"
	"sync"
)

// Hub hands each event to every subscriber, and never waits for one.
type Hub struct {
	mu     sync.Mutex
	queues []*Queue
}

// Queue holds the events that one subscriber has yet to take.
type Queue struct {
	hub     *Hub
	limit   int
	events  []Event
	dropped int
}

// Subscribe returns a queue of the events from now on. Once it holds limit
// events it drops new updates, and at twice that new notes too. It always has
// room for [Done], and for the newest [Status], which replaces the old.
func (h *Hub) Subscribe(limit int) *Queue {
	h.mu.Lock()
	defer h.mu.Unlock()
	q := &Queue{hub: h, limit: limit}
	h.queues = append(h.queues, q)
	return q
}

// Publish adds an event to every queue.
func (h *Hub) Publish(event Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, q := range h.queues {
		q.push(event)
	}
}

func (q *Queue) push(event Event) {
	room := len(q.events) < 2*q.limit
	switch event.(type) {
	case *Status:
		q.events = slices.DeleteFunc(q.events, isStatus)
		room = true
	case *Update:
		room = len(q.events) < q.limit
	case *Done:
		room = true
	}
	if room {
		q.events = append(q.events, event)
	} else {
		q.dropped++
	}
}

func isStatus(event Event) bool {
	_, ok := event.(*Status)
	return ok
}

// Take empties the queue. It also returns how many events have been dropped
// since the last call.
func (q *Queue) Take() (events []Event, dropped int) {
	q.hub.mu.Lock()
	defer q.hub.mu.Unlock()
	events, dropped = q.events, q.dropped
	q.events, q.dropped = nil, 0
	return events, dropped
}

// Close ends the subscription.
func (q *Queue) Close() {
	q.hub.mu.Lock()
	defer q.hub.mu.Unlock()
	q.hub.queues = slices.DeleteFunc(q.hub.queues, func(other *Queue) bool { return other == q })
}
