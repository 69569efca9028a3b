package ppo

import (
	"math"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
)

// quickWarmUp is how long a warm-up may delay the run directory and the screen. Within it, an
// environment that fails at once leaves no run behind. A slower one is made again before
// the first update, with the same result.
const quickWarmUp = 250 * time.Millisecond

// warmUp gives the observation normaliser its first estimate, however long that takes.
func (t *Trainer) warmUp() error {
	t.reporter.note(protocol.Note{Kind: protocol.NoteInfo, Text: "warming up: measuring the range of the observations"})
	if err := t.algorithm.rollout.WarmUp(math.MaxInt64); err != nil {
		return &collectionError{err}
	}
	t.reporter.statusStale = true
	return t.leader.start()
}
