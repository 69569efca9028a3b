package ppo

import (
	"math"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/train/policy"
)

// outputsFor returns the first network's distribution, next state and value for a vector.
func outputsFor(t *testing.T, p *policy.Policy, vector ...float64) (acting []float32, value float32) {
	t.Helper()
	member := p.Members[0]
	inputs := member.Net.NewInputs(1)
	member.Input(&inputs, 0, &policy.Agent{Outcome: &envs.Outcome{Obs: vector}})
	values := make([]float32, 1)
	distribution, err := model.NewActor(member.Net).Act(values, inputs)
	testenv.Must(t, err)
	return slices.Concat(distribution.Data, inputs.States.Data), values[0]
}

func TestTheActorNeverReadsTheCriticsOwnValues(t *testing.T) {
	for _, words := range []string{"", "encoder-size=5 norm-obs=false", withLSTM, withLSTM + withImages} {
		h := newHarness(t, relay+".secret=3 .recall=1 total-timesteps=256 "+words)
		h.trainToEnd()
		acting, value := outputsFor(t, h.policy, 1, 0, 3, 3)
		_, otherValue := outputsFor(t, h.policy, 1, 0, 3, -3)
		blindActing, _ := outputsFor(t, h.policy, 1, 0, math.NaN(), math.NaN())
		if !slices.Equal(acting, blindActing) || value == otherValue {
			t.Errorf("%s: the actor gives %v and %v, and the critic %v and %v", words, acting, blindActing, value, otherValue)
		}
	}
}

// lottery pays at its only step a prize that the critic alone is shown.
type lottery struct{ prize float64 }

func init() {
	envs.Register("Lottery-v0", func(*envs.Args) (envs.Env, error) { return new(lottery), nil })
}

func (*lottery) Spec() envs.Spec {
	return envs.Spec{Observation: envs.ObservationSpace{Size: 2, CriticOnly: 1}, Action: envs.Box(1, -1, 1)}
}

func (l *lottery) Reset(seed uint64, out []envs.Outcome) error {
	l.prize = float64(seed % 10)
	out[0].Obs[1] = l.prize
	return nil
}

func (l *lottery) Step(_ []envs.Action, out []envs.Outcome) error {
	out[0].Reward = l.prize
	out[0].Terminated = true
	return nil
}

func TestTheCriticLearnsFromItsOwnValues(t *testing.T) {
	for _, words := range []string{"workers=1", "workers=2", "async=true", "backend=gorgonia", withLSTM} {
		h := newHarness(t, "env=Lottery-v0 lr=0.03 clip-vloss=false norm-value=true "+words)
		h.trainToEnd()
		if explained := h.last.explainedVariance; !(explained > 0.9) {
			t.Errorf("%s: the critic explains %v of the variance", words, explained)
		}
	}
}

func TestCenteringTheCriticsOwnInputChangesNoValue(t *testing.T) {
	for _, words := range []string{"", withLSTM} {
		words = relay + ".agents=1 .recall=1 " + words
		source := pretrained(t, words+" .secret=3")
		words += " .secret=0.3 num-envs=64 lr=0 total-timesteps=1024"
		h := fineTuning(t, source, words)
		before := h.policy.Clone()
		_, want := outputsFor(t, before, 1, 0, 0.3, 0.3)
		h.trainToEnd()
		if h.policy.Members[0].ObsNorm.Mean[3] == before.Members[0].ObsNorm.Mean[3] {
			t.Errorf("%s: the input was not centred", words)
		}
		if _, got := outputsFor(t, h.policy, 1, 0, 0.3, 0.3); math.Abs(float64(got-want)) > 1e-5 {
			t.Errorf("%s: the value has gone from %v to %v", words, want, got)
		}
		// Both collect the same rollout, and this one values it again after the centring.
		again := fineTuning(t, source, words+" recompute-adv=true")
		again.trainToEnd()
		if apart := largestDifference(h.learners[0].Returns, again.learners[0].Returns); !(apart < 1e-4) {
			t.Errorf("%s: the returns are %v apart", words, apart)
		}
	}
}
