package ppo

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

func largestDifference(a, b []float32) (worst float64) {
	for i := range a {
		worst = max(worst, math.Abs(float64(a[i]-b[i])))
	}
	return worst
}

// spy is a backend that lets a test see, or spoil, each minibatch.
type spy struct {
	model.Backend
	after func(grads []float32, batch *device.Minibatch)
}

func (s spy) Accumulate(grads []float32, batch *device.Minibatch) error {
	err := s.Backend.Accumulate(grads, batch)
	s.after(grads, batch)
	return err
}

func TestMixedActionsAreLearned(t *testing.T) {
	h := newHarness(t, ".choices=true .aim=1 .reward=0 lr=0.01 total-timesteps=10k")
	h.finished()
	// Five steps at random lose about 10, and perfect ones nothing.
	if got := h.evaluator.latest.Metrics.Get(protocol.TagEvalReturn); got < -0.5 {
		t.Errorf("the return is %v", got)
	}
}

func TestTheCriticLearnsAnEndlessEpisodesValue(t *testing.T) {
	// Only a time limit ends these episodes, so every step is worth 1/(1 − γ) = 5. The
	// critic is linear because the final observation is one that it never trains on.
	h := newHarness(t, ".length=0 .limit=3 hidden=none gamma=0.8 norm-reward=false clip-vloss=false lr=0.02 max-grad-norm=off total-timesteps=20k")
	h.finished()
	if values := h.learners[0].Values; slices.Min(values) < 4.8 || slices.Max(values) > 5.2 {
		t.Errorf("the values are %v to %v", slices.Min(values), slices.Max(values))
	}
}

func TestTheRatioStartsAtOne(t *testing.T) {
	h := newHarness(t, ".choices=true update-epochs=1 num-minibatches=1")
	h.finished()
	for _, kl := range h.curve("losses/old_approx_kl") {
		if math.IsNaN(kl) || math.Abs(kl) > 1e-6 {
			t.Fatalf("the mean log-ratio before any step is %v", kl)
		}
	}
}

func TestGorgoniaTrainsTheSameWeights(t *testing.T) {
	const words = "env=Hopper-v5 total-timesteps=256 ent-coef=0.01 lr=3e-3 "
	initial := slices.Clone(newHarness(t, words).policy.Members[0].Net.Params)
	native, gorgonia := newHarness(t, words).finished(), newHarness(t, words+"backend=gorgonia").finished()
	if apart, moved := largestDifference(native, gorgonia), largestDifference(native, initial); moved < 0.01 || apart > 1e-3*moved {
		t.Errorf("the weights moved by %v, and differ by %v", moved, apart)
	}
}

func TestRemaindersAreSpreadOverMinibatches(t *testing.T) {
	h := newHarness(t, "num-envs=1 num-steps=65 num-minibatches=8 update-epochs=1 total-timesteps=65")
	var sizes []int
	var rows []int32
	h.learners[0].Backend = spy{h.learners[0].Backend, func(_ []float32, batch *device.Minibatch) {
		sizes, rows = append(sizes, len(batch.Rows)), append(rows, batch.Rows...)
	}}
	h.finished()
	shuffled := !slices.IsSorted(rows)
	slices.Sort(rows)
	if len(sizes) != 8 || slices.Min(sizes) != 8 || slices.Max(sizes) != 9 || len(slices.Compact(rows)) != 65 || !shuffled {
		t.Errorf("the sizes are %v", sizes)
	}
}

func TestMinibatchesOfOneSampleAreFinite(t *testing.T) {
	h := newHarness(t, "num-minibatches=64 total-timesteps=128")
	h.finished()
	if skipped := h.curve(protocol.TagSkippedSteps); slices.Max(skipped) != 0 || h.learners[0].Steps != 256 {
		t.Errorf("%v steps were skipped", skipped)
	}
}

