package ppo

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/internal/health"
	"github.com/ppotui/ppotui/train/policy"
)

const (
	// leastEpisodes is how many Health waits for, since the mean of fewer is mostly luck.
	leastEpisodes = 50
	statusPeriod  = 100 * time.Millisecond
	// speedMemory is the time over which the status's speed forgets an update.
	speedMemory = 2 * time.Second
)

// reporter turns what the algorithm does into events.
type reporter struct {
	algorithm *algorithm
	store     Store
	publish   func(protocol.Event)
	health    health.Monitor

	// unreported covers the updates since the last report, and recent the last few seconds.
	unreported, recent speedMeter
	// skippedSteps counts the optimiser's steps that were not finite, since the last report.
	skippedSteps int
	// hasReported says that an update has been reported since the last reset.
	hasReported   bool
	warnedOfStats bool
	// histogramsAt is the update of the last histograms.
	histogramsAt int64

	// statusStale says that the status has changed since statusAt, when it was last published.
	statusStale bool
	statusAt    time.Time
	cpu         cpuMeter
	gpu         gpuMeter
}

func newReporter(a *algorithm, store Store, publish func(protocol.Event)) *reporter {
	return &reporter{algorithm: a, store: store, publish: publish}
}

// reset forgets all that came before the algorithm's present state.
func (r *reporter) reset() {
	*r = *newReporter(r.algorithm, r.store, r.publish)
	if origin := r.algorithm.origin; origin != nil {
		r.health.Begin(checkpoint.OrNaN(origin.Return))
	}
}

// reportUpdate counts the update that has just ended, and publishes it if it is one that
// is logged, or if always is set.
func (r *reporter) reportUpdate(always bool) {
	a := r.algorithm
	c := a.settings()
	elapsed := a.last.collectionTime + a.last.learningTime
	r.unreported.add(1, c.BatchSize(), &a.last)
	r.recent.add(math.Exp(-float64(elapsed)/float64(speedMemory)), c.BatchSize(), &a.last)
	r.skippedSteps += int(a.last.Skipped)
	r.checkHealth()
	r.warnOfLeftOutStats()
	if time.Since(r.statusAt) >= statusPeriod {
		r.statusStale = true
	}

	isLogged := always || !r.hasReported || a.complete() || a.updates%logInterval(c, a.updates) == 0
	if !isLogged {
		return
	}
	update := &protocol.Update{Step: a.step(), Time: time.Now(), Trained: a.trained, Metrics: r.metrics()}
	if !r.hasReported || histogramsDue(c, a.updates, r.histogramsAt) {
		r.histogramsAt = a.updates
		update.Histograms = r.histograms()
	}
	r.publish(update)

	a.rollout.ClearEpisodes()
	r.hasReported = true
	r.skippedSteps = 0
	r.unreported = speedMeter{}
}

func (r *reporter) checkHealth() {
	a := r.algorithm
	losses := &a.last.Losses
	vitals := health.Vitals{
		KL:                losses.ApproxKL / losses.Samples,
		ClipFraction:      losses.Clipped / losses.Samples,
		ExplainedVariance: a.last.explainedVariance,
		Return:            a.rollout.Episodes.RecentReturn(),
		ActionStd:         a.last.actionStd,
		RateScale:         a.highestRateScale(),
		TimeLimit:         policy.TrainingLimit(&a.policy.Config, a.policy.Spec),
		SkippedSteps:      int(a.last.Skipped),
		Saturation:        mostSaturated(a.learners[0].Member, &a.learners[0].Samples),
		EntropyShare:      losses.Entropy / losses.Samples / a.learners[0].Net.MaxEntropy(),
	}
	isGame := a.policy.Spec.Sides != nil // What one side wins, another loses.
	if isGame || a.rollout.Episodes.Ended() < leastEpisodes {
		vitals.Return = math.NaN()
	}
	if edited := a.timeline.RewardStep; edited > 0 && a.step() <= edited+a.rollout.Episodes.StepsRemembered() {
		r.health.ForgetReturns() // Returns under other reward weights do not compare.
		vitals.Return = math.NaN()
	}
	for _, finding := range r.health.Observe(vitals, &a.timeline, a.step()) {
		text := finding.Problem
		if finding.Fix.Name != "" {
			text += fmt.Sprintf("; try %s=%s", finding.Fix.Name, finding.Fix.Value)
		}
		r.warn(text)
		r.statusStale = true
	}
}

