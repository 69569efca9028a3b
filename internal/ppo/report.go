package ppo

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/ppotui/ppotui/internal/compute"
	"github.com/ppotui/ppotui/internal/device"
	"github.com/ppotui/ppotui/internal/health"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/sysinfo"
)

const (
	pointsPerRun     = 10_000
	histogramsPerRun = 100
	statusPeriod     = 100 * time.Millisecond
)

// span is some updates, and the time that they took.
type span struct {
	updates, steps    float64
	collect, learning float64 // seconds
}

func (s *span) add(keep float64, steps int64, collect, learning time.Duration) {
	*s = span{keep*s.updates + 1, keep*s.steps + float64(steps), keep*s.collect + collect.Seconds(), keep*s.learning + learning.Seconds()}
}

func (s *span) sps() float64 {
	if s.steps == 0 {
		return 0
	}
	return s.steps / (s.collect + s.learning)
}

// clock counts only the time spent collecting and learning.
type clock struct {
	trained time.Duration
	// unreported is what came after the last report, and recent fades in seconds.
	unreported, recent span
}

func (c *clock) add(steps int64, collect, learning time.Duration) {
	const memory = 2 * time.Second
	c.trained += collect + learning
	c.unreported.add(1, steps, collect, learning)
	c.recent.add(math.Exp(-float64(collect+learning)/float64(memory)), steps, collect, learning)
}

// reporter decides when subscribers hear of updates.
type reporter struct {
	clock clock
	// reported says that there has been a report since the trainer was made or loaded.
	reported bool
	skipped  int // optimiser steps, since the last report
	// histogramsAt is the update of the last histograms.
	histogramsAt int64

	health health.Monitor

	statusStale bool
	statusAt    time.Time
	cpu         loadMeter
	gpu         gpuMeter
}

// loadMeter measures the cores in use, over a second or more.
type loadMeter struct {
	since time.Time
	used  time.Duration
	cores float64
}

func (m *loadMeter) read(now time.Time) float64 {
	if wall := now.Sub(m.since); wall >= time.Second {
		used := sysinfo.CPUTime()
		if !m.since.IsZero() {
			m.cores = float64(used-m.used) / float64(wall)
		}
		m.since, m.used = now, used
	}
	return m.cores
}

// gpuMeter asks after a GPU once a second at most.
type gpuMeter struct {
	at   time.Time
	load *protocol.GPULoad
}

func (m *gpuMeter) read(now time.Time, p *compute.Placement) *protocol.GPULoad {
	if now.Sub(m.at) >= time.Second {
		m.at, m.load = now, p.Load()
	}
	return m.load
}

// rolloutStats describe a rollout before it is trained on.
type rolloutStats struct {
	explainedVariance, absAdvantage, absReturn float64
}

func describeRollout(s *device.Samples) (stats rolloutStats) {
	n := float64(len(s.Returns))
	var meanReturn, meanAdvantage, returnSquares, advantageSquares float64
	for i, r := range s.Returns {
		a := float64(s.Advantages[i])
		meanReturn += float64(r)
		meanAdvantage += a
		stats.absReturn += math.Abs(float64(r))
		stats.absAdvantage += math.Abs(a)
	}
	meanReturn, meanAdvantage, stats.absReturn, stats.absAdvantage = meanReturn/n, meanAdvantage/n, stats.absReturn/n, stats.absAdvantage/n
	for i, r := range s.Returns {
		dr, da := float64(r)-meanReturn, float64(s.Advantages[i])-meanAdvantage
		returnSquares += dr * dr
		advantageSquares += da * da
	}
	stats.explainedVariance = math.NaN()
	if returnSquares > 0 {
		stats.explainedVariance = 1 - advantageSquares/returnSquares // An advantage is the critic's error.
	}
	return stats
}

// report publishes the update that has just ended, if it is one that is logged.
func (t *Trainer) report() {
	c := &t.timeline.Now
	t.checkHealth()
	t.skipped += int(t.last.Skipped)
	t.statusStale = t.statusStale || time.Since(t.statusAt) >= statusPeriod
	interval := cmp.Or(int64(c.LogInterval), (c.Updates()+pointsPerRun-1)/pointsPerRun)
	if t.updates%interval != 0 && t.reported && !t.Complete() && !t.paused {
		return
	}

	update := &protocol.Update{Step: t.step(), Time: time.Now(), Trained: t.clock.trained, Metrics: t.metrics()}
	if !t.reported || t.updates*histogramsPerRun/c.Updates() > t.histogramsAt*histogramsPerRun/c.Updates() {
		t.histogramsAt = t.updates
		update.Histograms = []protocol.Histogram{
			protocol.NewHistogram("debug/returns", t.rollout.Returns),
			protocol.NewHistogram("debug/advantages", t.rollout.Advantages),
		}
	}
	t.Publish(update)
	t.rollout.Episodes.Clear()
	t.reported, t.skipped, t.clock.unreported = true, 0, span{}
}

