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
		testenv.Must(t, in.Choose(0, action))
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
