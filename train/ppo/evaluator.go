package ppo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

const (
	// mostEvaluations is how many may be queued before training waits for one.
	// Skipping instead would make the curve depend on the machine's speed.
	mostEvaluations = 4
	// mostRequestedEvaluations is how many may be queued before a command for another is refused.
	mostRequestedEvaluations = 16
	// evaluationGrace is how long a stop or a rollback waits for the evaluations under way.
	evaluationGrace = time.Second
)

// answerFunc replies to a command with a text, or with an error if there is one.
type answerFunc func(reply chan<- protocol.Reply, text string, err error)

// evaluator plays copies of the policy on another goroutine, in order. Its methods are for
// the trainer's goroutine, which must pass each of its results to conclude.
type evaluator struct {
	algorithm *algorithm
	saver     *saver
	reporter  *reporter
	videos    videoRecorder
	answer    answerFunc

	// queue holds the evaluations that have not been concluded. The first is running, and
	// is also in running for other goroutines to see.
	queue   []*evaluation
	running atomic.Pointer[evaluation]
	results chan *evaluation
	// cancel cuts short those that run with ctx.
	ctx    context.Context
	cancel context.CancelFunc
	// hasBorrowed says that an evaluation has stepped the training environment.
	hasBorrowed bool

	// lastQueued is the training time at the last evaluation.
	lastQueued time.Duration
	// latest is the newest evaluation's note, and latestErr says why there is no newer one.
	latest    *protocol.Note
	latestErr error
	// statNames holds the names of the statistics that have been logged.
	statNames []string
}

func newEvaluator(s *saver, answer answerFunc) *evaluator {
	v := &evaluator{
		algorithm: s.algorithm,
		saver:     s,
		reporter:  s.reporter,
		videos:    videoRecorder{store: s.store, reporter: s.reporter},
		answer:    answer,
		results:   make(chan *evaluation, 1),
	}
	v.ctx, v.cancel = context.WithCancel(context.Background())
	return v
}

// reset starts from the latest evaluation that the store knows of, which may be nil.
func (v *evaluator) reset(latest *protocol.Note) {
	v.latest, v.latestErr = latest, nil
	v.lastQueued = v.algorithm.trained
	v.videos.evaluations = 0
}

func (v *evaluator) isDue() bool {
	a := v.algorithm
	return evaluationDue(a.settings(), a.evaluationsPerRun(), a.updates, a.trained-v.lastQueued)
}

func (v *evaluator) hasEvaluatedPresent() bool {
	return v.latest != nil && v.latest.Step == v.algorithm.step()
}

func (v *evaluator) isEvaluatingPresent() bool {
	isPresent := func(state *checkpoint.Checkpoint) bool { return state.Step == v.algorithm.step() }
	return slices.ContainsFunc(v.saver.unevaluated, isPresent)
}

// serve queues the evaluation that a command asks for: of a saved checkpoint, or with no name
// of the present policy.
func (v *evaluator) serve(name string, reply chan<- protocol.Reply) {
	switch {
	case len(v.queue) >= mostRequestedEvaluations:
		v.answer(reply, "", fmt.Errorf("%d evaluations are waiting already", len(v.queue)))
	case name != "":
		v.evaluateSaved(name, reply)
	default:
		v.evaluate(reply)
	}
}

// evaluate queues an evaluation of the present policy. reply may be nil.
func (v *evaluator) evaluate(reply chan<- protocol.Reply) {
	e := &evaluation{policy: v.clonePolicy(), reply: reply, clip: v.videos.nextClip(v.algorithm)}
	e.state, e.err = v.saver.leader.checkpoint(checkpoint.Best)
	if e.err == nil {
		v.saver.addUnevaluated(e.state)
	}
	v.lastQueued = v.algorithm.trained
	v.enqueue(e)
}

// evaluateAgain queues the evaluations that were cut short.
func (v *evaluator) evaluateAgain(states []*checkpoint.Checkpoint) {
	v.saver.addUnevaluated(states...)
	for _, state := range states {
		e := &evaluation{state: state, clip: v.videos.nextClip(v.algorithm)}
		e.policy, e.err = v.loadPolicy(state)
		e.policy.Config.RewardWeights = state.Timeline.Now.RewardWeights
		v.enqueue(e)
	}
}

// evaluateSaved queues an evaluation of one of the run's checkpoints.
func (v *evaluator) evaluateSaved(name string, reply chan<- protocol.Reply) {
	state, path, err := v.saver.store.Load(name)
	if err != nil {
		v.answer(reply, "", err)
		return
	}
	p, err := v.loadPolicy(state)
	if err != nil {
		v.answer(reply, "", err)
		return
	}
	v.enqueue(&evaluation{policy: p, state: state, path: path, reply: reply})
}

