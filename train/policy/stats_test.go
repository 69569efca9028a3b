package policy

import (
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
)

func TestAMissingSuccessOrRewardCountsAsZero(t *testing.T) {
	all, other := NewStatSums(envs.Spec{}), NewStatSums(envs.Spec{})
	for range 3 {
		all.Add(&Agent{Outcome: new(envs.Outcome)})
	}
	reported := []envs.Stat{{Name: "success_rate", Value: 1}, {Name: "reward_goal", Value: 8}, {Name: "time", Value: 5}}
	other.Add(&Agent{Outcome: new(envs.Outcome)})
	other.AddReported(reported)
	all.Merge(&other)

	var got protocol.Metrics
	all.Report(&got, "")
	want := protocol.Metrics{{Tag: "success_rate", Value: 0.25}, {Tag: "reward_goal", Value: 2}, {Tag: "time", Value: 5}}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
