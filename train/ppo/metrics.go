package ppo

import (
	"math"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/model"
	"github.com/ppotui/ppotui/model/device"
	"github.com/ppotui/ppotui/train/internal/rollout"
)

// updateStats describe an update of one learner, or of all.
type updateStats struct {
	rolloutStats
	device.EpochStats
	plan model.Plan
	// stoppedEarly is 1 if target-kl cut it short, and actionStd NaN without continuous actions.
	stoppedEarly, actionStd float64
}

// pooled returns the figures of the learners that had any steps, together.
func pooled(learners []*learner) updateStats {
	all, active := updateStats{plan: learners[0].last.plan}, 0
	for _, l := range learners {
		if all.actionStd += l.last.actionStd / float64(len(learners)); !l.last.idle {
			active++
		}
	}
	for _, l := range learners {
		if !l.last.idle {
			all.pool(&l.last, active)
		}
	}
	return all
}

// pool adds one of n learners' figures: to the sums, and otherwise to the means.
func (s *updateStats) pool(own *updateStats, n int) {
	s.Add(own.EpochStats)
	s.explainedVariance += own.explainedVariance / float64(n)
	s.absAdvantage += own.absAdvantage / float64(n)
	s.absReturn += own.absReturn / float64(n)
	s.stoppedEarly += own.stoppedEarly / float64(n)
}

// rolloutStats describe a rollout before it is trained on.
type rolloutStats struct {
	explainedVariance, absAdvantage, absReturn float64
	// idle says that it is all padding, which leaves nothing to describe.
	idle bool
}

func describeRollout(s *rollout.Ledger) (stats rolloutStats) {
	var n, meanReturn, meanAdvantage, returnSquares, advantageSquares float64
	for i, r := range s.Returns {
		if a := float64(s.Advantages[i]); !s.Padding(i) {
			n, meanReturn, meanAdvantage = n+1, meanReturn+float64(r), meanAdvantage+a
			stats.absReturn += math.Abs(float64(r))
			stats.absAdvantage += math.Abs(a)
		}
	}
	if n == 0 {
		return rolloutStats{idle: true}
	}
	meanReturn, meanAdvantage, stats.absReturn, stats.absAdvantage = meanReturn/n, meanAdvantage/n, stats.absReturn/n, stats.absAdvantage/n
	for i, r := range s.Returns {
		if dr, da := float64(r)-meanReturn, float64(s.Advantages[i])-meanAdvantage; !s.Padding(i) {
			returnSquares += dr * dr
			advantageSquares += da * da
		}
	}
	stats.explainedVariance = math.NaN()
	if returnSquares > 0 {
		stats.explainedVariance = 1 - advantageSquares/returnSquares // An advantage is the critic's error.
	}
	return stats
}

// histogram pools a column of every cohort's real steps.
func (t *Trainer) histogram(tag string, column func(*rollout.Ledger) []float32) protocol.Histogram {
	values := column(t.learners[0].Ledger)
	if t.policy.Spec.Agents > 1 {
		values = nil
		for _, l := range t.learners {
			for row, value := range column(l.Ledger) {
				if !l.Ledger.Padding(row) {
					values = append(values, value)
				}
			}
		}
	}
	return protocol.NewHistogram(tag, values)
}

func (t *Trainer) metrics() protocol.Metrics {
	const usualTags = 28
	m := make(protocol.Metrics, 0, usualTags)
	episodes, timing, last := t.rollout.Episodes, &t.clock.unreported, &t.last
	if addEpisodes(&m, "", episodes) {
		m.Add("charts/episodic_return_min", episodes.Returns.Min)
		m.Add("charts/episodic_return_max", episodes.Returns.Max)
		m.Add("charts/episodic_length_min", episodes.Lengths.Min)
		m.Add("charts/episodic_length_max", episodes.Lengths.Max)
	}
	m.Add(protocol.TagSPS, timing.sps())
	m.Add("charts/learning_rate", last.plan.LearningRate)
	m.Add("charts/update", float64(t.updates))
	m.Add("charts/collection_time", timing.collect/timing.updates)
	m.Add("charts/learning_time", timing.learning/timing.updates)

	t.addLosses(&m, "", last)
	m.Add("debug/kl_early_stopped", last.stoppedEarly)
	m.Add(protocol.TagSkippedSteps, float64(t.skipped))
	m.Add("debug/abs_advantage", last.absAdvantage)
	m.Add("debug/abs_td_target", last.absReturn)
	if t.learners[0].Net.Continuous > 0 {
		m.Add(protocol.TagActionStd, last.actionStd)
	}
	episodes.Stats.Report(&m, "env/", t.policy.Spec.Stats)

	for agent, own := range t.rollout.Agents {
		prefix := protocol.AgentTag(agent, "")
		if addEpisodes(&m, prefix, own); len(t.learners) > 1 && !t.learners[agent].last.idle {
			t.addLosses(&m, prefix, &t.learners[agent].last)
		}
		own.Stats.Report(&m, prefix+"env/", t.policy.Spec.Stats)
	}
	return m
}

// addEpisodes reports whether any has ended.
func addEpisodes(m *protocol.Metrics, prefix string, episodes *rollout.Episodes) bool {
	if episodes.Returns.Count == 0 {
		return false
	}
	m.Add(prefix+protocol.TagReturn, episodes.Returns.Mean())
	m.Add(prefix+protocol.TagReturn100, episodes.RecentReturn())
	m.Add(prefix+protocol.TagLength, episodes.Lengths.Mean())
	return true
}

func (t *Trainer) addLosses(m *protocol.Metrics, prefix string, s *updateStats) {
	losses, n := &s.Losses, s.Losses.Samples
	m.Add(prefix+"losses/loss", losses.Total(s.plan.Objective)/n)
	m.Add(prefix+"losses/policy_loss", losses.Policy/n)
	m.Add(prefix+"losses/value_loss", losses.Value/n)
	m.Add(prefix+protocol.TagEntropy, losses.Entropy/n)
	m.Add(prefix+protocol.TagKL, losses.ApproxKL/n)
	m.Add(prefix+"losses/old_approx_kl", losses.OldApproxKL/n)
	if t.timeline.Now.InitFrom != "" {
		m.Add(prefix+protocol.TagDivergence, losses.FrozenKL/n)
	}
	m.Add(prefix+protocol.TagClipFraction, losses.Clipped/n)
	m.Add(prefix+protocol.TagExplainedVariance, s.explainedVariance)
	m.Add(prefix+"losses/unclipped_grad_norm", s.GradNorms/float64(s.Applied))
}
