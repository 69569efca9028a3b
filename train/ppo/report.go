package ppo

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/sysinfo"
	"github.com/ppotui/ppotui/model/placement"
	"github.com/ppotui/ppotui/train/internal/health"
	"github.com/ppotui/ppotui/train/internal/rollout"
)

const (
	// leastEpisodes is how many Health waits for, since the mean of fewer is mostly luck.
	leastEpisodes = 50
	statusPeriod  = 100 * time.Millisecond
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

func (m *gpuMeter) read(now time.Time, p *placement.Placement) *protocol.GPULoad {
	if now.Sub(m.at) >= time.Second {
		m.at, m.load = now, (*protocol.GPULoad)(p.GPULoad())
	}
	return m.load
}

// report publishes the update that has just ended, if it is one that is logged.
func (t *Trainer) report() {
	c := &t.timeline.Now
	t.checkHealth()
	t.skipped += int(t.last.Skipped)
	t.statusStale = t.statusStale || time.Since(t.statusAt) >= statusPeriod
	if t.updates%logInterval(c, t.updates) != 0 && t.reported && !t.Complete() && !t.paused {
		return
	}

	update := &protocol.Update{Step: t.step(), Time: time.Now(), Trained: t.clock.trained, Metrics: t.metrics()}
	if t.histogramsDue() {
		t.histogramsAt = t.updates
		update.Histograms = []protocol.Histogram{
			t.histogram("debug/returns", func(s *rollout.Ledger) []float32 { return s.Returns }),
			t.histogram("debug/advantages", func(s *rollout.Ledger) []float32 { return s.Advantages }),
		}
	}
	t.Publish(update)
	t.rollout.ClearEpisodes()
	t.reported, t.skipped, t.clock.unreported = true, 0, span{}
}

func (t *Trainer) checkHealth() {
	losses, net := &t.last.Losses, t.learners[0].Net
	vitals := health.Vitals{
		KL: losses.ApproxKL / losses.Samples, ClipFraction: losses.Clipped / losses.Samples,
		ExplainedVariance: t.last.explainedVariance, Return: t.rollout.Episodes.RecentReturn(),
		ActionStd: t.last.actionStd, SkippedSteps: int(t.last.Skipped),
		EntropyShare: losses.Entropy / losses.Samples / net.MaxEntropy(),
	}
	if t.rollout.Episodes.Ended() < leastEpisodes {
		vitals.Return = math.NaN()
	}
	for _, f := range t.health.Observe(vitals, &t.timeline, t.step()) {
		t.warn(fmt.Sprintf("%s; try %s=%s", f.Problem, f.Fix.Name, f.Fix.Value))
		t.statusStale = true
	}
}

func (t *Trainer) publishStatus(state protocol.State) *protocol.Status {
	t.statusStale, t.statusAt = false, time.Now()
	recent := &t.clock.recent
	s := &protocol.Status{
		State: state, Step: t.step(), Trained: t.clock.trained,
		SPS: recent.sps(), CollectShare: recent.collect / (recent.collect + recent.learning), CPU: t.cpu.read(t.statusAt),
		Return: t.rollout.Episodes.RecentReturn(), BestEval: t.bestReturn(), Evaluating: t.pending > 0,
		Timeline: t.timeline.Present(), Edited: t.timeline.Edited(), Health: t.health.Findings(),
		Device: t.placement.Name, DeviceReason: t.placement.Reason, GPU: t.gpu.read(t.statusAt, t.placement),
		RunDir: t.Store.Path(), Workers: t.rollout.Workers(), Ranks: t.ranks.Size(), PID: os.Getpid(),
	}
	if t.latest != nil {
		s.Evaluation = t.latest.Metrics
	}
	t.Publish(s)
	return s
}

// announcePlacement says where the network trains, and why.
func (t *Trainer) announcePlacement() {
	where := t.placement.Name
	if t.ranks != nil {
		where += fmt.Sprintf(", as the first of %d ranks", t.ranks.Size())
	}
	note := protocol.Note{Kind: protocol.NoteInfo, Text: fmt.Sprintf("training on %s: %s", where, t.placement.Reason)}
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
	n.Text = t.timeline.Now.Local.Secrets.Scrub(n.Text) // An environment's error may quote its arguments.
	t.Publish(n)
}

// shortPath returns a path from the run directory.
func (t *Trainer) shortPath(path string) string {
	if short, err := filepath.Rel(t.Store.Path(), path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}
