package ppo

import (
	"math"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestTheBestCheckpointIsTheEvaluatedPolicy(t *testing.T) {
	h := newHarness(t, ".aim=1 lr=0.02 eval-interval=2")
	h.trainToEnd()
	highest := math.Inf(-1)
	for _, note := range h.notes(protocol.NoteEval) {
		highest = max(highest, note.Metrics.Get(protocol.TagEvalReturn))
	}
	bests := h.saved(checkpoint.Best)
	again := restored(t, bests[len(bests)-1])
	_, err := again.steer(Options{Linger: true}, func() { again.must(protocol.Evaluate, protocol.Stop) })
	testenv.Must(t, err)
	got := again.evaluator.latest.Metrics.Get(protocol.TagEvalReturn)
	if got != highest || len(bests) < 2 {
		t.Errorf("the last of %d best checkpoints scores %v, want %v", len(bests), got, highest)
	}
}
