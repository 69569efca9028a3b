package ppo

import (
	"math"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

func TestMixedActionsAreLearned(t *testing.T) {
	h := newHarness(t, ".choices=true .aim=1 .reward=0 lr=0.01 total-timesteps=10k")
	h.trainToEnd()
	// Five steps at random lose about 10, and perfect ones nothing.
	if got := h.evaluator.latest.Metrics.Get(protocol.TagEvalReturn); got < -0.5 {
		t.Errorf("the return is %v", got)
	}
}

func TestTheCriticLearnsAnEndlessEpisodesValue(t *testing.T) {
	// Only a time limit ends these episodes, so every step is worth 1/(1 − γ) = 5. The
	// critic is linear because the final observation is one that it never trains on.
	const endless = ".length=0 .limit=3 gamma=0.8 norm-reward=false "
	h := newHarness(t, endless+"hidden=none clip-vloss=false lr=0.02 max-grad-norm=off total-timesteps=20k")
	h.trainToEnd()
	if values := h.learners[0].Values; slices.Min(values) < 4.8 || slices.Max(values) > 5.2 {
		t.Errorf("the values are %v to %v", slices.Min(values), slices.Max(values))
	}
}

func TestGorgoniaTrainsTheSameWeights(t *testing.T) {
	const words = "env=Hopper-v5 total-timesteps=256 ent-coef=0.01 lr=3e-3 "
	initial := slices.Clone(newHarness(t, words).policy.Members[0].Net.Params)
	native := newHarness(t, words).trainToEnd()
	gorgonia := newHarness(t, words+"backend=gorgonia").trainToEnd()
	apart := largestDifference(native, gorgonia)
	moved := largestDifference(native, initial)
	if moved < 0.01 || apart > 1e-3*moved {
		t.Errorf("the weights moved by %v, and differ by %v", moved, apart)
	}
}

func TestANormalizedCriticLearnsHugeValues(t *testing.T) {
	// Step t of 5 is worth (5 − t)·1e5, which a critic could never reach by steps of 0.01.
	const undiscounted = ".reward=1e5 norm-reward=false gamma=1 gae-lambda=1 "
	h := newHarness(t, undiscounted+"norm-value=true clip-vloss=false lr=0.01 num-steps=15 total-timesteps=40k")
	h.trainToEnd()
	for step, value := range h.learners[0].Values[:5] {
		if want := float64(5-step) * 1e5; math.Abs(float64(value)-want) > 1e4 {
			t.Errorf("step %d is valued at %v, want %v", step, value, want)
		}
	}
}

func TestOnlyMemoryRecallsACue(t *testing.T) {
	const words = relay + ".recall=50 num-envs=16 total-timesteps=15k lr=0.01 update-epochs=4 " +
		"num-eval-runs=200 eval-interval=off "
	for network, want := range map[string]float64{
		"":       0.5,
		withLSTM: 1,
		withLSTM + withImages + ".blind=true share-policy=true": 1,
	} {
		h := newHarness(t, words+network)
		done, err := h.runWith(t.Context(), Options{})
		testenv.Must(t, err)
		for _, tag := range []string{"eval/env/recalled", "eval/agent_0/env/recalled", "eval/agent_1/env/recalled"} {
			if got := done.Metrics.Get(tag); !(math.Abs(got-want) < 0.12) {
				t.Errorf("with %q, %s is %v, want %v", network, tag, got, want)
			}
		}
	}
}
