package ppo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// harness is a trainer whose store and subscriber are in memory.
type harness struct {
	*Trainer
	*algorithm
	t *testing.T

	mu     sync.Mutex
	events []protocol.Event
	files  [][]byte
	// full says that saving fails, and fullEverywhere that a rescue does too.
	full, fullEverywhere bool
	rescuedStates        []*checkpoint.Checkpoint
}

func newHarness(t *testing.T, words string) *harness {
	t.Helper()
	return sharedHarness(t, words, nil, nil)
}

func sharedHarness(t *testing.T, words string, source *checkpoint.Checkpoint, group *ranks.Group) *harness {
	t.Helper()
	trainer, err := New(testenv.Config(t, words), source, group)
	testenv.Must(t, err)
	t.Cleanup(trainer.Close)
	return &harness{Trainer: trainer, algorithm: trainer.algorithm, t: t}
}

func restored(t *testing.T, saved *checkpoint.Checkpoint) *harness {
	t.Helper()
	return restoredOn(t, saved, nil)
}

func restoredOn(t *testing.T, saved *checkpoint.Checkpoint, group *ranks.Group) *harness {
	t.Helper()
	trainer, err := Restore(saved, group)
	testenv.Must(t, err)
	t.Cleanup(trainer.Close)
	return &harness{Trainer: trainer, algorithm: trainer.algorithm, t: t}
}

func (h *harness) Save(c *checkpoint.Checkpoint) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.full {
		return "", errors.New("no space left on device")
	}
	data, err := c.Encode()
	h.files = append(h.files, data)
	return fmt.Sprint(c.Reason, c.Step), err
}

func (*harness) Path() string { return "" }

func (*harness) Check() error { return nil }

func (*harness) Copies(*settings.Config) map[string]string { return nil }

func (*harness) KeepUnevaluated([]*checkpoint.Checkpoint) error { return nil }

func (h *harness) Rescue(states []*checkpoint.Checkpoint) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.fullEverywhere {
		return "", errors.New("no space left on any device")
	}
	h.rescuedStates = states
	return "elsewhere", nil
}

func (*harness) Record(settings.Config) error { return nil }

func (*harness) Load(string) (*checkpoint.Checkpoint, string, error) {
	return nil, "", errors.ErrUnsupported
}

func (*harness) Rewind(*checkpoint.Checkpoint, string, *checkpoint.Checkpoint) (*Rewound, error) {
	return nil, errors.ErrUnsupported
}

// saved returns the checkpoints that were made for any of some reasons.
func (h *harness) saved(reasons ...checkpoint.Reason) (all []*checkpoint.Checkpoint) {
	h.t.Helper()
	for _, data := range h.files {
		c, err := checkpoint.Decode(data)
		testenv.Must(h.t, err)
		if slices.Contains(reasons, c.Reason) {
			all = append(all, c)
		}
	}
	return all
}

func (h *harness) runWith(ctx context.Context, o Options) (*protocol.Done, error) {
	o.Store, o.Fresh = h, h.origin == nil
	o.Publish = func(event protocol.Event) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.events = append(h.events, event)
	}
	return h.Run(ctx, o)
}

// finished trains to the end, and returns the weights.
func (h *harness) finished() []float32 {
	h.t.Helper()
	_, err := h.runWith(h.t.Context(), Options{})
	testenv.Must(h.t, err)
	var weights []float32
	for _, m := range h.policy.Members {
		weights = append(weights, m.Net.Params...)
	}
	return weights
}

// steer runs a script against a trainer that starts paused, and waits for its end.
func (h *harness) steer(o Options, script func()) (done *protocol.Done, err error) {
	o.Paused = true
	var running sync.WaitGroup
	running.Go(func() { done, err = h.runWith(h.t.Context(), o) })
	script()
	running.Wait()
	return done, err
}

func (h *harness) do(op protocol.Op, words string) protocol.Reply {
	return h.Do(h.t.Context(), protocol.Command{Op: op, Assignments: testenv.Layer(words).Values})
}

func (h *harness) must(ops ...protocol.Op) {
	h.t.Helper()
	for _, op := range ops {
		testenv.Must(h.t, h.do(op, "").Err())
	}
}

func eventsOf[E protocol.Event](h *harness) (all []E) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, event := range h.events {
		if e, ok := event.(E); ok {
			all = append(all, e)
		}
	}
	return all
}

func (h *harness) notes(kind protocol.NoteKind) []*protocol.Note {
	return slices.DeleteFunc(eventsOf[*protocol.Note](h), func(n *protocol.Note) bool { return n.Kind != kind })
}

// curve returns a tag's value in each update.
func (h *harness) curve(tag string) (values []float64) {
	for _, u := range eventsOf[*protocol.Update](h) {
		values = append(values, u.Metrics.Get(tag))
	}
	return values
}
