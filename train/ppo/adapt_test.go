package ppo

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// goal is a task of one step, whose best return is 0. For u and v drawn from ±1 it
// shows u and offset + spread·v, and pays −pay·|action − (u + weight·v)|.
type goal struct {
	offset, spread, weight, pay float64
	target                      float64
}

const goalTask = " env=Goal-v0 "

func init() {
	envs.Register("Goal-v0", func(a *envs.Args) (envs.Env, error) {
		return &goal{
			offset: a.Float("offset", 0, -1e9, 1e9),
			spread: a.Float("spread", 1, 0, 1e9),
			weight: a.Float("weight", 1, 0, 1),
			pay:    a.Float("pay", 1, 0, 1e9),
		}, nil
	})
}

func (*goal) Spec() envs.Spec {
	return envs.Spec{Observation: envs.ObservationSpace{Size: 2}, Action: envs.Box(1, -2, 2)}
}

func (g *goal) Reset(seed uint64, out []envs.Outcome) error {
	rng := rand.New(rand.NewPCG(seed, 0))
	u, v := 2*rng.Float64()-1, 2*rng.Float64()-1
	out[0].Obs[0], out[0].Obs[1] = u, g.offset+g.spread*v
	g.target = u + g.weight*v
	return nil
}

func (g *goal) Step(actions []envs.Action, out []envs.Outcome) error {
	out[0].Reward = -g.pay * math.Abs(float64(actions[0].Continuous[0])-g.target)
	out[0].Terminated = true
	return nil
}

func returnsOf(t *testing.T, p *policy.Policy) []float64 {
	t.Helper()
	e, err := p.Evaluate(t.Context(), policy.EvalOptions{Episodes: 200})
	testenv.Must(t, err)
	return e.Returns
}

// returnsOnTheOldTask plays a trainer's policy in a source's environment, by way of a checkpoint.
func (h *harness) returnsOnTheOldTask(source *checkpoint.Checkpoint) []float64 {
	h.t.Helper()
	saved, err := h.leader.checkpoint(checkpoint.Scheduled)
	testenv.Must(h.t, err)
	return returnsOf(h.t, loaded(h.t, saved, source.Timeline.Now))
}

func loaded(t *testing.T, saved *checkpoint.Checkpoint, c settings.Config) *policy.Policy {
	t.Helper()
	p, err := policy.Load(saved, c, cpu.New())
	testenv.Must(t, err)
	return p
}

func TestFineTuningLearnsATaskOfOtherRanges(t *testing.T) {
	if testing.Short() {
		t.Skip("too long for the race detector")
	}
	const (
		quick = goalTask + "hidden=16 num-steps=128 num-minibatches=4 update-epochs=6 lr=0.005 clip-vloss=false " +
			"log-std-min=-2 workers=1 eval-interval=off save-interval=off "
		normValue = " norm-reward=false norm-value=true"
	)
	for name, c := range map[string]struct {
		was, is string
		pay     float64
	}{
		"a constant input":            {".spread=0 .weight=0", "", 1},
		"a constant that is not 0":    {".spread=0 .weight=0 .offset=5", "", 1},
		"a nearly constant input":     {".spread=1e-3 .weight=1e-3", "", 1},
		"a wider input":               {"", ".spread=100", 1},
		"a distant input":             {"", ".offset=100", 1},
		"a narrow band of an input":   {"", ".spread=1e-4 .offset=1", 1},
		"smaller rewards":             {".weight=0", "", 1e-6},
		"smaller values":              {".weight=0 .pay=1e6" + normValue, normValue, 1},
		"a new input and new rewards": {".spread=0 .weight=0", "zero-initial-vf=true", 1e6},
	} {
		t.Run(name, func(t *testing.T) {
			source := pretrained(t, quick+"total-timesteps=10k "+c.was)
			h := fineTuning(t, source, fmt.Sprint(quick, "total-timesteps=30k .pay=", c.pay, " ", c.is))
			want := returnsOf(t, loaded(t, source, source.Timeline.Now))
			if !floats.EqualApprox(h.returnsOnTheOldTask(source), want, 1e-6) {
				t.Error("it does not start out as its source on the old task")
			}
			h.trainToEnd()
			final := loaded(t, h.saved(checkpoint.Final)[0], h.timeline.Now)
			if got := stat.Mean(returnsOf(t, final), nil) / c.pay; !(got > -0.05) {
				t.Errorf("the return is %v", got)
			}
		})
	}
}

func TestAnInputThatComesToLifeLeavesThePolicyAsItWas(t *testing.T) {
	source := pretrained(t, goalTask+".spread=0 .offset=5 .weight=0")
	h := fineTuning(t, source, goalTask+".weight=0 lr=0")
	h.trainToEnd()
	want := returnsOf(t, loaded(t, source, source.Timeline.Now))
	if !floats.EqualApprox(h.returnsOnTheOldTask(source), want, 1e-6) {
		t.Error("it acts otherwise on the old task")
	}
	if !floats.EqualApprox(returnsOf(t, h.policy), want, 1e-6) {
		t.Error("it heeds the new input before it has learnt to")
	}
}