func (t *Trainer) checkHealth() {
	losses, net := &t.last.Losses, t.policy.Net
	vitals := health.Vitals{
		KL: losses.KL / losses.Samples, ClipFraction: losses.Clipped / losses.Samples,
		ExplainedVariance: t.last.explainedVariance, Return: t.rollout.Episodes.RecentReturn(),
		ActionStd: net.MeanStd(), SkippedSteps: int(t.last.Skipped),
		EntropyShare: losses.Entropy / losses.Samples / net.MostEntropy(),
	}
	for _, f := range t.health.Observe(vitals, &t.timeline, t.step()) {
		t.warn(fmt.Sprintf("%s; try %s=%s", f.Problem, f.Fix.Name, f.Fix.Value))
		t.statusStale = true
	}
}

func (t *Trainer) metrics() protocol.Metrics {
	const mostTags = 28
	m := make(protocol.Metrics, 0, mostTags)
	episodes, timing, last := t.rollout.Episodes, &t.clock.unreported, &t.last
	if episodes.Returns.Count > 0 {
		m.Add(protocol.TagReturn, episodes.Returns.Mean())
		m.Add("charts/episodic_return_min", episodes.Returns.Min)
		m.Add("charts/episodic_return_max", episodes.Returns.Max)
		m.Add(protocol.TagReturn100, episodes.RecentReturn())
		m.Add(protocol.TagLength, episodes.Lengths.Mean())
		m.Add("charts/episodic_length_min", episodes.Lengths.Min)
		m.Add("charts/episodic_length_max", episodes.Lengths.Max)
	}
	m.Add(protocol.TagSPS, timing.sps())
	m.Add("charts/learning_rate", last.plan.LearningRate)
	m.Add("charts/update", float64(t.updates))
	m.Add("charts/collection_time", timing.collect/timing.updates)
	m.Add("charts/learning_time", timing.learning/timing.updates)

	losses, n := &last.Losses, last.Losses.Samples
	m.Add("losses/loss", losses.Total(last.plan.Objective)/n)
	m.Add("losses/policy_loss", losses.Policy/n)
	m.Add("losses/value_loss", losses.Value/n)
	m.Add(protocol.TagEntropy, losses.Entropy/n)
	m.Add(protocol.TagKL, losses.KL/n)
	m.Add("losses/old_approx_kl", losses.OldKL/n)
	m.Add(protocol.TagClipFraction, losses.Clipped/n)
	m.Add(protocol.TagExplainedVariance, last.explainedVariance)
	m.Add("losses/unclipped_grad_norm", last.GradNorms/float64(last.Applied))

	stoppedEarly := 0.0
	if last.stoppedEarly {
		stoppedEarly = 1
	}
	m.Add("debug/kl_early_stopped", stoppedEarly)
	m.Add(protocol.TagSkippedSteps, float64(t.skipped))
	m.Add("debug/abs_advantage", last.absAdvantage)
	m.Add("debug/abs_td_target", last.absReturn)
	if t.policy.Net.Continuous > 0 {
		m.Add(protocol.TagActionStd, t.policy.Net.MeanStd())
	}
	for i, name := range t.policy.Spec.Stats {
		if mean, ok := episodes.Stats.Mean(i); ok {
			m.Add("env/"+name, mean)
		}
	}
	return m
}

func (t *Trainer) publishStatus(state protocol.State) *protocol.Status {
	t.statusStale, t.statusAt = false, time.Now()
	recent := &t.clock.recent
	s := &protocol.Status{
		State: state, Step: t.step(), Trained: t.clock.trained,
		SPS: recent.sps(), CollectShare: recent.collect / (recent.collect + recent.learning), CPU: t.cpu.read(t.statusAt),
		Return: t.rollout.Episodes.RecentReturn(), BestEval: t.best, Evaluating: t.pending > 0,
		Timeline: t.timeline.Present(), Edited: t.timeline.Edited(), Health: t.health.Findings(),
		RunDir: t.RunDir, Device: t.placement.Name, DeviceReason: t.placement.Reason, GPU: t.gpu.read(t.statusAt, t.placement), Workers: t.rollout.Workers(), PID: os.Getpid(),
	}
	if t.latest != nil {
		s.Evaluation = t.latest.Metrics
	}
	t.Publish(s)
	return s
}

// announcePlacement says where the network trains, and why.
func (t *Trainer) announcePlacement() {
	note := protocol.Note{Kind: protocol.NoteInfo, Text: fmt.Sprintf("training on %s: %s", t.placement.Name, t.placement.Reason)}
	if t.placement.FellBack {
		note.Kind = protocol.NoteWarning
	}
	t.note(note)
}

// note publishes a note about the present step.
func (t *Trainer) note(n protocol.Note) {
	n.Step, n.Trained = t.step(), t.clock.trained
	t.publishNote(&n)
}

func (t *Trainer) warn(text string) { t.note(protocol.Note{Kind: protocol.NoteWarning, Text: text}) }

func (t *Trainer) publishNote(n *protocol.Note) {
	n.Time = time.Now()
	t.Publish(n)
}

// shortPath returns a path from the run directory.
func (t *Trainer) shortPath(path string) string {
	if short, err := filepath.Rel(t.RunDir, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}
