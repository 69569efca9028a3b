package ppo

import (
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestAnEditTakesEffectAtTheNextUpdate(t *testing.T) {
	h := newHarness(t, "anneal-lr=false save-interval=off")
	_, err := h.steer(Options{}, func() {
		h.must(protocol.Step)
		if reply := h.do(protocol.Set, "lr=0.5 gamma=2"); !reply.BadInput || !strings.Contains(reply.Text, "gamma") {
			t.Errorf("a bad edit gives %+v", reply)
		}
		h.must(protocol.Step)
		testenv.Must(t, h.do(protocol.Set, "lr=0.001 update-epochs=1 minibatch-size=8").Err())
		h.must(protocol.Step, protocol.Stop)
	})
	testenv.Must(t, err)
	if rates := h.curve("charts/learning_rate"); !slices.Equal(rates, []float64{3e-4, 3e-4, 1e-3}) {
		t.Errorf("the learning rates are %v", rates)
	}
	if steps := h.learners[0].Steps; steps != 4+4+8 {
		t.Errorf("the optimiser took %d steps", steps)
	}
	if epochs := h.expectStoppedAt(3).Timeline.Now.UpdateEpochs; epochs != 1 {
		t.Errorf("the checkpoint has %d epochs, want the edit's 1", epochs)
	}
	if reply := h.do(protocol.Pause, ""); !reply.Failed {
		t.Errorf("a command after the end gives %+v", reply)
	}
}

func TestAFinishedRunCanBeExtended(t *testing.T) {
	h := newHarness(t, "total-timesteps=64")
	done, err := h.steer(Options{Linger: true}, func() {
		h.must(protocol.Step, protocol.Evaluate, protocol.Checkpoint)
		if reply := h.do(protocol.Continue, ""); !reply.BadInput {
			t.Errorf("continuing a finished run gives %+v", reply)
		}
		testenv.Must(t, h.do(protocol.Set, "total-timesteps=128").Err())
		h.must(protocol.Step, protocol.Stop)
	})
	if err != nil || done.State != protocol.Finished {
		t.Errorf("got %+v, %v", done, err)
	}
	if rates := h.curve("charts/learning_rate"); !slices.Equal(rates, []float64{3e-4, 1.5e-4}) {
		t.Errorf("the learning rates are %v", rates)
	}
}
