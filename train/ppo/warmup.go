package ppo

import (
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
)

// quickWarmUp is how long a warm-up may delay the run directory and the screen. Within it, an
// environment that fails at once leaves no run behind. A slower one goes on before the
// first update, with the same result.
const quickWarmUp = 250 * time.Millisecond

// warmUpQuickly does as much of the warm-up as that allows.
func (a *algorithm) warmUpQuickly() error {
	var began time.Time
	return a.rollout.WarmUp(func() bool {
		if began.IsZero() { // Making its environment does not count.
			began = time.Now()
		}
		return time.Since(began) > quickWarmUp
	})
}

// warmUp goes on with the warm-up, until it ends or a command arrives.
func (t *Trainer) warmUp() error {
	if !t.announcedWarmUp {
		t.announcedWarmUp = true
		t.reporter.note(protocol.Note{Kind: protocol.NoteInfo, Text: "warming up: measuring the range of the observations"})
	}
	collector := t.algorithm.rollout
	if err := collector.WarmUp(func() bool { return len(t.inbox.requests) > 0 }); err != nil {
		return &collectionError{err}
	}
	if collector.NeedsWarmUp() {
		return nil
	}
	t.reporter.statusStale = true
	return t.leader.start()
}
