package rollout

import (
	"testing"
)

func TestAnAgentThatEndsEarlyIsPadded(t *testing.T) {
	c := collectRelay(t, "num-steps=7", false) // Agent 0 takes 3 steps, and agent 1 takes 5.
	c.EstimateAdvantages(1, 1)
	early, late := c.Groups[0], c.Groups[1]
	expectClose(t, "the early agent's sample weights", early.SampleWeights, 1, 1, 1, 0, 0, 1, 1)
	expectClose(t, "its returns", early.Returns[:5], 3, 2, 1, 0, 0)
	expectClose(t, "the late agent's sample weights", late.SampleWeights, 1, 1, 1, 1, 1, 1, 1)
	expectClose(t, "its returns", late.Returns[:5], 10, 8, 6, 4, 2)

	countReturnLength := func(e *Episodes) []float64 {
		return []float64{float64(e.Returns.Count), e.Returns.Mean(), e.Lengths.Mean()}
	}
	expectClose(t, "the early agent's episodes", countReturnLength(c.AgentEpisodes[0]), 1, 3, 3)
	expectClose(t, "the late agent's episodes", countReturnLength(c.AgentEpisodes[1]), 1, 10, 5)
	expectClose(t, "the team's episodes", countReturnLength(c.Episodes), 1, 6.5, 5)
}

func TestPaddingStaysOutOfTheNormalizers(t *testing.T) {
	early := collectRelay(t, "norm-obs=true norm-reward=true num-steps=10", false).Groups[0]
	// It sees steps 0 to 2, and its discounted returns are 1 to 3.
	expectClose(t, "means", []float64{early.ObsNorm.Mean[0], early.rewardScaler.norm.Mean[0]}, 1, 2)
}
