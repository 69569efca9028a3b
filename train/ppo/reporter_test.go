package ppo

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestSPSCountsOnlyTimeSpentTraining(t *testing.T) {
	first := newHarness(t, "save-interval=10")
	first.trainToEnd()
	saved := first.saved(checkpoint.Scheduled)[1]
	saved.Trained = time.Hour

	h := restored(t, saved)
	done, err := h.runWith(t.Context(), Options{})
	testenv.Must(t, err)
	if sps := done.Metrics.Get(protocol.TagSPS); math.Abs(sps*3600/1280-1) > 0.01 {
		t.Errorf("the run's SPS is %v, want 1,280 steps in about an hour", sps)
	}
	m := eventsOf[*protocol.Update](h)[0].Metrics
	seconds := m.Get("charts/collection_time") + m.Get("charts/learning_time")
	if steps := m.Get(protocol.TagSPS) * seconds; math.Abs(steps-64) > 1e-6 {
		t.Errorf("the first update's SPS counts %v steps", steps)
	}
}

func TestHealthWaitsForEnoughEpisodes(t *testing.T) {
	// Whether an episode pays is a coin's toss, so the first returns are all or nothing.
	const words = relay + ".agents=1 .length=8 .recall=1000 lr=0 num-envs=1 num-steps=8 total-timesteps=400 "
	for seed := range 60 {
		h := newHarness(t, fmt.Sprint(words, "seed=", seed))
		h.trainToEnd()
		for _, note := range h.notes(protocol.NoteWarning) {
			if strings.Contains(note.Text, "the return fell") {
				t.Errorf("seed %d: %s", seed, note.Text)
			}
		}
	}
}
