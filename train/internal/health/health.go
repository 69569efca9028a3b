// Package health watches a run for the common ways in which PPO goes wrong, names
// them in plain words, and offers the edit that addresses each.
package health

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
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
}

// patient is what the rules look at.
type patient struct {
	Vitals
	update   int64
	progress float64 // the share of the run that is done
	// These span the updates seen so far.
	begun                 bool
	sinceBest             int
	lowest, best, bestFit float64
}

// rule is one problem. It is reported once its symptom has lasted for some
// updates in a row.
type rule struct {
	symptom  func(p *patient) bool
	lasting  int
	describe func(p *patient) string
	fix      func(t *settings.Timeline, step int64) settings.Assignment
}

// recovery is how many updates without its symptom clear a finding.
const recovery = 50

var rules = [...]rule{
	{
		func(p *patient) bool { return p.SkippedSteps > 0 }, 1,
		func(p *patient) string {
			return fmt.Sprintf("%d steps were skipped because their gradients were not finite", p.SkippedSteps)
		}, slowDown,
	},
	{
		func(p *patient) bool { return p.KL > 0.3 }, 2,
		func(p *patient) string {
			return "KL reached " + format.Number(p.KL) + ": updates move the policy too far"
		}, slowDown,
	},
	{
		func(p *patient) bool { return p.ClipFraction > 0.6 && p.KL <= 0.3 }, 3,
		func(p *patient) string {
			return fmt.Sprintf("%.0f%% of the samples were clipped, so most taught nothing", 100*p.ClipFraction)
		}, slowDown,
	},
	{
		// A gain counts once it is large beside the returns themselves.
		func(p *patient) bool {
			gain := p.best - p.lowest
			return p.update > 20 && gain > 0.6*max(math.Abs(p.best), math.Abs(p.lowest)) && p.best-p.Return > 0.7*gain
		}, 3,
		func(p *patient) string {
			return fmt.Sprintf("the return fell from %s to %s; consider rolling back", format.Number(p.best), format.Number(p.Return))
		}, slowDown,
	},
	{
		func(p *patient) bool { return p.progress < 0.7 && (p.ActionStd < 0.02 || p.EntropyShare < 0.01) }, 10,
		func(*patient) string { return "entropy has collapsed: the policy has stopped exploring" },
		func(t *settings.Timeline, _ int64) settings.Assignment {
			return assign("ent-coef", min(max(0.01, 3*t.Now.EntCoef), 1))
		},
	},
	{
		// A solved task leaves nothing to explain, so only a run that is getting nowhere counts.
		func(p *patient) bool {
			return p.bestFit < 0.1 && p.sinceBest > 50 && p.best-p.lowest <= 0.6*max(math.Abs(p.best), math.Abs(p.lowest))
		}, 10,
		func(*patient) string { return "explained variance is stuck near zero: the critic predicts nothing" },
		func(t *settings.Timeline, _ int64) settings.Assignment {
			return assign("vf-coef", min(max(0.5, 2*t.Now.VFCoef), 100))
		},
	},
}

// slowDown suggests a third of the rate, or the rate that the run would have had
// unedited if that is lower and a usual one.
func slowDown(t *settings.Timeline, step int64) settings.Assignment {
	const highestUsual = 1e-3
	unedited := settings.Timeline{Now: t.Start}
	unedited.Now.TotalTimesteps = t.Now.TotalTimesteps
	return assign(settings.LearningRate, min(t.Rate(step)/3, unedited.Rate(step), highestUsual))
}

func assign(name string, value float64) settings.Assignment {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 1, 64), 64)
	return settings.Assignment{Name: name, Value: literal.FormatFloat(rounded)}
}

// Monitor follows one run. The zero value is ready to use.
type Monitor struct {
	patient patient
	cases   [len(rules)]struct {
		streak, calm int
		finding      *protocol.Finding
	}
}

// Begin starts afresh on a run whose return is known, or NaN.
func (m *Monitor) Begin(recentReturn float64) {
	*m = Monitor{patient: patient{begun: true, lowest: math.Inf(1), best: math.Inf(-1)}}
	if !math.IsNaN(recentReturn) {
		m.patient.lowest, m.patient.best = recentReturn, recentReturn
	}
}

// Observe takes the update that ended at step, and returns any new findings.
func (m *Monitor) Observe(v Vitals, t *settings.Timeline, step int64) (fresh []protocol.Finding) {
	p := &m.patient
	if !p.begun {
		m.Begin(math.NaN())
	}
	p.Vitals, p.update, p.progress = v, step/t.Now.BatchSize(), float64(step)/float64(t.Now.LastStep())
	if p.sinceBest++; v.Return > p.best {
		p.best, p.sinceBest = v.Return, 0
	}
	if v.Return < p.lowest {
		p.lowest = v.Return
	}
	if v.ExplainedVariance > p.bestFit {
		p.bestFit = v.ExplainedVariance
	}

	for i := range rules {
		r, c := &rules[i], &m.cases[i]
		if !r.symptom(p) {
			if c.streak, c.calm = 0, c.calm+1; c.calm >= recovery {
				c.finding = nil
			}
			continue
		}
		if c.streak, c.calm = c.streak+1, 0; c.streak >= r.lasting && c.finding == nil {
			c.finding = &protocol.Finding{Problem: r.describe(p), Fix: r.fix(t, step)}
			fresh = append(fresh, *c.finding)
		}
	}
	return fresh
}

// Treat withdraws the findings whose setting has been edited, and gives the edit
// time to work before they can come back.
func (m *Monitor) Treat(changes []settings.Change) {
	for i := range m.cases {
		c := &m.cases[i]
		if c.finding != nil && slices.ContainsFunc(changes, func(change settings.Change) bool { return change.Name == c.finding.Fix.Name }) {
			c.finding, c.streak = nil, -10*rules[i].lasting
		}
	}
}

// Findings returns the problems that stand.
func (m *Monitor) Findings() (findings []protocol.Finding) {
	for _, c := range &m.cases {
		if c.finding != nil {
			findings = append(findings, *c.finding)
		}
	}
	return findings
}