// clonePolicy returns a copy of the present policy, for another goroutine to play.
func (v *evaluator) clonePolicy() *policy.Policy {
	a := v.algorithm
	clone := a.policy.Clone()
	clone.Config.Local = v.saver.local()
	clone.Config.RewardWeights = a.settings().RewardWeights
	if a.settings().OneInstance {
		clone.Borrowed = a.rollout.FirstInstance().Env
	}
	return clone
}

// loadPolicy returns the policy of one of the run's checkpoints.
func (v *evaluator) loadPolicy(saved *checkpoint.Checkpoint) (*policy.Policy, error) {
	p := v.clonePolicy()
	return p, p.LoadWeights(saved)
}

func (v *evaluator) isBusy() bool { return len(v.queue) > 0 }

// holdsUpTraining reports whether the next update has to wait for an evaluation.
func (v *evaluator) holdsUpTraining() bool {
	return len(v.queue) > mostEvaluations || v.isBusy() && v.algorithm.settings().OneInstance
}

// progress returns how far the running evaluation has come, or nil. Any goroutine may call it.
func (v *evaluator) progress() *protocol.Progress {
	e := v.running.Load()
	if e == nil {
		return nil
	}
	return &protocol.Progress{Activity: protocol.Evaluating, Done: e.episode.Load(), Total: int64(e.episodes.Count)}
}

func (v *evaluator) enqueue(e *evaluation) {
	e.episodes = v.algorithm.evalEpisodes()
	e.episodes.RewardWeights = e.policy.Config.RewardWeightsText()
	v.queue = append(v.queue, e)
	v.reporter.statusStale = true
	if len(v.queue) == 1 {
		v.startFirst()
	}
}

// startFirst runs the first of the queue. Those before it have settled which checkpoint is the best.
func (v *evaluator) startFirst() {
	e, ctx := v.queue[0], v.ctx
	if e.err == nil && e.isOwn() {
		e.contest, e.err = v.newContest(e)
	}
	v.hasBorrowed = v.algorithm.settings().OneInstance
	v.running.Store(e)
	go func() {
		e.run(ctx)
		v.results <- e
	}()
}

// endWithin concludes every evaluation in the queue, and cuts short those that do not end in time.
// Their states stay unevaluated.
func (v *evaluator) endWithin(grace time.Duration) {
	timer := time.AfterFunc(grace, v.cancel)
	for v.isBusy() {
		v.conclude(<-v.results)
	}
	timer.Stop()
	v.cancel()
	v.ctx, v.cancel = context.WithCancel(context.Background())
}

// conclude reports an evaluation that has ended, and answers whoever asked for it.
func (v *evaluator) conclude(e *evaluation) {
	v.queue = slices.Delete(v.queue, 0, 1)
	v.running.Store(nil)
	v.reporter.statusStale = true
	text, err := v.report(e)
	if v.isBusy() {
		v.startFirst()
	}
	if e.reply != nil {
		v.answer(e.reply, text, err)
	}
}

// report logs an evaluation, and keeps its policy if that is the best so far.
func (v *evaluator) report(e *evaluation) (string, error) {
	if e.err == nil && e.isOwn() {
		v.keepIfBest(e)
	}
	if errors.Is(e.err, context.Canceled) { // Its state stays unevaluated, for a resume.
		return "", errors.New("the trainer stopped or rolled back before the evaluation ended")
	}
	v.saver.removeUnevaluated(e.state)
	if e.isOwn() {
		v.latestErr = e.err
	}
	if e.err != nil {
		v.reporter.warn(traceback.Text(e.err))
		return "", e.err
	}

	e.result.Stats = slices.DeleteFunc(e.result.Stats, v.hasNoRoomFor)
	note := &protocol.Note{
		Kind:       protocol.NoteEval,
		Path:       e.path,
		Text:       "evaluated: " + e.result.String(),
		Metrics:    e.result.Metrics(),
		Histograms: []protocol.Histogram{protocol.NewHistogram("eval/episodic_return", e.result.Returns)},
	}
	if e.isOwn() {
		v.latest = note
	} else {
		note.Text = fmt.Sprintf("evaluated %s: %s", v.reporter.shortPath(e.path), &e.result)
	}
	v.reporter.noteAt(&e.state.Info, note)
	v.videos.save(e.clip, &e.state.Info)
	return note.Text, nil
}

// hasNoRoomFor reports whether a statistic would be one too many for the run's curves. Each
// evaluation's own are bounded, but the next may have others.
func (v *evaluator) hasNoRoomFor(stat protocol.Metric) bool {
	if slices.Contains(v.statNames, stat.Tag) {
		return false
	}
	if len(v.statNames) > len(v.algorithm.policy.Spec.Stats)+policy.MostReportedStats {
		return true
	}
	v.statNames = append(v.statNames, stat.Tag)
	return false
}