func TestAdvantagesAreNormalizedOverTheirScope(t *testing.T) {
	for scope, wantWhole := range map[string]bool{"minibatch": false, "batch": true} {
		h := newHarness(t, "total-timesteps=64 norm-adv="+scope)
		h.learners[0].Backend = spy{h.learners[0].Backend, func(_ []float32, batch *device.Minibatch) {
			rows := batch.Rows
			if wantWhole {
				rows = h.learners[0].Order.Host
			}
			var sum, squares float64
			for _, row := range rows {
				a := (float64(batch.Advantages[row]) - batch.Control[0].AdvantageShift) * batch.Control[0].AdvantageScale
				sum, squares = sum+a, squares+a*a
			}
			if math.Abs(sum) > 1e-6 || math.Abs(squares-float64(len(rows)-1)) > 1e-4 {
				t.Errorf("%s: the sum is %v, and that of squares %v", scope, sum, squares)
			}
		}}
		h.finished()
	}
}

func TestAccumulatingEqualsOneLargerMinibatch(t *testing.T) {
	const words = "env=Hopper-v5 norm-adv=batch num-steps=17 total-timesteps=68 lr=0.01 "
	whole := newHarness(t, words+"num-minibatches=2").finished()
	parts := newHarness(t, words+"num-minibatches=6 gradient-accumulation=3").finished()
	if apart := largestDifference(whole, parts); apart > 1e-5 {
		t.Errorf("the weights differ by %v", apart)
	}
}

func TestTargetKLStopsTheEpochs(t *testing.T) {
	for words, want := range map[string]struct {
		steps   int64
		stopped float64
	}{"target-kl=1e-9": {2, 1}, "target-kl=10": {10, 0}} {
		h := newHarness(t, "total-timesteps=64 update-epochs=5 lr=0.01 "+words)
		h.finished()
		if stopped := h.curve("debug/kl_early_stopped")[0]; h.learners[0].Steps != want.steps || stopped != want.stopped {
			t.Errorf("%s: %d steps, and kl_early_stopped is %v", words, h.learners[0].Steps, stopped)
		}
	}
}

func TestRecomputeAdvRefreshesValuesEachEpoch(t *testing.T) {
	for words, want := range map[string]int{"recompute-adv=true": 3, "recompute-adv=false": 1} {
		h := newHarness(t, "total-timesteps=64 update-epochs=3 "+words)
		var values, advantages []float32
		h.learners[0].Backend = spy{h.learners[0].Backend, func(_ []float32, batch *device.Minibatch) {
			values, advantages = append(values, batch.Values[0]), append(advantages, batch.Advantages[0])
		}}
		h.finished()
		if len(slices.Compact(values)) != want || len(slices.Compact(advantages)) != want {
			t.Errorf("%s: saw the values %v", words, values)
		}
	}
}

func TestANaNStepIsDiscardedAndCounted(t *testing.T) {
	h, calls := newHarness(t, "gradient-accumulation=2 total-timesteps=128"), 0
	h.learners[0].Backend = spy{h.learners[0].Backend, func(grads []float32, _ *device.Minibatch) {
		if calls++; calls == 1 { // The second half of this step is good, and must go too.
			grads[3] = float32(math.NaN())
		}
	}}
	weights := h.finished()
	if skipped := h.curve(protocol.TagSkippedSteps); !slices.Equal(skipped, []float64{1, 0}) || h.learners[0].Steps != 3 || math.IsNaN(float64(slices.Max(weights))) {
		t.Errorf("skipped %v, and took %d steps", skipped, h.learners[0].Steps)
	}
	if warnings := h.notes(protocol.NoteWarning); len(warnings) != 1 || !strings.Contains(warnings[0].Text, "skipped") {
		t.Errorf("the warnings are %v", warnings)
	}
}

