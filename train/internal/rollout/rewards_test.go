package rollout

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func TestALastRewardDoesNotLeakIntoTheNextReturn(t *testing.T) {
	c := collect(t, "norm-reward=true .length=2 .last_reward=99 num-steps=4", 0.5)
	returns := []float64{1, 100.5, 1, 100.5} // R ← R/2 + r, and then cleared
	var want []float64
	for i, reward := range []float64{1, 100, 1, 100} {
		_, variance := stat.PopMeanVariance(returns[:i+1], nil)
		want = append(want, min(reward/math.Sqrt(variance), 10))
	}
	want[0] = 10 // One sample has no variance yet.
	expectClose(t, "scaled rewards", c.Groups[0].rewards, want...)
}

func TestClippedRewardsAreLearntButWholeOnesLogged(t *testing.T) {
	c := collectRelay(t, "num-steps=5 clip-reward=1.5", false)
	expectClose(t, "rewards", c.Groups[1].rewards, 1.5, 1.5, 1.5, 1.5, 1.5)
	expectClose(t, "the logged return", []float64{c.AgentEpisodes[1].Returns.Mean()}, 10)
}
