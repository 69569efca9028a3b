package ppo

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestEveryCheckpointResumesToTheSameEnd(t *testing.T) {
	for _, words := range []string{hopper, "env=HalfCheetah-v5 time-limit=20", "env=CartPole-v1"} {
		whole := newHarness(t, words+" save-interval=3 total-timesteps=900")
		whole.trainToEnd()
		for _, saved := range whole.saved(checkpoint.Scheduled, checkpoint.Best) {
			whole.expectSameEndFrom(words, saved)
		}
	}
}

func TestStepsPast32Bits(t *testing.T) {
	first := newHarness(t, "total-timesteps=64")
	first.trainToEnd()
	saved := first.saved(checkpoint.Final)[0]
	saved.Update = 1 << 30
	saved.Step = 64 << 30
	saved.Timeline.Now.TotalTimesteps = saved.Step + 128

	h := restored(t, saved)
	h.trainToEnd()
	updates := eventsOf[*protocol.Update](h)
	if len(updates) != 2 || updates[1].Step != 64<<30+128 || h.curve("charts/learning_rate")[1] <= 0 {
		t.Errorf("got %d updates, the last %+v", len(updates), updates[len(updates)-1])
	}
}

func TestAFailingWorkerEndsTheRunAfterACheckpoint(t *testing.T) {
	for fail, want := range map[string]string{
		"error": "the script failed",
		"panic": "the script panicked (at script.go:",
		"nan":   "observation 1 is NaN",
	} {
		const words = "norm-obs=false eval-interval=off save-interval=off workers=3 "
		h := newHarness(t, words+".fail_at=40 .fail="+fail) // in the third update
		done, err := h.runWith(t.Context(), Options{})
		if !errorContains(err, want) || done.State != protocol.Failed {
			t.Fatalf("%s: got %v", fail, err)
		}

		// The checkpoint is that of the last whole update: mended, the run goes on exactly.
		saved := h.expectStoppedAt(2)
		saved.Timeline.Now.EnvArgs = nil
		if !slices.Equal(restored(t, saved).trainToEnd(), newHarness(t, words).trainToEnd()) {
			t.Errorf("%s: the checkpoint of update %d does not resume exactly", fail, saved.Update)
		}
	}
}

func TestAnEnvironmentWithoutStateResumesWithFreshEpisodes(t *testing.T) {
	first := newHarness(t, ".saves=false save-interval=7")
	first.trainToEnd()
	h := restored(t, first.saved(checkpoint.Scheduled)[1])
	h.trainToEnd()
	h.expectOneWarning("fresh episodes")
	if longest := slices.Max(h.curve("charts/episodic_length_max")); longest != 5 {
		t.Errorf("the longest episode has %v steps, want 5", longest)
	}
}
