package ppo

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/checkpoint"
)

const rover = "env=" + testenv.Rover + " "

// trainWithEdit trains to the end, with an edit and an evaluation after some updates.
func (h *harness) trainWithEdit(updates int, edit string) {
	h.t.Helper()
	_, err := h.steer(Options{}, func() {
		h.must(slices.Repeat([]protocol.Op{protocol.Step}, updates)...)
		h.must(protocol.Evaluate)
		testenv.Must(h.t, h.do(protocol.Set, edit).Err())
		h.must(protocol.Evaluate, protocol.Continue)
	})
	testenv.Must(h.t, err)
}

func TestARewardWeightTakesEffectInEveryInstanceAtTheNextUpdate(t *testing.T) {
	check := func(words string, group *ranks.Group) {
		h := newHarnessOn(t, rover+"num-steps=20 eval-interval=off "+words, nil, group)
		h.trainWithEdit(2, "reward_alive=3")
		if got := h.curve(protocol.TagReturn)[:4]; !slices.Equal(got, []float64{10, 10, 30, 30}) {
			t.Errorf("with %q and %d ranks, the returns are %v", words, group.Size(), got)
		}
		evaluations := h.notes(protocol.NoteEval)
		before := evaluations[0].Metrics.Get(protocol.TagEvalReturn)
		after := evaluations[1].Metrics.Get(protocol.TagEvalReturn)
		if before != 10 || after != 30 {
			t.Errorf("with %q, the evaluations give %v and %v", words, before, after)
		}
	}
	for _, words := range []string{"workers=3", "async=true", "num-envs=1 one-instance=true"} {
		check(words, nil)
	}
	for _, words := range []string{"", "async=true"} {
		asLeader(t, func(group *ranks.Group) { check(words, group) })
	}
}

func TestEveryCheckpointResumesAcrossAnEditOfARewardWeight(t *testing.T) {
	for _, words := range []string{"", "async=true"} {
		edited := newHarness(t, rover+"lr=0.01 total-timesteps=384 save-interval=1 "+words)
		edited.trainWithEdit(3, "reward-motor-effort=-2")
		for _, saved := range edited.saved(checkpoint.Scheduled) {
			saved.Timeline.Adopt(saved.Step, edited.timeline.Start.Schedule)
			edited.expectSameEndFrom(words, saved)
		}
	}
}

func TestTheBestCheckpointIsScoredByThePresentRewardWeights(t *testing.T) {
	h := newHarness(t, rover+"lr=0.02 eval-interval=2 .reward_alive=50")
	h.trainWithEdit(2, "reward-alive=1 reward-motor-effort=1")
	best := h.saver.best
	if best.Update <= 2 || *best.EvalReturn > 20 || !hasNote(h.notes(protocol.NoteInfo), "by the new reward weights") {
		t.Errorf("the best checkpoint is of update %d, and scores %v", best.Update, *best.EvalReturn)
	}
}

func TestALowerRewardWeightIsNoCollapse(t *testing.T) {
	h := newHarness(t, rover+"lr=0 total-timesteps=6400 eval-interval=off")
	h.trainWithEdit(30, "reward-alive=0.01")
	if hasNote(h.notes(protocol.NoteWarning), "the return fell") {
		t.Error("Health has found a collapse")
	}
}

func TestAnEnvironmentsNotesAreGivenOnce(t *testing.T) {
	h := newHarness(t, rover+"total-timesteps=128")
	h.trainToEnd()
	if notes := h.notes(protocol.NoteEnv); len(notes) != 1 || notes[0].Text != "the rover has no wheels" {
		t.Errorf("the notes are %v", notes)
	}
}
