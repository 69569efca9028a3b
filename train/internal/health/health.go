// Package health watches a run for the common ways in which PPO goes wrong, names
// them in plain words, and offers the edit that addresses each.
package health

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

// Vitals are one update's measurements. Those that do not apply are NaN.
type Vitals struct {
	KL, ClipFraction, ExplainedVariance float64
	// Return is the mean of the last 100 episodes.
	Return float64
	// ActionStd is for continuous actions. EntropyShare is for discrete ones: the
	// entropy as a share of a uniform policy's.
	ActionStd, EntropyShare float64
	SkippedSteps            int
	Saturation              Saturation
	// RateScale is what desired-kl has multiplied the learning rate by. 0 means 1.
	RateScale float64
	// TimeLimit is an episode's, in steps, or 0.
	TimeLimit int
}

// Saturation is how often one continuous action lay on a bound.
type Saturation struct {
	Action int
	Share  float64
	// Scaled says that the policy's output already suits the action's bounds.
	Scaled bool
}

// Monitor follows one run. The zero value is ready to use.
type Monitor struct {
	begun    bool
	run      runState
	checks   [len(rules)]check
	collapse collapse
}

// runState is what the rules look at: the latest update, and the extremes of those seen so far.
type runState struct {
	Vitals
	timeline *settings.Timeline
	step     int64

	lowestReturn, bestReturn float64
	updatesSinceBest         int
	bestExplainedVariance    float64
}

// check is how one rule stands.
type check struct {
	// These count the latest updates in a row that have had the symptom, and that have not.
	updatesWith, updatesWithout int
	finding                     *protocol.Finding
}

// recovery is how many updates without its symptom clear a rule's finding.
const recovery = 50

// Begin starts afresh on a run whose return is known, or NaN.
func (m *Monitor) Begin(recentReturn float64) {
	*m = Monitor{begun: true, run: runState{lowestReturn: math.Inf(1), bestReturn: math.Inf(-1)}}
	m.run.recordReturn(recentReturn)
}

// ForgetReturns drops all that it knows of the return, whose meaning has changed.
func (m *Monitor) ForgetReturns() {
	m.run.lowestReturn, m.run.bestReturn = math.Inf(1), math.Inf(-1)
	m.run.updatesSinceBest = 0
	m.collapse = collapse{}
}

// recordReturn ignores NaN.
func (r *runState) recordReturn(value float64) {
	r.updatesSinceBest++
	if value > r.bestReturn {
		r.bestReturn = value
		r.updatesSinceBest = 0
	}
	if value < r.lowestReturn {
		r.lowestReturn = value
	}
}

// rate returns the learning rate as it is now.
func (r *runState) rate() float64 { return cmp.Or(r.RateScale, 1) * r.timeline.Rate(r.step) }

// gain returns how far the return has ranged.
func (r *runState) gain() float64 { return r.bestReturn - r.lowestReturn }

// hasLearned reports whether the gain is large beside the returns themselves.
func (r *runState) hasLearned() bool {
	return r.gain() > 0.6*max(math.Abs(r.bestReturn), math.Abs(r.lowestReturn))
}

// Observe takes the update that ended at step, and returns any new findings. The monitor keeps
// the timeline, and so sees later edits to it.
func (m *Monitor) Observe(v Vitals, t *settings.Timeline, step int64) (fresh []protocol.Finding) {
	if !m.begun {
		m.Begin(math.NaN())
	}
	run := &m.run
	run.Vitals = v
	run.timeline, run.step = t, step
	run.recordReturn(v.Return)
	if v.ExplainedVariance > run.bestExplainedVariance {
		run.bestExplainedVariance = v.ExplainedVariance
	}

	for i := range rules {
		if finding := m.checks[i].observe(&rules[i], run); finding != nil {
			fresh = append(fresh, *finding)
		}
	}
	if finding := m.collapse.observe(run); finding != nil {
		fresh = append(fresh, *finding)
	}
	return fresh
}

// observe returns a finding if it is new.
func (c *check) observe(r *rule, run *runState) *protocol.Finding {
	if !r.symptom(run) {
		c.updatesWith = 0
		c.updatesWithout++
		if c.updatesWithout >= recovery {
			c.finding = nil
		}
		return nil
	}
	c.updatesWith++
	c.updatesWithout = 0
	if c.updatesWith < r.updates || c.finding != nil {
		return nil
	}
	c.finding = &protocol.Finding{Problem: r.describe(run)}
	if r.fix != nil {
		c.finding.Fix = r.fix(run)
	}
	return c.finding
}

// Treat withdraws the rules' findings whose setting has been edited, and gives the edit time to
// work before they can come back. A collapse stays, since no edit brings the return back at once.
func (m *Monitor) Treat(changes []settings.Change) {
	const patience = 10 // times the updates that the rule usually waits for
	for i := range m.checks {
		c := &m.checks[i]
		if c.finding == nil {
			continue
		}
		if slices.ContainsFunc(changes, func(change settings.Change) bool { return change.Name == c.finding.Fix.Name }) {
			c.finding = nil
			c.updatesWith = -patience * rules[i].updates
		}
	}
}

// Findings returns the problems that stand.
func (m *Monitor) Findings() (findings []protocol.Finding) {
	for _, c := range &m.checks {
		if c.finding != nil {
			findings = append(findings, *c.finding)
		}
	}
	if m.collapse.standing {
		findings = append(findings, m.collapse.current(&m.run))
	}
	return findings
}
