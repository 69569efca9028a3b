package ppo

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// These are words for [testenv.Config].
const (
	hopper     = "env=Hopper-v5 time-limit=20 num-envs=5 recompute-adv=true "
	relay      = " env=" + testenv.Relay + " "
	withLSTM   = " lstm-hidden-size=12 lstm-layers=2 seq-len=8 use-last-action-reward=true "
	withImages = " .image=20 channels=3,4 encoder-size=10 "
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

// newHarness returns a new run of [testenv.Config], on one process.
func newHarness(t *testing.T, words string) *harness {
	t.Helper()
	return newHarnessOn(t, words, nil, nil)
}

// newHarnessOn is newHarness with a source to fine-tune and a group to lead. Either may be nil.
func newHarnessOn(t *testing.T, words string, source *checkpoint.Checkpoint, group *ranks.Group) *harness {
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
	o.Store = h
	o.Fresh = h.origin == nil
	o.Publish = func(event protocol.Event) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.events = append(h.events, event)
	}
	return h.Run(ctx, o)
}

// trainToEnd trains to the end, and returns the weights.
func (h *harness) trainToEnd() []float32 {
	h.t.Helper()
	_, err := h.runWith(h.t.Context(), Options{})
	testenv.Must(h.t, err)
	return h.weights()
}

// weights returns those of all the networks.
func (h *harness) weights() []float32 {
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

// do sends a command. words are the assignments of a [protocol.Set].
func (h *harness) do(op protocol.Op, words string) protocol.Reply {
	return h.Do(h.t.Context(), protocol.Command{Op: op, Assignments: testenv.Layer(words).Values})
}

// must sends commands that have to succeed.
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

// expectStoppedAt checks that the run's end wrote one checkpoint, of an update, and returns it.
func (h *harness) expectStoppedAt(update int64) *checkpoint.Checkpoint {
	h.t.Helper()
	saved := h.saved(checkpoint.Stopped)
	if len(saved) != 1 {
		h.t.Fatalf("the end of the run wrote %d checkpoints, want 1", len(saved))
	}
	if saved[0].Update != update {
		h.t.Fatalf("the end of the run saved update %d, want %d", saved[0].Update, update)
	}
	return saved[0]
}

// expectOneWarning checks that the run gave one warning, which has some text.
func (h *harness) expectOneWarning(text string) {
	h.t.Helper()
	warnings := h.notes(protocol.NoteWarning)
	if len(warnings) != 1 || !strings.Contains(warnings[0].Text, text) {
		h.t.Errorf("the warnings are %v, want one with %q", warnings, text)
	}
}

// expectSameEndFrom checks that a run which is resumed from a checkpoint ends as this one has.
func (h *harness) expectSameEndFrom(name string, saved *checkpoint.Checkpoint) {
	h.t.Helper()
	resumed := restored(h.t, saved)
	sameWeights := slices.Equal(resumed.trainToEnd(), h.weights())
	sameReturn := resumed.rollout.Episodes.RecentReturn() == h.rollout.Episodes.RecentReturn()
	if !sameWeights || !sameReturn {
		h.t.Errorf("%s: the %s checkpoint of step %d ends elsewhere", name, saved.Reason, saved.Step)
	}
}

func errorContains(err error, text string) bool {
	return err != nil && strings.Contains(err.Error(), text)
}

// networks has each kind of run besides one perceptron's. Episodes end inside chunks.
var networks = map[string]string{
	"memory":              ".agents=1" + withLSTM,
	"whole rollout":       ".agents=1 lstm-hidden-size=5 seq-len=auto recompute-adv=true",
	"pixels alone":        ".agents=1 .blind=true" + withImages,
	"team":                "",
	"everything":          ".limit=4 .agents=3 recompute-adv=true" + withLSTM + withImages,
	"async":               ".limit=4 async=true norm-value=true recompute-adv=true" + withLSTM + withImages,
	"critic's own":        ".secret=3 critic-hidden=5,4 activation=elu desired-kl=0.01",
	"critic's own, async": ".secret=3 .limit=4 critic-hidden=none async=true norm-obs=true" + withLSTM + withImages,
	"shared":              "share-policy=true" + withLSTM + withImages,
}

// pretrained returns the last checkpoint of a short run.
func pretrained(t *testing.T, words string) *checkpoint.Checkpoint {
	t.Helper()
	h := newHarness(t, "lr=0.01 total-timesteps=320 "+words)
	h.trainToEnd()
	return h.saved(checkpoint.Final)[0]
}

// fineTuning returns a new run that starts from a source.
func fineTuning(t *testing.T, source *checkpoint.Checkpoint, words string) *harness {
	t.Helper()
	return newHarnessOn(t, "init-from=source seed=2 "+words, source, nil)
}

func largestDifference(a, b []float32) (worst float64) {
	for i := range a {
		worst = max(worst, math.Abs(float64(a[i]-b[i])))
	}
	return worst
}
