package ppo

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestAFullDiskIsReportedAndTrainingGoesOn(t *testing.T) {
	h := newHarness(t, "")
	h.full = true
	done, err := h.runWith(t.Context(), Options{})
	warnings := h.notes(protocol.NoteWarning)
	if done.Step != 1280 || len(warnings) == 0 || !strings.Contains(warnings[0].Text, "no space left") {
		t.Errorf("the run ended at step %d with the warnings %v", done.Step, warnings)
	}
	if !errorContains(err, "safe in elsewhere") || done.Rescued != "elsewhere" {
		t.Errorf("a run whose result could not be saved ends with %v", err)
	}
	if states := h.rescuedStates; len(states) != 2 || states[0].Step != 1280 || states[1].Reason != checkpoint.Best {
		t.Errorf("%d checkpoints were rescued, want the end and the best", len(states))
	}
}

func TestATrainerThatCanSaveNowhereKeepsItsWeights(t *testing.T) {
	h := newHarness(t, "")
	h.full, h.fullEverywhere = true, true
	done, err := h.steer(Options{}, func() {
		h.must(protocol.Step)
		for _, op := range []protocol.Op{protocol.Stop, protocol.Continue, protocol.Stop} {
			if reply := h.do(op, ""); !reply.Failed || !strings.Contains(reply.Text, "stay in the memory") {
				t.Errorf("%s gives %+v", op, reply)
			}
		}
		h.mu.Lock()
		h.full = false
		h.mu.Unlock()
		h.must(protocol.Stop)
	})
	if err != nil || done.State != protocol.Stopped {
		t.Errorf("got %+v, %v", done, err)
	}
	if saved := h.expectStoppedAt(1); saved.Step != 64 {
		t.Errorf("step %d was saved", saved.Step)
	}
}
