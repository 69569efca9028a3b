package protocol

import (
	"math"
	"slices"
	"testing"
)

func TestAFullQueueKeepsWhatMatters(t *testing.T) {
	var hub Hub
	q, gone := hub.Subscribe(3), hub.Subscribe(3)
	gone.Close()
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
	if events, dropped := q.Take(); len(events) != 7 || dropped != 5 || events[5] != Event(status) || events[6] != Event(done) {
		t.Errorf("got %v, with %d dropped", events, dropped)
	}
	if events, _ := gone.Take(); events != nil {
		t.Errorf("a closed queue got %v", events)
	}
}

func TestHistograms(t *testing.T) {
	h := NewHistogram("", []float64{0, 0.5, 1.5, 30, math.NaN(), math.Inf(1)})
	if h.Min != 0 || h.Max != 30 || h.Sum != 32 || h.SumSquares != 902.5 || h.Counts[0] != 2 || h.Counts[1] != 1 || h.Counts[29] != 1 {
		t.Errorf("got %+v", h)
	}
	if h := NewHistogram("", []float32{500, 500}); !slices.Equal(h.Counts, []float64{2}) {
		t.Errorf("equal values give %+v", h)
	}
	if h := NewHistogram("", []float64{math.NaN()}); h.Counts != nil {
		t.Errorf("no values give %+v", h)
	}
}
