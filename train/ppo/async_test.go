package ppo

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestAsyncWeighsStepsByThePolicyOfOneUpdateBefore(t *testing.T) {
	// Only the first update moves the policy. So the second one's rollout is the only one
	// that another policy than the learner's has collected.
	const oneStep = "update-epochs=1 num-minibatches=1 "
	h := newHarness(t, oneStep+"async=true .choices=true .aim=1 num-envs=60 lr=0.05 total-timesteps=3840")
	var means, deviations []float64
	spyOn(h.algorithm, func(_ []float32, batch *device.Minibatch) {
		if batch.Rows[0] == h.learners[0].Order.Host[0] {
			var weights []float64
			for _, weight := range batch.SampleWeights {
				weights = append(weights, float64(weight))
			}
			mean, deviation := stat.MeanStdDev(weights, nil)
			means, deviations = append(means, mean), append(deviations, deviation)
		}
	})
	_, err := h.steer(Options{}, func() {
		h.must(protocol.Step)
		testenv.Must(t, h.do(protocol.Set, "lr=0").Err())
		h.must(protocol.Continue)
	})
	testenv.Must(t, err)
	// A true ratio of probabilities has a mean of 1, and its inverse a larger one.
	standardError := deviations[1] / math.Sqrt(960)
	if deviations[1] < 0.2 || math.Abs(means[1]-1) > 3*standardError {
		t.Errorf("the second update's importance weights are %v ± %v", means[1], deviations[1])
	}
	if max(deviations[0], deviations[2], deviations[3]) > 1e-5 {
		t.Errorf("the importance weights vary in other updates too: %v", deviations)
	}
	if kl := h.curve(protocol.TagKL); slices.Max(kl) > 1e-10 {
		t.Errorf("before any step, the KLs are %v", kl)
	}
}

func TestAsyncGivesTheSameBitsThroughResumesAndExtensions(t *testing.T) {
	const words = "env=Hopper-v5 async=true anneal-lr=false lr=0.01 save-interval=1 "
	whole := newHarness(t, words+"total-timesteps=384 workers=1")
	want := whole.trainToEnd()
	for _, saved := range whole.saved(checkpoint.Scheduled) {
		if !slices.Equal(restored(t, saved).trainToEnd(), want) {
			t.Errorf("resuming from step %d gives other weights", saved.Step)
		}
	}

	short := newHarness(t, words+"total-timesteps=128 workers=3")
	short.trainToEnd()
	extended := short.saved(checkpoint.Final)[0]
	_, err := extended.Timeline.Resume(extended.Step, testenv.Layer("total-timesteps=384"))
	testenv.Must(t, err)
	if !slices.Equal(restored(t, extended).trainToEnd(), want) {
		t.Error("extending a run gives other weights")
	}
}

func TestAsyncKeepsTheUpdateBeforeARolloutThatFails(t *testing.T) {
	h := newHarness(t, "async=true .fail_at=40 .fail=panic norm-obs=false save-interval=off")
	_, err := h.runWith(t.Context(), Options{})
	if !errorContains(err, "the script panicked") {
		t.Errorf("got %v", err)
	}
	h.expectStoppedAt(2)
}
