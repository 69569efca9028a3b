package rollout

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
)

const (
	remembers = " lstm-hidden-size=6 lstm-layers=2 seq-len=4 use-last-action-reward=true "
	sees      = " .image=20 channels=3,4 encoder-size=5 "
)

// relay returns a started collector for Relay, whose networks are random.
func relay(t *testing.T, words string, lockstep bool) *Collector {
	t.Helper()
	config := testenv.Config(t, "env="+testenv.Relay+" norm-obs=false norm-reward=false num-envs=1 num-minibatches=1 num-steps=12 "+words)
	spec, err := policy.Describe(&config)
	testenv.Must(t, err)
	p := policy.New(config, spec, cpu.New())
	var central device.Device
	for i, m := range p.Members {
		if m.Net.Initialize(rand.New(rand.NewPCG(uint64(i), 2)), 0.5); lockstep {
			central = cpu.New()
		}
	}
	c, err := New(p, nil, replicas(p), central)
	testenv.Must(t, err)
	t.Cleanup(c.Close)
	testenv.Must(t, c.Start())
	testenv.Must(t, c.Collect(0, 1))
	return c
}

func TestAnAgentThatEndsEarlyIsPadded(t *testing.T) {
	c := relay(t, "num-steps=7", false) // Agent 0 takes 3 steps, and agent 1 takes 5.
	c.EstimateAdvantages(1, 1)
	early, late := c.Groups[0], c.Groups[1]
	expectClose(t, "the early agent's shares", early.SampleWeights, 1, 1, 1, 0, 0, 1, 1)
	expectClose(t, "its returns", early.Returns[:5], 3, 2, 1, 0, 0)
	expectClose(t, "the late agent's shares", late.SampleWeights, 1, 1, 1, 1, 1, 1, 1)
	expectClose(t, "its returns", late.Returns[:5], 10, 8, 6, 4, 2)

	for i, e := range []*Episodes{c.AgentEpisodes[0], c.AgentEpisodes[1], c.Episodes} {
		expectClose(t, "episodes", []float32{float32(e.Returns.Count), float32(e.Returns.Mean()), float32(e.Lengths.Mean())},
			[][]float64{{1, 3, 3}, {1, 10, 5}, {1, 6.5, 5}}[i]...)
	}
}

func TestPaddingStaysOutOfTheNormalizers(t *testing.T) {
	early := relay(t, "norm-obs=true norm-reward=true num-steps=10", false).Groups[0]
	// It sees steps 0 to 2, and its discounted returns are 1 to 3.
	expectClose(t, "means", []float32{float32(early.ObsNorm.Mean[0]), float32(early.rewardScaler.norm.Mean[0])}, 1, 2)
}

func TestClippedRewardsAreLearntButWholeOnesLogged(t *testing.T) {
	c := relay(t, "num-steps=5 clip-reward=1.5", false)
	expectClose(t, "rewards", append(c.Groups[1].rewards, float32(c.AgentEpisodes[1].Returns.Mean())), 1.5, 1.5, 1.5, 1.5, 1.5, 10)
}

func TestNothingIsCarriedIntoAnEpisode(t *testing.T) {
	b := relay(t, ".agents=1 .length=8 num-steps=16 num-envs=3"+remembers, false).Groups[0]
	for row := range b.Obs.Rows {
		want := []float32{0, 0, 0, 0}
		if row%8 != 0 {
			last := b.Actions.Row(row - 1)
			want = []float32{min(max(last[0], -1), 1), 1 - last[1], last[1], 1}
		}
		if got := b.Obs.Row(row)[2:]; !slices.Equal(got, want) {
			t.Errorf("row %d recalls %v, want %v", row, got, want)
		}
		if state := b.States.Row(row / 4); row%4 == 0 && slices.Contains(state, 0) != (row%8 == 0) {
			t.Errorf("row %d starts from the state %v", row, state)
		}
	}
}

func TestABootstrapIsTheValueThatTheNextStepWouldHave(t *testing.T) {
	const words = ".agents=1 .length=100" + remembers + sees
	whole := relay(t, words, false).Groups[0]
	for name, cut := range map[string]string{"the rollout's end": "num-steps=8", "a time limit": ".limit=8"} {
		if got := relay(t, words+cut, false).Groups[0].bootstrapValues[7]; got != whole.Values[8] || got == 0 {
			t.Errorf("at %s it is %v, want %v", name, got, whole.Values[8])
		}
	}
}

func TestRevaluingAnUnchangedCriticChangesNothing(t *testing.T) {
	for _, words := range []string{remembers, sees, remembers + sees + "share-policy=true", remembers + "seq-len=1"} {
		c := relay(t, ".limit=4 num-envs=30 workers=1"+words, false)
		b := c.Groups[0]
		before := slices.Concat(b.Values, b.bootstrapValues)
		clear(b.Values)
		clear(b.bootstrapValues)
		if testenv.Must(t, c.RecomputeValues()); !slices.Equal(slices.Concat(b.Values, b.bootstrapValues), before) {
			t.Errorf("%s: the values changed", words)
		}
	}
}

func TestLockstepCollectsATeamsRolloutToo(t *testing.T) {
	for _, words := range []string{"", "share-policy=true"} {
		words += " .limit=4 num-envs=40 workers=3" + remembers + sees
		free, together := relay(t, words, false), relay(t, words, true)
		for i, group := range free.Groups {
			if !reflect.DeepEqual(group.Buffer, together.Groups[i].Buffer) {
				t.Errorf("%s: group %d's rollouts differ", words, i)
			}
		}
	}
}
