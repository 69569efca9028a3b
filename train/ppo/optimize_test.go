package ppo

import (
	"math"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestTheRatioStartsAtOne(t *testing.T) {
	h := newHarness(t, ".choices=true update-epochs=1 num-minibatches=1")
	h.trainToEnd()
	for _, kl := range h.curve("losses/old_approx_kl") {
		if math.IsNaN(kl) || math.Abs(kl) > 1e-6 {
			t.Fatalf("the mean log-ratio before any step is %v", kl)
		}
	}
}

func TestTheRatioIsOneBeforeTheFirstStep(t *testing.T) {
	for name, words := range networks {
		// With a rate of 0, every minibatch is as the first. A ratio further off than clip-coef counts as clipped.
		h := newHarness(t, relay+"lr=0 clip-coef=1e-4 total-timesteps=320 "+words)
		for _, m := range h.policy.Members { // The first policy hardly depends on its input.
			head := m.Net.Actor[len(m.Net.Actor)-1].Weight.Of(m.Net.Params)
			for i := range head {
				head[i] *= 300
			}
			m.Net.Refresh()
		}
		h.rollout.SyncWeights()
		h.trainToEnd()
		if slices.Max(h.curve(protocol.TagClipFraction)) != 0 {
			t.Errorf("%s: the shares of ratios that are off are %v", name, h.curve(protocol.TagClipFraction))
		}
	}
}

func TestRemaindersAreSpreadOverMinibatches(t *testing.T) {
	h := newHarness(t, "num-envs=1 num-steps=65 num-minibatches=8 update-epochs=1 total-timesteps=65")
	var sizes []int
	var rows []int32
	spyOn(h.algorithm, func(_ []float32, batch *device.Minibatch) {
		sizes = append(sizes, len(batch.Rows))
		rows = append(rows, batch.Rows...)
	})
	h.trainToEnd()
	if len(sizes) != 8 || slices.Min(sizes) != 8 || slices.Max(sizes) != 9 {
		t.Errorf("the sizes are %v", sizes)
	}
	if slices.IsSorted(rows) {
		t.Error("the rows were not shuffled")
	}
	slices.Sort(rows)
	if distinct := len(slices.Compact(rows)); distinct != 65 {
		t.Errorf("%d of 65 rows were trained on", distinct)
	}
}

func TestMinibatchesOfOneSampleAreFinite(t *testing.T) {
	h := newHarness(t, "num-minibatches=64 total-timesteps=128")
	h.trainToEnd()
	if skipped := h.curve(protocol.TagSkippedSteps); slices.Max(skipped) != 0 || h.learners[0].Steps != 256 {
		t.Errorf("%v steps were skipped", skipped)
	}
}

func TestAdvantagesAreNormalizedOverTheirScope(t *testing.T) {
	for scope, wantWhole := range map[string]bool{"minibatch": false, "batch": true} {
		h := newHarness(t, "total-timesteps=64 norm-adv="+scope)
		spyOn(h.algorithm, func(_ []float32, batch *device.Minibatch) {
			rows := batch.Rows
			if wantWhole {
				rows = h.learners[0].Order.Host
			}
			var sum, squares float64
			for _, row := range rows {
				advantage := normalizedAdvantage(batch, row)
				sum += advantage
				squares += advantage * advantage
			}
			if math.Abs(sum) > 1e-6 || math.Abs(squares-float64(len(rows)-1)) > 1e-4 {
				t.Errorf("%s: the sum is %v, and that of squares %v", scope, sum, squares)
			}
		})
		h.trainToEnd()
	}
}

func TestAccumulatingEqualsOneLargerMinibatch(t *testing.T) {
	const words = "env=Hopper-v5 norm-adv=batch num-steps=17 total-timesteps=68 lr=0.01 "
	whole := newHarness(t, words+"num-minibatches=2").trainToEnd()
	parts := newHarness(t, words+"num-minibatches=6 gradient-accumulation=3").trainToEnd()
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
		h.trainToEnd()
		stopped := h.curve("debug/kl_early_stopped")[0]
		if h.learners[0].Steps != want.steps || stopped != want.stopped {
			t.Errorf("%s: %d steps, and kl_early_stopped is %v", words, h.learners[0].Steps, stopped)
		}
	}
}

