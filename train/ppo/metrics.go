package ppo

import (
	"math"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/internal/rollout"
	"github.com/ppotui/ppotui/train/policy"
)

// metrics returns the scalars of a report, which docs/metrics.md lists.
func (r *reporter) metrics() protocol.Metrics {
	const usualTags = 28
	m := make(protocol.Metrics, 0, usualTags)
	a, speed := r.algorithm, &r.unreported
	episodes := a.rollout.Episodes

	addEpisodes(&m, "", episodes)
	if episodes.Returns.Count > 0 {
		m.Add("charts/episodic_return_min", episodes.Returns.Min)
		m.Add("charts/episodic_return_max", episodes.Returns.Max)
		m.Add("charts/episodic_length_min", episodes.Lengths.Min)
		m.Add("charts/episodic_length_max", episodes.Lengths.Max)
	}
	if league := a.rollout.League; league != nil {
		m = append(m, policy.SelfPlayMetrics(league.Rating.Elo, league.Unreported)...)
	}
	if a.policy.OpenEnded() {
		m.Add(protocol.TagStepReward, episodes.Rewards.Mean())
	}
	m.Add(protocol.TagSPS, speed.sps())
	m.Add("charts/learning_rate", a.last.plan.LearningRate)
	m.Add("charts/update", float64(a.updates))
	m.Add("charts/collection_time", speed.collecting/speed.updates)
	m.Add("charts/learning_time", speed.learning/speed.updates)

	r.addLosses(&m, "", &a.last)
	m.Add("debug/kl_early_stopped", a.last.stoppedEarly)
	m.Add(protocol.TagSkippedSteps, float64(r.skippedSteps))
	m.Add("debug/abs_advantage", a.last.absAdvantage)
	m.Add("debug/abs_td_target", a.last.absReturn)
	if !math.IsNaN(a.last.actionStd) {
		m.Add(protocol.TagActionStd, a.last.actionStd)
	}
	episodes.Stats.Report(&m, "env/")

	for agent, own := range a.rollout.AgentEpisodes {
		prefix := protocol.AgentTag(agent, "")
		addEpisodes(&m, prefix, own)
		if len(a.learners) > 1 && !a.learners[agent].last.allPadding {
			r.addLosses(&m, prefix, &a.learners[agent].last)
		}
		if len(a.learners) > 1 && a.settings().DesiredKL > 0 {
			m.Add(prefix+"charts/learning_rate", a.learners[agent].last.plan.LearningRate)
		}
		own.Stats.Report(&m, prefix+"env/")
	}
	return m
}

// addEpisodes adds the return and the length, if any episode has ended.
func addEpisodes(m *protocol.Metrics, prefix string, episodes *rollout.Episodes) {
	if episodes.Returns.Count == 0 {
		return
	}
	m.Add(prefix+protocol.TagReturn, episodes.Returns.Mean())
	m.Add(prefix+protocol.TagReturn100, episodes.RecentReturn())
	m.Add(prefix+protocol.TagLength, episodes.Lengths.Mean())
}

func (r *reporter) addLosses(m *protocol.Metrics, prefix string, s *updateStats) {
	losses, samples := &s.Losses, s.Losses.Samples
	m.Add(prefix+"losses/loss", losses.Total(s.plan.Objective)/samples)
	m.Add(prefix+"losses/policy_loss", losses.Policy/samples)
	m.Add(prefix+"losses/value_loss", losses.Value/samples)
	m.Add(prefix+protocol.TagEntropy, losses.Entropy/samples)
	m.Add(prefix+protocol.TagKL, losses.ApproxKL/samples)
	m.Add(prefix+"losses/old_approx_kl", losses.OldApproxKL/samples)
	if s.plan.BoundsCoef > 0 && !math.IsNaN(s.actionStd) {
		m.Add(prefix+"losses/bounds_loss", losses.Bounds/samples)
	}
	if r.algorithm.settings().InitFrom != "" {
		m.Add(prefix+protocol.TagDivergence, losses.FrozenKL/samples)
	}
	m.Add(prefix+protocol.TagClipFraction, losses.Clipped/samples)
	m.Add(prefix+protocol.TagExplainedVariance, s.explainedVariance)
	m.Add(prefix+"losses/unclipped_grad_norm", s.GradNorms/float64(s.Applied))
}

// histograms returns those of the returns and the advantages of all networks' steps.
func (r *reporter) histograms() []protocol.Histogram {
	a := r.algorithm
	returns, advantages := a.learners[0].Global.Returns, a.learners[0].Global.Advantages
	if a.learners[0].SampleWeights != nil { // Only then is there padding, or are there several networks.
		returns, advantages = nil, nil
		for _, l := range a.learners {
			returns = appendSteps(returns, l.Global, l.Global.Returns)
			advantages = appendSteps(advantages, l.Global, l.Global.Advantages)
		}
	}
	return []protocol.Histogram{
		protocol.NewHistogram("debug/returns", returns),
		protocol.NewHistogram("debug/advantages", advantages),
	}
}

// appendSteps appends a column of a batch, without its padding.
func appendSteps(values []float32, batch *rollout.GlobalBatch, column []float32) []float32 {
	for row, value := range column {
		if !batch.IsPadding(row) {
			values = append(values, value)
		}
	}
	return values
}
