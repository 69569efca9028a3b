package rollout

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/internal/protocol"
)

func TestEpisodesArePooledOverEnvironments(t *testing.T) {
	// Lengths are 8 to 17, so in 12 steps some environments end no episode.
	c := collect(t, ".length=8 .vary=true .reward=2 norm-reward=true num-envs=30 num-steps=12 workers=3", 0.9)
	var returns []float64
	for e := range 30 {
		if length := 8 + float64(c.Groups[0].Obs.Row(12 * e)[1]); length <= 12 {
			returns = append(returns, 2*length)
		}
	}
	got := c.Episodes
	var stats protocol.Metrics
	got.Stats.Report(&stats, "")
	picked := stats.Get("picked")
	sameRange := got.Returns.Min == slices.Min(returns) && got.Returns.Max == slices.Max(returns)
	if len(returns) == 30 || got.Returns.Count != len(returns) || !sameRange {
		t.Errorf("got %+v, want those of %v", got.Returns, returns)
	}
	mean := stat.Mean(returns, nil)
	means := []float64{got.Returns.Mean(), got.RecentReturn(), got.Lengths.Mean(), picked}
	expectClose(t, "means", means, mean, mean, mean/2, mean/2-8)
}

func TestTheRecentReturnIsOfTheLast100Episodes(t *testing.T) {
	e := &Episodes{openReturns: make([]float64, 1), openLengths: make([]int64, 1)}
	for i := range 250 {
		e.step(0, float64(i), true)
	}
	if got := e.RecentReturn(); got != 199.5 {
		t.Errorf("got %v, want the mean of 150 to 249", got)
	}
}
