package ppo

import (
	"maps"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestOnlyTheSeedChangesTheWeights(t *testing.T) {
	want := newHarness(t, hopper+"workers=1").trainToEnd()
	harmless := []string{"workers=2", "workers=5", "eval-interval=1 save-interval=1 log-interval=7", "eval-interval=off"}
	for _, words := range harmless {
		if !slices.Equal(newHarness(t, hopper+words).trainToEnd(), want) {
			t.Errorf("%s changes the weights", words)
		}
	}
	if slices.Equal(newHarness(t, hopper+"seed=2").trainToEnd(), want) {
		t.Error("the seed does not change the weights")
	}

	h := newHarness(t, hopper)
	_, err := h.steer(Options{}, func() {
		h.must(protocol.Evaluate, protocol.Step, protocol.Step, protocol.Checkpoint, protocol.Evaluate, protocol.Pause)
		_, err := h.Policy(t.Context())
		testenv.Must(t, err)
		h.must(protocol.Step, protocol.Continue)
	})
	if err != nil || !slices.Equal(h.policy.Members[0].Net.Params, want) {
		t.Errorf("pausing and evaluating change the weights; %v", err)
	}
}

func TestManyEnvironmentsDoNotDependOnTheWorkersEither(t *testing.T) {
	const words = "env=CartPole-v1 num-envs=150 norm-obs=true norm-reward=true total-timesteps=4800 "
	if !slices.Equal(newHarness(t, words+"workers=1").trainToEnd(), newHarness(t, words+"workers=7").trainToEnd()) {
		t.Error("the weights differ")
	}
}

func TestResumesAndWorkersLeaveEveryNetworksBitsAlone(t *testing.T) {
	all := maps.Clone(networks)
	all["soap"] = "optimizer=soap adam-beta2=0.99 bounds-coef=0.1 update-epochs=5" + withLSTM + withImages
	for name, words := range all {
		words = relay + ".recall=1 total-timesteps=320 save-interval=1 " + words
		whole := newHarness(t, words+" workers=1")
		want := whole.trainToEnd()
		if !slices.Equal(newHarness(t, words+" workers=3").trainToEnd(), want) {
			t.Errorf("%s: three workers give other weights", name)
		}
		for _, saved := range whole.saved(checkpoint.Scheduled) {
			whole.expectSameEndFrom(name, saved)
		}
	}
}

func TestTwoCoresLearnTheSameBitsAsOne(t *testing.T) {
	for _, words := range []string{
		"env=Hopper-v5 hidden=24,16 num-steps=50 num-minibatches=3 max-grad-norm=0.1",
		".choices=true .aim=1 num-minibatches=5 gradient-accumulation=2 norm-adv=batch norm-value=true ent-coef=0.1",
		relay + "share-policy=true recompute-adv=true",
		relay + ".agents=1 .secret=3 critic-hidden=12,5 activation=elu desired-kl=0.01",
		"env=Hopper-v5 hidden=24,16 num-minibatches=8 update-epochs=3 optimizer=soap bounds-coef=1 lr=0.05",
		".reward=1e38 norm-reward=false total-timesteps=128",
	} {
		one, two := newHarness(t, "workers=1 "+words), newHarness(t, "workers=1 "+words)
		two.learners[0].UseSecondCore(cpu.New())
		sameWeights := slices.Equal(two.trainToEnd(), one.trainToEnd())
		sameMoments := slices.Equal(two.learners[0].V.Host, one.learners[0].V.Host)
		if !sameWeights || !sameMoments || two.last.EpochStats != one.last.EpochStats {
			t.Errorf("%s: two cores end with %+v, and one with %+v", words, two.last.EpochStats, one.last.EpochStats)
		}
	}
}
