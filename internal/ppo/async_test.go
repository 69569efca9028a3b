package ppo

import (
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestAsyncActsWithThePolicyOfOneUpdateBefore(t *testing.T) {
	// Only the first update moves the policy. So the second one's rollout is the only one
	// whose log-probabilities are not the learner's own.
	h := newHarness(t, "async=true .choices=true .aim=1 update-epochs=1 num-minibatches=1 lr=0.05 total-timesteps=256")
	_, err := h.steer(Options{}, func() {
		h.must(protocol.Step)
		testenv.Must(t, h.do(protocol.Set, "lr=0").Err())
		h.must(protocol.Continue)
	})
	testenv.Must(t, err)
	if kl := h.curve(protocol.TagKL); kl[1] < 1e-3 || max(kl[0], kl[2], kl[3]) > 1e-10 {
		t.Errorf("the KLs are %v", kl)
	}
}

func TestAsyncGivesTheSameBitsThroughResumesAndExtensions(t *testing.T) {
	const words = "env=Hopper-v5 async=true anneal-lr=false lr=0.01 save-interval=1 "
	whole := newHarness(t, words+"total-timesteps=384 workers=1")
	want := whole.finished()
	for _, saved := range whole.saved(checkpoint.Scheduled) {
		if !slices.Equal(restored(t, saved).finished(), want) {
			t.Errorf("resuming from step %d gives other weights", saved.Step)
		}
	}

	short := newHarness(t, words+"total-timesteps=128 workers=3")
	short.finished()
	extended := short.saved(checkpoint.Final)[0]
	_, err := extended.Timeline.Resume(extended.Step, testenv.Layer("total-timesteps=384"))
	if testenv.Must(t, err); !slices.Equal(restored(t, extended).finished(), want) {
		t.Error("extending a run gives other weights")
	}
}

func TestAsyncKeepsTheUpdateBeforeARolloutThatFails(t *testing.T) {
	h := newHarness(t, "async=true .fail_at=40 .fail=panic norm-obs=false save-interval=off")
	_, err := h.runWith(t.Context(), Options{})
	if saved := h.saved(checkpoint.Stopped); err == nil || !strings.Contains(err.Error(), "the script panicked") || len(saved) != 1 || saved[0].Update != 2 {
		t.Errorf("got %v, and %d checkpoints", err, len(saved))
	}
}
