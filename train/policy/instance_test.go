package policy

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestTheEnvironmentGetsActionsWithinBounds(t *testing.T) {
	for words, want := range map[string][]float32{"": {1, -0.5}, "clip-actions=false": {3, -0.5}} {
		in, err := newPolicy(t, words+" .choices=true").NewInstance()
		testenv.Must(t, err)
		action := []float32{3, -0.5, 2, 1}
		testenv.Must(t, in.Agents[0].Choose(action))
		testenv.Must(t, in.Step())
		got := in.Agents[0].Action
		if !slices.Equal(got.Continuous, want) || !slices.Equal(got.Discrete, []int{2, 1}) {
			t.Errorf("%q: the environment got %v", words, got)
		}
		if action[0] != 3 {
			t.Errorf("%q: the sample became %v", words, action)
		}
	}
}

func TestATrainingLimitCutsTrainingEpisodesAlone(t *testing.T) {
	episodeLength := func(in *Instance) int {
		testenv.Must(t, in.Reset(1))
		for !in.Agents[0].Done {
			testenv.Must(t, in.Agents[0].Choose([]float32{0, 0}))
			testenv.Must(t, in.Step())
		}
		return in.Length
	}
	for _, test := range []struct {
		words          string
		training, play int
	}{
		{".limit=9", 9, 9},
		{".limit=9 train-time-limit=4", 4, 9},
		{".limit=9 train-time-limit=4 time-limit=3", 3, 3},
		{"train-time-limit=4", 4, 20},
	} {
		p := newPolicy(t, ".length=20 "+test.words)
		in, err := p.NewInstance()
		testenv.Must(t, err)
		player, err := p.NewPlayer()
		testenv.Must(t, err)
		training, play := episodeLength(in), episodeLength(player.Instance)
		if training != test.training || play != test.play {
			t.Errorf("%s: an episode has %d steps in training and %d in play", test.words, training, play)
		}
	}
}
