package policy

import (
	"bytes"
	"encoding/gob"
	"math"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
)

const (
	// MostReportedStats bounds the names that an [envs.Reporter] can bring, since each
	// becomes a curve. The first to appear are kept.
	MostReportedStats = 64
	// successRate is kept however late it appears.
	successRate = "success_rate"
)

// StatSums adds up the statistics of episodes.
type StatSums struct {
	// These start with the statistics that the spec declares.
	names        []string
	sums, counts []float64
	declared     int
	episodes     float64
	// LeftOut is the first name that found no room, or "".
	LeftOut string
}

// NewStatSums returns the sums of no episodes.
func NewStatSums(spec envs.Spec) StatSums {
	return StatSums{
		names:    slices.Clone(spec.Stats),
		sums:     make([]float64, len(spec.Stats)),
		counts:   make([]float64, len(spec.Stats)),
		declared: len(spec.Stats),
	}
}

// Add counts the statistics of an agent whose episode has ended.
func (s *StatSums) Add(agent *Agent) {
	s.episodes++
	for i, value := range agent.Stats {
		if !math.IsNaN(value) {
			s.sums[i] += value
			s.counts[i]++
		}
	}
}

// AddReported counts the statistics that an [envs.Reporter] gave at an episode's end.
func (s *StatSums) AddReported(stats []envs.Stat) {
	for _, stat := range stats {
		if !math.IsNaN(stat.Value) {
			s.addNamed(stat.Name, stat.Value, 1)
		}
	}
}

// AddUnfinished counts the latest values that an [envs.Reporter] has of an episode that goes on.
// It leaves out the reward's terms, which are sums over a whole episode.
func (s *StatSums) AddUnfinished(in *Instance) error {
	if in.reporter == nil {
		return nil
	}
	stats, err := in.reporter.EpisodeStats()
	for _, stat := range stats {
		if !isRewardTerm(stat.Name) && !math.IsNaN(stat.Value) {
			s.addNamed(stat.Name, stat.Value, 1)
		}
	}
	return err
}

func isRewardTerm(name string) bool {
	return strings.HasPrefix(name, "reward") || strings.Contains(name, "/reward")
}

func (s *StatSums) addNamed(name string, sum, count float64) {
	i := slices.Index(s.names, name)
	if i < 0 && len(s.names) >= s.declared+MostReportedStats && name != successRate {
		s.leaveOut(name)
		return
	}
	if i < 0 {
		i = len(s.names)
		s.names = append(s.names, name)
		s.sums = append(s.sums, 0)
		s.counts = append(s.counts, 0)
	}
	s.sums[i] += sum
	s.counts[i] += count
}

func (s *StatSums) leaveOut(name string) {
	if s.LeftOut == "" {
		s.LeftOut = name
	}
}

// Merge counts other's episodes too.
func (s *StatSums) Merge(other *StatSums) {
	for i, name := range other.names {
		switch {
		case i < s.declared:
			s.sums[i] += other.sums[i]
			s.counts[i] += other.counts[i]
		case other.counts[i] > 0:
			s.addNamed(name, other.sums[i], other.counts[i])
		}
	}
	s.episodes += other.episodes
	s.leaveOut(other.LeftOut)
}

// SumOverRanks counts the other ranks' episodes too. reported says that the environment
// is an [envs.Reporter], so that the ranks may have seen different names.
func (s *StatSums) SumOverRanks(group *ranks.Group, reported bool) {
	group.SumFloat64(s.sums[:s.declared])
	group.SumFloat64(s.counts[:s.declared])
	if !reported || group == nil {
		return
	}
	type namedSums struct {
		Names        []string
		Sums, Counts []float64
		Episodes     float64
	}
	// gob cannot fail on this type, and a rank that has failed sends nothing.
	var own bytes.Buffer
	sums := namedSums{s.names[s.declared:], s.sums[s.declared:], s.counts[s.declared:], s.episodes}
	_ = gob.NewEncoder(&own).Encode(sums)
	s.episodes = 0
	s.names, s.sums, s.counts = s.names[:s.declared], s.sums[:s.declared], s.counts[:s.declared]
	for _, data := range group.Gather(own.Bytes()) {
		var rank namedSums
		_ = gob.NewDecoder(bytes.NewReader(data)).Decode(&rank)
		s.episodes += rank.Episodes
		for i, name := range rank.Names {
			s.addNamed(name, rank.Sums[i], rank.Counts[i])
		}
	}
}

// Clear forgets every episode, but not the names.
func (s *StatSums) Clear() {
	clear(s.sums)
	clear(s.counts)
	s.episodes = 0
}

// Report adds the mean of each statistic that an episode had, under a prefix and its name.
// Many environments report a success or a reward's term only when there is one, so an
// episode without it counts as 0.
func (s *StatSums) Report(m *protocol.Metrics, prefix string) {
	for i, name := range s.names {
		count := s.counts[i]
		if i >= s.declared && (name == successRate || isRewardTerm(name)) {
			count = max(count, s.episodes)
		}
		if count > 0 {
			m.Add(prefix+name, s.sums[i]/count)
		}
	}
}