func TestRecomputeAdvRefreshesValuesEachEpoch(t *testing.T) {
	for words, want := range map[string]int{"recompute-adv=true": 3, "recompute-adv=false": 1} {
		h := newHarness(t, "total-timesteps=64 update-epochs=3 "+words)
		var values, advantages []float32
		spyOn(h.algorithm, func(_ []float32, batch *device.Minibatch) {
			values = append(values, batch.Values[0])
			advantages = append(advantages, batch.Advantages[0])
		})
		h.trainToEnd()
		if len(slices.Compact(values)) != want || len(slices.Compact(advantages)) != want {
			t.Errorf("%s: saw the values %v", words, values)
		}
	}
}

func TestANaNStepIsDiscardedAndCounted(t *testing.T) {
	h := newHarness(t, "gradient-accumulation=2 total-timesteps=128")
	calls := 0
	spyOn(h.algorithm, func(grads []float32, _ *device.Minibatch) {
		calls++
		if calls == 1 { // The second half of this step is good, and must go too.
			grads[3] = float32(math.NaN())
		}
	})
	weights := h.trainToEnd()
	if math.IsNaN(float64(slices.Max(weights))) {
		t.Error("the NaN reached the weights")
	}
	skipped := h.curve(protocol.TagSkippedSteps)
	if !slices.Equal(skipped, []float64{1, 0}) || h.learners[0].Steps != 3 {
		t.Errorf("skipped %v, and took %d steps", skipped, h.learners[0].Steps)
	}
	h.expectOneWarning("skipped")
}

func TestLastingNaNsEndTheRunWithItsCheckpointsIntact(t *testing.T) {
	h := newHarness(t, "save-interval=1")
	spyOn(h.algorithm, func(grads []float32, _ *device.Minibatch) {
		if h.updates >= 4 {
			grads[0] = float32(math.Inf(1))
		}
	})
	done, err := h.runWith(t.Context(), Options{})
	if !errorContains(err, "diverged") || done.State != protocol.Failed {
		t.Errorf("the run is %s, with the error %v", done.State, err)
	}
	saved := h.saved(checkpoint.Scheduled, checkpoint.Stopped, checkpoint.Final)
	if last := saved[len(saved)-1]; last.Update != 4 {
		t.Errorf("the last checkpoint is of update %d, want 4", last.Update)
	}
}

func TestSOAPOutlivesANaNStep(t *testing.T) {
	h := newHarness(t, "env=Hopper-v5 optimizer=soap total-timesteps=256")
	calls := 0
	spyOn(h.algorithm, func(grads []float32, _ *device.Minibatch) {
		calls++
		if calls == 3 {
			grads[3] = float32(math.NaN())
		}
	})
	weights := h.trainToEnd()
	state := slices.Concat(weights, h.learners[0].M.Host, h.learners[0].SOAP[0].Inputs.Covariance.Host)
	if math.IsNaN(float64(slices.Max(state))) || h.learners[0].Steps != int64(calls-1) {
		t.Errorf("%d of %d steps were taken, and the largest value is %v", h.learners[0].Steps, calls, slices.Max(state))
	}
}

func TestTheNoiseFadesNoFasterThanLogStdFall(t *testing.T) {
	const words = "env=Dial-v0 scale-actions=true lr=0.02 anneal-lr=false total-timesteps=6400 "
	free, limited := newHarness(t, words), newHarness(t, words+"log-std-fall=0.5")
	free.trainToEnd()
	limited.trainToEnd()
	stds := limited.curve(protocol.TagActionStd)
	for update, std := range stds {
		if floor := math.Exp(-0.5 * float64(update) / float64(len(stds))); std < floor-1e-6 {
			t.Errorf("update %d has a deviation of %v, under %v", update, std, floor)
		}
	}
	last := len(stds) - 1
	if unlimited := free.curve(protocol.TagActionStd)[last]; stds[last] > 0.65 || unlimited > 0.5 {
		t.Errorf("the deviation ends at %v, and with no limit at %v", stds[last], unlimited)
	}
}
