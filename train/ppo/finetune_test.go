package ppo

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestAnUnmovedPolicyHasNoKLFromItsStart(t *testing.T) {
	for name, words := range networks { // The frozen policy's memory must last through chunks and rollouts.
		words = relay + ".recall=1 " + words
		h := fineTuning(t, pretrained(t, words), words+" lr=0 total-timesteps=320")
		h.trainToEnd()
		if kl := h.curve(protocol.TagDivergence); !(max(slices.Max(kl), -slices.Min(kl)) < 1e-12) {
			t.Errorf("%s: the KL is %v", name, kl)
		}
	}
}

func TestALargerKLCoefKeepsThePolicyNearer(t *testing.T) {
	source := pretrained(t, ".choices=true")
	last := math.Inf(1)
	for _, coef := range []string{"0", "1", "10"} {
		h := fineTuning(t, source, ".choices=true .aim=1 lr=0.01 kl-coef="+coef)
		h.trainToEnd()
		kl := slices.Max(h.curve(protocol.TagDivergence))
		if !(kl > 0 && kl < last/2) {
			t.Errorf("kl-coef %s lets the KL reach %v, after %v", coef, kl, last)
		}
		last = kl
	}
}

func TestOnlyTheCriticLearnsDuringWarmUp(t *testing.T) {
	source := pretrained(t, ".aim=1")
	for _, optimizer := range []string{"adamw", "soap"} {
		t.Run(optimizer, func(t *testing.T) {
			expectOnlyTheCriticToLearn(t, source, ".aim=1 vf-warmup=3 weight-decay=0.1 ent-coef=0.1 optimizer="+optimizer+" ")
		})
	}
}

func expectOnlyTheCriticToLearn(t *testing.T, source *checkpoint.Checkpoint, words string) {
	t.Helper()
	start := fineTuning(t, source, words).policy.Members[0]
	for steps, actorMoves := range map[string]bool{"192": false, "256": true} {
		h := fineTuning(t, source, words+"total-timesteps="+steps)
		weights := h.trainToEnd()
		for _, tensor := range start.Net.Tensors {
			want := actorMoves || strings.HasPrefix(tensor.Name, "critic")
			if moved := !slices.Equal(tensor.Of(weights), tensor.Of(start.Net.Params)); moved != want {
				t.Errorf("after %s steps, whether %s has moved is %v", steps, tensor.Name, moved)
			}
		}
		norm := h.policy.Members[0].ObsNorm
		if norm.Count < 1000 || norm.Count != start.ObsNorm.Count || !slices.Equal(norm.Mean, start.ObsNorm.Mean) {
			t.Errorf("the normaliser went from %+v to %+v", start.ObsNorm, norm)
		}
	}
}

func TestTheActorsFirstStepAfterWarmUpIsNoLongerThanTheRate(t *testing.T) {
	const words = ".aim=1 vf-warmup=600 lr=1e-3 anneal-lr=false update-epochs=1 num-minibatches=1 total-timesteps=38464"
	h := fineTuning(t, pretrained(t, ".aim=1"), words)
	net := h.policy.Members[0].Net
	before := slices.Clone(net.LogStd.Of(net.Params))
	h.trainToEnd()
	if step := math.Abs(float64(net.LogStd.Of(net.Params)[0] - before[0])); step < 0.9e-3 || step > 1.01e-3 {
		t.Errorf("it is %v", step)
	}
}

func TestZeroInitialVF(t *testing.T) {
	for _, words := range []string{"", "norm-value=true", "norm-value=true norm-reward=false"} {
		source := pretrained(t, words+" .reward=3")
		words += " total-timesteps=64"
		h := fineTuning(t, source, words+" zero-initial-vf=true")
		h.trainToEnd()
		got := h.learners[0]
		if slices.ContainsFunc(got.Values, func(v float32) bool { return v != 0 }) {
			t.Errorf("with %q, the first values are %v", words, got.Values)
		}
		// The script's rewards ignore the actions, so a new run with no critic has the same returns.
		fresh := newHarness(t, words+" zero-initial-vf=true")
		fresh.trainToEnd()
		want := fresh.learners[0]
		sameMean := got.last.plan.ValueMean == want.last.plan.ValueMean
		sameStd := got.last.plan.ValueStd == want.last.plan.ValueStd
		if !slices.Equal(got.Returns, want.Returns) || !sameMean || !sameStd {
			t.Errorf("with %q, the first returns or their scale depend on the source's", words)
		}
	}
}

func TestFarLargerRewardsAreNotLostToTheSourcesStatistics(t *testing.T) {
	// The source has 300 times the new run's steps, so its statistics would prevail.
	const words = ".length=1 .aim=1 total-timesteps=64 "
	const larger = ".reward=0 .aim=1e6"
	source := pretrained(t, words+"total-timesteps=20k update-epochs=1")
	h := fineTuning(t, source, words+larger)
	h.trainToEnd()
	clipped := slices.DeleteFunc(slices.Clone(h.learners[0].Returns), func(y float32) bool { return y > -9.999 })
	if len(clipped) > 6 {
		t.Errorf("%d of 64 rewards are clipped", len(clipped))
	}

	const normValue = " norm-reward=false norm-value=true "
	h = fineTuning(t, pretrained(t, words+normValue+"total-timesteps=20k update-epochs=1"), words+normValue+larger)
	h.trainToEnd()
	if last := h.learners[0].last; last.plan.ValueStd < last.absReturn/4 {
		t.Errorf("returns of about %v are scaled by %v", last.absReturn, last.plan.ValueStd)
	}
}

func TestFineTuningResumesExactlyWithoutItsSource(t *testing.T) {
	for name, words := range networks {
		words = relay + ".recall=1 " + words
		source := pretrained(t, words)
		words += " kl-coef=0.5 kl-coef-decay=0.8 vf-warmup=2 norm-value=true lr=0.01 total-timesteps=320 save-interval=1 "
		whole := fineTuning(t, source, words+"workers=1")
		want := whole.trainToEnd()
		if !slices.Equal(fineTuning(t, source, words+"workers=3").trainToEnd(), want) {
			t.Errorf("%s: three workers give other weights", name)
		}
		for _, saved := range whole.saved(checkpoint.Scheduled) {
			if !slices.Equal(restored(t, saved).trainToEnd(), want) {
				t.Errorf("%s: resuming from step %d gives another run", name, saved.Step)
			}
		}
	}
}

func TestValuesSurviveAChangeOfNormValue(t *testing.T) {
	const words = ".length=0 .limit=9 .reward=3 norm-reward=false "
	for _, was := range []string{"norm-value=false", "norm-value=true"} {
		source := pretrained(t, words+was)
		var values [][]float32
		for _, is := range []string{"norm-value=false", "norm-value=true"} {
			h := fineTuning(t, source, words+is+" lr=0 total-timesteps=128")
			h.trainToEnd()
			values = append(values, h.learners[0].Values)
		}
		apart := largestDifference(values[0], values[1])
		size := float64(slices.Max(values[0]))
		near := apart < 0.3*size // An inherited scale moves a little with the first rollout.
		mustBeEqual := was == "norm-value=false"
		if !near || mustBeEqual && apart > 1e-4 {
			t.Errorf("from %s, values of up to %v are %v apart", was, size, apart)
		}
	}
}