func TestLastingNaNsEndTheRunWithItsCheckpointsIntact(t *testing.T) {
	h := newHarness(t, "save-interval=1")
	h.learners[0].Backend = spy{h.learners[0].Backend, func(grads []float32, _ *device.Minibatch) {
		if h.updates >= 4 {
			grads[0] = float32(math.Inf(1))
		}
	}}
	done, err := h.runWith(t.Context(), Options{})
	saved := h.saved(checkpoint.Scheduled, checkpoint.Stopped, checkpoint.Final)
	if err == nil || !strings.Contains(err.Error(), "diverged") || done.State != protocol.Failed || saved[len(saved)-1].Update != 4 {
		t.Errorf("got %v, with the last checkpoint at update %d", err, saved[len(saved)-1].Update)
	}
}

func TestTwoCoresLearnTheSameBitsAsOne(t *testing.T) {
	for _, words := range []string{
		"env=Hopper-v5 hidden=24,16 num-steps=50 num-minibatches=3 max-grad-norm=0.1",
		".choices=true .aim=1 num-minibatches=5 gradient-accumulation=2 norm-adv=batch norm-value=true ent-coef=0.1",
		relay + "share-policy=true recompute-adv=true",
		".reward=1e38 norm-reward=false total-timesteps=128",
	} {
		one, two := newHarness(t, "workers=1 "+words), newHarness(t, "workers=1 "+words)
		two.learners[0].UseSecondCore(cpu.New())
		if !slices.Equal(two.finished(), one.finished()) || !slices.Equal(two.learners[0].V.Host, one.learners[0].V.Host) || two.last.EpochStats != one.last.EpochStats {
			t.Errorf("%s: two cores end with %+v, and one with %+v", words, two.last.EpochStats, one.last.EpochStats)
		}
	}
}

func TestUpdatesAllocateNothing(t *testing.T) {
	for _, words := range []string{"env=Hopper-v5 workers=2 time-limit=7 recompute-adv=true", "env=CartPole-v1 workers=1", "env=Hopper-v5 async=true"} {
		h := newHarness(t, words)
		checkHealth := newReporter(h.algorithm, h, func(protocol.Event) {}).checkHealth
		update := func() { testenv.Must(t, h.leader.update(checkHealth)) }
		update()
		if n := testing.AllocsPerRun(10, update); n != 0 {
			t.Errorf("%s: %v allocations an update", words, n)
		}
	}
}

func TestARunTooLargeForMemoryIsRefused(t *testing.T) {
	for words, want := range map[string]string{
		"num-envs=1000 num-steps=100k":    "lower num-envs or num-steps",
		"hidden=8192,8192":                "lower hidden",
		"num-envs=64 num-steps=2048 lr=0": "",
	} {
		c := testenv.Config(t, "env=Hopper-v5 "+words)
		spec, err := policy.Describe(&c)
		testenv.Must(t, err)
		if err := checkMemory(&c, spec, nil, 1<<30); (err != nil) != (want != "") || err != nil && (!usage.Is(err) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v", words, err)
		}
	}
}

// BenchmarkUpdate is for profiling whole updates, from the start of training.
func BenchmarkUpdate(b *testing.B) {
	for _, c := range []struct{ name, settings string }{
		{"Hopper", "env=Hopper-v5 num-envs=1 num-steps=2048 num-minibatches=32 update-epochs=10 hidden=64,64"},
		{"Ant", "env=Ant-v5 num-envs=8 num-steps=256 num-minibatches=8 update-epochs=5 hidden=64,64"},
		{"Humanoid", "env=Humanoid-v5 num-envs=32 num-steps=256 num-minibatches=16 update-epochs=5 hidden=128,128"},
	} {
		b.Run(c.name, func(b *testing.B) {
			config := testenv.Config(b, c.settings+" total-timesteps=1B")
			trainer, err := New(config, nil, nil)
			testenv.Must(b, err)
			defer trainer.Close()
			b.ReportAllocs()
			for b.Loop() {
				testenv.Must(b, trainer.leader.update(func() {}))
			}
			b.ReportMetric(float64(config.NumEnvs*config.NumSteps*b.N)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}