// status returns the run's status, less its evaluations, for the caller to publish.
func (r *reporter) status(state protocol.State) *protocol.Status {
	a, now := r.algorithm, time.Now()
	r.statusStale, r.statusAt = false, now
	return &protocol.Status{
		State:        state,
		Step:         a.step(),
		Trained:      a.trained,
		Imported:     a.importedSteps,
		SPS:          r.recent.sps(),
		CollectShare: r.recent.collecting / (r.recent.collecting + r.recent.learning),
		CPU:          r.cpu.read(now),
		Return:       a.rollout.Episodes.RecentReturn(),
		SelfPlay:     a.selfPlayStatus(),
		Timeline:     a.shownTimeline(),
		Edited:       a.timeline.Edited(),
		Health:       r.health.Findings(),
		Device:       a.placement.Name,
		GPU:          r.gpu.read(now, a.placement),
		RunDir:       r.store.Path(),
		Workers:      a.rollout.Workers(),
		Ranks:        a.peers.group.Size(),
		PID:          os.Getpid(),
	}
}

// selfPlayStatus returns [protocol.Status.SelfPlay].
func (a *algorithm) selfPlayStatus() protocol.Metrics {
	league := a.rollout.League
	if league == nil {
		return nil
	}
	return policy.SelfPlayMetrics(league.Rating.Elo, league.Recent)
}

// announcePlacement says where the network trains, and why.
func (r *reporter) announcePlacement() {
	p := r.algorithm.placement
	where := p.Name
	if group := r.algorithm.peers.group; group != nil {
		where += fmt.Sprintf(", as the first of %d ranks", group.Size())
	}
	note := protocol.Note{Kind: protocol.NoteInfo, Text: fmt.Sprintf("training on %s: %s", where, p.Reason)}
	if p.FellBack {
		note.Kind = protocol.NoteWarning
	}
	r.note(note)
}

// announceEnv says what is particular in how the environment is read and used.
func (r *reporter) announceEnv() {
	a := r.algorithm
	inform := func(text string) { r.note(protocol.Note{Kind: protocol.NoteInfo, Text: text}) }
	for _, text := range a.rollout.FirstInstance().Notes() {
		r.note(protocol.Note{Kind: protocol.NoteEnv, Text: text})
	}
	for _, text := range a.notes {
		inform(text)
	}
	if warning := a.policy.MisfitWarning(); warning != "" {
		r.warn(warning)
	}
	if warning := a.settings().SingleFrameWarning(a.rollout.FirstInstance().Env); warning != "" {
		r.warn(warning)
	}
	if a.policy.Spec.Action.Masked {
		inform("the environment has action masks, and the policy takes only what they allow")
	}
	if text := a.policy.DescribeAgents(); text != "" {
		inform(text)
	}
	if a.settings().OneInstance {
		inform("the environment has one instance, so training waits for each evaluation")
	}
}

// warnOfLeftOutStats warns, once, that the environment has more statistics than are logged.
func (r *reporter) warnOfLeftOutStats() {
	name := r.algorithm.rollout.Episodes.Stats.LeftOut
	if name == "" || r.warnedOfStats {
		return
	}
	r.warnedOfStats = true
	r.warn(fmt.Sprintf("only the first %d of the environment's statistics are logged, and not %s or any later one",
		policy.MostReportedStats, literal.Quote(name)))
}

// announceChanges publishes changes of settings, and returns a line that describes them.
func (r *reporter) announceChanges(changes []settings.Change, scheduled bool) string {
	if len(changes) == 0 {
		return ""
	}
	parts := make([]string, len(changes))
	for i, c := range changes {
		parts[i] = fmt.Sprintf("%s %s → %s", c.Name, settings.Brief(c.Was), settings.Brief(c.Value))
	}
	text := strings.Join(parts, ", ")
	r.note(protocol.Note{Kind: protocol.NoteEdit, Text: text, Changes: changes, Scheduled: scheduled})
	r.statusStale = true
	return text
}

func (r *reporter) warn(text string) { r.note(protocol.Note{Kind: protocol.NoteWarning, Text: text}) }

// note publishes a note about the present step.
func (r *reporter) note(n protocol.Note) {
	r.noteAt(&checkpoint.Info{Step: r.algorithm.step(), Trained: r.algorithm.trained}, &n)
}

// noteAt publishes a note about the step of a checkpoint.
func (r *reporter) noteAt(at *checkpoint.Info, n *protocol.Note) {
	n.Step, n.Trained = at.Step, at.Trained
	n.Time = time.Now()
	n.Text = r.algorithm.settings().Local.Secrets.Scrub(n.Text) // An environment's error may quote its arguments.
	r.publish(n)
}

// shortPath returns a path from the run directory, if it lies there.
func (r *reporter) shortPath(path string) string {
	if short, err := filepath.Rel(r.store.Path(), path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}