func TestTheNormalizerFollowsAnInputThatDrifts(t *testing.T) {
	// A relay shows its step, and here no episode ends.
	source := pretrained(t, relay+".agents=1 .length=2")
	h := fineTuning(t, source, relay+".agents=1 .length=2000 total-timesteps=6400 eval-interval=off")
	h.trainToEnd()
	if inputs := h.learners[0].Obs; math.Abs(float64(inputs.Row(inputs.Rows - 1)[0])) > 6 {
		t.Errorf("the last step, 1,599, is read as %v", inputs.Row(inputs.Rows - 1)[0])
	}
}

func TestTheSameTaskKeepsTheSourcesNormalizer(t *testing.T) {
	source := pretrained(t, goalTask)
	h := fineTuning(t, source, goalTask)
	h.trainToEnd()
	got, want := h.policy.Members[0].ObsNorm, loaded(t, source, source.Timeline.Now).Members[0].ObsNorm
	if !reflect.DeepEqual(got, want) {
		t.Errorf("it went from %+v to %+v", want, got)
	}
}

func TestCenteringAnInputChangesNoOutput(t *testing.T) {
	// A relay shows its step, so shorter episodes make a narrow band of that input.
	for name, words := range map[string]string{"perceptron": "", "memory": withLSTM, "async": "async=true"} {
		words = relay + ".agents=1 .recall=1 " + words
		source := pretrained(t, words+" .length=60")
		words += " .length=3 num-envs=64 lr=0 clip-coef=1e-4 total-timesteps=1024 "
		// Both collect the same rollout, and one values it again after the centring.
		once := fineTuning(t, source, words+"recompute-adv=false")
		again := fineTuning(t, source, words+"recompute-adv=true")
		before := once.policy.Clone()
		once.trainToEnd()
		again.trainToEnd()
		if once.policy.Members[0].ObsNorm.Mean[0] == before.Members[0].ObsNorm.Mean[0] {
			t.Errorf("%s: the step was not centred", name)
		}
		if kl := once.curve(protocol.TagDivergence)[0]; !(math.Abs(kl) < 1e-9) {
			t.Errorf("%s: the KL is %v", name, kl)
		}
		if clipped := once.curve(protocol.TagClipFraction)[0]; clipped != 0 {
			t.Errorf("%s: a share of %v of the ratios is off", name, clipped)
		}
		if apart := largestDifference(once.learners[0].Returns, again.learners[0].Returns); !(apart < 1e-4) {
			t.Errorf("%s: the returns are %v apart", name, apart)
		}
	}
}

func TestAdaptingResumesExactlyAndRanksAgree(t *testing.T) {
	const common = relay + "num-envs=64 num-steps=16 save-interval=1 "
	for _, c := range []struct{ was, is string }{
		{".length=60", ".length=3 async=true"},
		{".length=2", ".length=60 .recall=1e6"},
	} {
		source := pretrained(t, common+c.was+" total-timesteps=4096")
		words := common + c.is + " total-timesteps=4096"
		whole := fineTuning(t, source, words)
		start := whole.policy.Clone()
		want := whole.trainToEnd()
		norm := whole.policy.Members[1].ObsNorm
		if reflect.DeepEqual(norm, start.Members[1].ObsNorm) {
			t.Errorf("%s: the normaliser did not move", c.is)
		}
		for _, saved := range whole.saved(checkpoint.Scheduled) {
			if !slices.Equal(restored(t, saved).trainToEnd(), want) {
				t.Errorf("%s: resuming from step %d gives another run", c.is, saved.Step)
			}
		}
		asLeader(t, func(group *ranks.Group) {
			shared := newHarnessOn(t, "init-from=source seed=2 "+words, source, group)
			shared.trainToEnd() // It fails if the ranks' weights differ.
			got := shared.policy.Members[1].ObsNorm
			if !floats.EqualApprox(got.Mean, norm.Mean, 1e-9) || !floats.EqualApprox(got.Var, norm.Var, 1e-9) {
				t.Errorf("%s: the ranks' normaliser is %+v, and one process's %+v", c.is, got, norm)
			}
		})
	}
}

func TestAStoredRunWithAFrozenNormalizerKeepsIt(t *testing.T) {
	// This is step 64 of 1,280, in format 1. Its source never saw the second input vary.
	data, err := os.ReadFile("testdata/frozen-normalizer.safetensors")
	testenv.Must(t, err)
	saved, err := checkpoint.Decode(data)
	testenv.Must(t, err)
	want := loaded(t, saved, saved.Timeline.Now).Members[0].ObsNorm
	for range 2 { // The second time is from a checkpoint that the first has written.
		h := restored(t, saved)
		h.trainToEnd()
		if got := h.policy.Members[0].ObsNorm; !reflect.DeepEqual(got, want) {
			t.Errorf("from step %d it went from %+v to %+v", saved.Step, want, got)
		}
		saved = h.saved(checkpoint.Scheduled)[0]
	}
}
