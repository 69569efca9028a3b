package policy

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
)

func TestAGamesResultFollowsFromTheSidesReturns(t *testing.T) {
	tenth := 0.1
	residue := tenth + tenth + tenth - 0.3
	for name, test := range map[string]struct {
		returns []float64
		want    Result
	}{
		"the highest":            {[]float64{2, 1, -3}, Win},
		"the second":             {[]float64{1, 2, -3}, Loss},
		"a share of the highest": {[]float64{1, 1, -2}, Draw},
		"rewards that cancel":    {[]float64{residue, -residue}, Draw},
		"a small lead":           {[]float64{1e-6, -1e-6}, Win},
	} {
		var in Instance
		for side, value := range test.returns {
			in.sides = append(in.sides, side)
			in.Agents = append(in.Agents, Agent{Return: value})
		}
		if got := in.ResultOf(0); got != test.want {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestASharedPolicyPlaysAmongAnyNumberOfRivals(t *testing.T) {
	// A run on a Python game stores its sides like this.
	const game = "env=" + testenv.Nim + " share-policy=true self-play=true .rivals=false "
	saved := new(checkpoint.Checkpoint)
	newPolicy(t, game+".players=3 sides=0,1,2").State(saved.Saving(), "")
	p, err := Load(saved, testenv.Config(t, game+".players=4 sides=0,1,2"), cpu.New())
	testenv.Must(t, err)
	if want := []int{0, 1, 2, 3}; !slices.Equal(p.Spec.Sides, want) {
		t.Errorf("the sides are %v, want %v", p.Spec.Sides, want)
	}
	if _, err := Load(saved, testenv.Config(t, game+".players=4 sides=0,1,1"), cpu.New()); err == nil {
		t.Error("a fourth player was given a side among teams")
	}
}
