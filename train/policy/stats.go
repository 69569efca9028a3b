package policy

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
)

// StatSums adds up the statistics of episodes.
type StatSums struct {
	sums, counts []float64
}

// NewStatSums returns the sums of no episodes.
func NewStatSums(spec envs.Spec) StatSums {
	return StatSums{make([]float64, len(spec.Stats)), make([]float64, len(spec.Stats))}
}

// Add counts one episode's statistics.
func (s *StatSums) Add(stats []float64) {
	for i, value := range stats {
		if !math.IsNaN(value) {
			s.sums[i] += value
			s.counts[i]++
		}
	}
}

// Merge counts other's episodes too.
func (s *StatSums) Merge(other *StatSums) {
	for i := range s.sums {
		s.sums[i] += other.sums[i]
		s.counts[i] += other.counts[i]
	}
}

// SumOverRanks counts the other ranks' episodes too.
func (s *StatSums) SumOverRanks(group *ranks.Group) {
	group.SumFloat64(s.sums)
	group.SumFloat64(s.counts)
}

// Clear forgets every episode.
func (s *StatSums) Clear() {
	clear(s.sums)
	clear(s.counts)
}

// Mean returns the i-th statistic's mean, if any episode had one.
func (s *StatSums) Mean(i int) (float64, bool) {
	return s.sums[i] / s.counts[i], s.counts[i] > 0
}

// Report adds the mean of each statistic that an episode had, under a prefix and its name.
func (s *StatSums) Report(m *protocol.Metrics, prefix string, names []string) {
	for i, name := range names {
		if mean, ok := s.Mean(i); ok {
			m.Add(prefix+name, mean)
		}
	}
}
