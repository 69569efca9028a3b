package history

import (
	"sync"

	"github.com/ppotui/ppotui/internal/protocol"
)

// viewerLimit is how many events wait for a viewer before it is cheaper to send
// it the history again.
const viewerLimit = 2000

// Feed keeps a live run's history, and hands it to viewers along with the
// events that follow, so that each sees all of the run and nothing twice.
type Feed struct {
	queue *protocol.Queue

	mu      sync.Mutex
	run     *Run
	viewers protocol.Hub
	// epoch counts the changes to the history that events do not carry.
	epoch int
}

// NewFeed continues a history with a hub's events. Call [Feed.Inspect] often
// enough for the subscription never to overflow.
func NewFeed(run *Run, hub *protocol.Hub) *Feed {
	const limit = 100_000
	return &Feed{run: run, queue: hub.Subscribe(limit)}
}

// catchUp applies the events that have come, and passes them on to the viewers.
func (f *Feed) catchUp() {
	events, _ := f.queue.Take()
	for _, event := range events {
		if started, ok := event.(*protocol.Started); ok && started.Curves != "" {
			_ = f.run.ImportCurves(started.Curves, started.Step) // TensorBoard's sink warns of the same failure.
			f.epoch++
		}
		f.run.Apply(event)
		f.viewers.Publish(event)
	}
}

// Inspect calls look with the run as it stands, which look must not keep.
func (f *Feed) Inspect(look func(*Run)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.catchUp()
	look(f.run)
}

// Viewer is one subscription to a feed.
type Viewer struct {
	feed  *Feed
	queue *protocol.Queue
	whole bool
	epoch int
}

// Subscribe returns a viewer of the whole history, or only of what [Run.Brief] keeps.
func (f *Feed) Subscribe(whole bool) *Viewer {
	return &Viewer{feed: f, queue: f.viewers.Subscribe(viewerLimit), whole: whole, epoch: -1}
}

// Next returns what is new since the last call. The first begins with a reset.
// There is nothing until the trainer has given its first status.
func (v *Viewer) Next() (delta Delta) {
	v.feed.Inspect(func(run *Run) {
		events, dropped := v.queue.Take()
		stale := v.epoch != v.feed.epoch || dropped > 0
		switch {
		case run.Status == nil:
			return
		case !v.whole && (stale || len(events) > 0):
			delta.Reset = run.Brief()
		case stale:
			delta.Reset = run.Clone()
		default:
			delta.Events = events
		}
		v.epoch = v.feed.epoch
	})
	return delta
}

// Close ends the subscription.
func (v *Viewer) Close() { v.queue.Close() }
