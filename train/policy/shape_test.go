package policy

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// policyWithGrids returns a policy for a vector of 52 values.
func policyWithGrids(t *testing.T, words string, grids ...envs.Grid) *Policy {
	t.Helper()
	observation := envs.ObservationSpace{Size: 52, Layout: &envs.Layout{Grids: grids}}
	spec := envs.Spec{Observation: observation, Action: envs.Discrete(2), Agents: 1}
	return New(testenv.Config(t, words), spec, cpu.New())
}

var (
	planes = envs.Grid{Planes: 2, Height: 4, Width: 5, Depth: 1}
	square = envs.Grid{Start: 40, Planes: 1, Height: 3, Width: 3, Depth: 1}
)

func TestTheOutlineListsGrids(t *testing.T) {
	for words, want := range map[string]string{
		// 9×2 and 5×2 in the convolutions, (24+8+1)×4 in the encoder, and 8×2 and 8 in the heads.
		"channels=2 encoder-size=4 hidden=none": "4×5×2 grid, 3×3×1 grid → conv 2 → dense 4 + 3 inputs → " +
			"linear heads; 184 parameters",
		"channels=none hidden=none": "52 inputs → linear heads; 159 parameters",
	} {
		if got := policyWithGrids(t, words, planes, square).Outline(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPolicyFitsOnlyAsManyGridsAsItHad(t *testing.T) {
	const words = "channels=2 encoder-size=4"
	saved := &checkpoint.Checkpoint{Timeline: *testenv.Timeline(t)}
	policyWithGrids(t, words, planes, square).State(saved.Saving(), "")
	testenv.Must(t, policyWithGrids(t, words, planes, square).LoadWeights(saved))
	err := policyWithGrids(t, words, planes).LoadWeights(saved)
	if err == nil || !strings.Contains(err.Error(), "the number of grids in the observation is 1, and was 2") {
		t.Errorf("got %v", err)
	}
}
