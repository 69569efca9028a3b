package rollout

import (
	"math"
	"slices"
	"testing"
)

func TestEveryRowIsARealStep(t *testing.T) {
	c := collect(t, ".length=3 num-steps=7", 1)
	var steps []float32
	for row := range 7 {
		steps = append(steps, c.Groups[0].Obs.Row(row)[0])
	}
	expectClose(t, "observed steps", steps, 0, 1, 2, 0, 1, 2, 0)
	expectClose(t, "rewards", c.Groups[0].rewards, 1, 1, 1, 1, 1, 1, 1)
}

func TestTheStoredActionIsNotClipped(t *testing.T) {
	if c := collect(t, "num-steps=100", 1); slices.Max(c.Groups[0].Actions.Data) <= 1 {
		t.Error("no sample of a unit Gaussian is above 1")
	}
}

func TestTheNormalizerIsWarmedUpAndThenFixedDuringARollout(t *testing.T) {
	c := collect(t, "norm-obs=true .length=5 num-steps=100", 1)
	// Steps 0 to 4 have mean 2 and variance 2, from the first row on.
	for row := range 100 {
		expectClose(t, "observation", c.Groups[0].Obs.Row(row)[:1], float64(row%5-2)/math.Sqrt2)
	}
	if count := c.policy.Members[0].ObsNorm.Count; math.Abs(count-(warmUpSteps+100)) > 0.01 {
		t.Errorf("the normaliser has seen %v observations", count)
	}
}

func TestNothingIsCarriedIntoAnEpisode(t *testing.T) {
	b := collectRelay(t, ".agents=1 .length=8 num-steps=16 num-envs=3"+withLSTM, false).Groups[0]
	for row := range b.Obs.Rows {
		want := []float32{0, 0, 0, 0}
		if row%8 != 0 {
			last := b.Actions.Row(row - 1)
			want = []float32{min(max(last[0], -1), 1), 1 - last[1], last[1], 1}
		}
		if got := b.Obs.Row(row)[2:]; !slices.Equal(got, want) {
			t.Errorf("row %d recalls %v, want %v", row, got, want)
		}
		startsChunk, startsEpisode := row%4 == 0, row%8 == 0
		state := b.States.Row(row / 4)
		if startsChunk && slices.Contains(state, 0) != startsEpisode {
			t.Errorf("row %d starts from the state %v", row, state)
		}
	}
}
