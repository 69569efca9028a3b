package protocol

import (
	"testing"
)

func TestAFullQueueKeepsWhatMatters(t *testing.T) {
	var hub Hub
	q, closed := hub.Subscribe(3), hub.Subscribe(3)
	closed.Close()
	status, done := &Status{Step: 2}, new(Done)
	hub.Publish(&Status{Step: 1})
	for range 5 {
		hub.Publish(new(Update))
	}
	for range 5 {
		hub.Publish(new(Note))
	}
	hub.Publish(status)
	hub.Publish(done)

	// Two updates fit beside the first status, and then three notes.
	events, dropped := q.Take()
	if len(events) != 7 || dropped != 5 || events[5] != Event(status) || events[6] != Event(done) {
		t.Errorf("got %v, with %d dropped", events, dropped)
	}
	events, _ = closed.Take()
	if events != nil {
		t.Errorf("a closed queue got %v", events)
	}
}
