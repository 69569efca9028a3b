package ppo

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestTheDefaultIntervals(t *testing.T) {
	h := newHarness(t, "num-envs=1 num-steps=2 update-epochs=1 total-timesteps=50k hidden=none")
	h.trainToEnd()
	updates := eventsOf[*protocol.Update](h)
	histograms := slices.DeleteFunc(slices.Clone(updates), func(u *protocol.Update) bool { return u.Histograms == nil })
	checkpoints := h.saved(checkpoint.Scheduled, checkpoint.Final)
	evaluations := h.notes(protocol.NoteEval)
	got := fmt.Sprint(len(updates), len(histograms), len(checkpoints), len(evaluations))
	// Of 25,000 updates, 499 are logged at intervals of 1, 250 each at 2 and at 4, and the
	// 4,601 that remain at 5. Histograms also come at updates 2, 4, ... 128.
	if got != "5600 108 21 10" {
		t.Errorf("points, histograms, checkpoints and evaluations: %s", got)
	}
	if _, last := h.events[len(h.events)-1].(*protocol.Done); !last {
		t.Error("done is not the last event")
	}
}

func TestALongRunIsLoggedFromItsFirstUpdateAndWithinBounds(t *testing.T) {
	for _, total := range []string{"1280", "1M", "1e8", "1e10", "1e15"} {
		c := testenv.Config(t, "total-timesteps="+total)
		points := 0
		for update := int64(1); update <= c.Updates(); {
			points++
			interval := logInterval(&c, update)
			if interval > max(1, update/pointsPerDoubling) {
				t.Fatalf("%s steps: update %d waits %d for a point", total, update, interval)
			}
			update += interval - update%interval
		}
		if points > 15_000 {
			t.Errorf("%s steps give %d points", total, points)
		}
	}

	h := newHarness(t, "total-timesteps=1e10")
	_, err := h.steer(Options{}, func() {
		h.must(protocol.Continue)
		for len(eventsOf[*protocol.Update](h)) < 20 {
			h.must(protocol.Continue)
		}
		h.must(protocol.Stop)
	})
	testenv.Must(t, err)
	updates := eventsOf[*protocol.Update](h)
	if updates[19].Step != 20*64 {
		t.Errorf("the 20th point is at step %d", updates[19].Step)
	}
	if updates[15].Histograms == nil {
		t.Error("the 16th point has no histograms")
	}
}

func TestALongRunIsEvaluatedEarly(t *testing.T) {
	for total, want := range map[string]string{"3M": "", "50M": "1 2", "1e10": "1 2 4 8 16 32 64 128 256"} {
		c := testenv.Config(t, "num-envs=1 num-steps=1000 total-timesteps="+total)
		firstRegular := c.Updates() / usualEvaluations
		var millions []string
		for update := int64(1); update < firstRegular; update++ {
			if evaluationDue(&c, usualEvaluations, update, 0) {
				millions = append(millions, fmt.Sprint(update*c.BatchSize()/1e6))
			}
		}
		if got := strings.Join(millions, " "); got != want {
			t.Errorf("%s steps are evaluated after %q million, want %q", total, got, want)
		}
	}
}
