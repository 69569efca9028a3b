package ppo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// mostEvaluations is how many may be under way before training waits for one.
// Skipping instead would make the curve depend on the machine's speed.
const mostEvaluations = 4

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

	// ctx is cancelled shortly after the run is told to stop.
	ctx           context.Context
	jobs, results chan *evaluation
	pending       int
	// lastQueued is the training time at the last evaluation.
	lastQueued time.Duration
	// latest is the newest evaluation's note, and latestErr says why there is no newer one.
	latest    *protocol.Note
	latestErr error
}

// evaluation is a policy to evaluate, and then its result.
type evaluation struct {
	policy   *policy.Policy
	episodes checkpoint.Episodes
	// state becomes the best checkpoint if the policy earns it.
	state *checkpoint.Checkpoint
	// path is where state came from, if the user asked for a saved checkpoint. Such an
	// evaluation goes to the journal only.
	path  string
	reply chan<- protocol.Reply // may be nil
	clip  *clip                 // may be nil

	result policy.Evaluation
	err    error
}

func evalOptions(episodes checkpoint.Episodes) policy.EvalOptions {
	return policy.EvalOptions{Episodes: episodes.Count, Seed: episodes.Seed}
}

func (e *evaluation) run(ctx context.Context) {
	if e.err == nil {
		e.result, e.err = e.policy.Evaluate(ctx, evalOptions(e.episodes))
	}
	if e.err == nil && e.clip != nil {
		e.clip.err = e.clip.record(ctx, e.policy, evalOptions(e.episodes))
	}
}

// startEvaluator returns an evaluator, which must be closed.
func startEvaluator(ctx context.Context, s *saver, answer answerFunc) *evaluator {
	v := &evaluator{
		algorithm: s.algorithm,
		saver:     s,
		reporter:  s.reporter,
		videos:    videoRecorder{store: s.store, reporter: s.reporter},
		answer:    answer,
		ctx:       ctx,
		jobs:      make(chan *evaluation, mostEvaluations),
		results:   make(chan *evaluation, mostEvaluations),
	}
	go func() {
		for e := range v.jobs {
			e.run(ctx)
			v.results <- e
		}
	}()
	return v
}

func (v *evaluator) close() { close(v.jobs) }

// reset starts from the latest evaluation that the store knows of, which may be nil.
func (v *evaluator) reset(latest *protocol.Note) {
	v.latest, v.latestErr = latest, nil
	v.lastQueued = v.algorithm.trained
	v.videos.evaluations = 0
}

func (v *evaluator) isDue() bool {
	a := v.algorithm
	return evaluationDue(a.settings(), a.updates, a.trained-v.lastQueued)
}

func (v *evaluator) hasEvaluatedPresent() bool {
	return v.latest != nil && v.latest.Step == v.algorithm.step()
}

func (v *evaluator) isEvaluatingPresent() bool {
	isPresent := func(state *checkpoint.Checkpoint) bool { return state.Step == v.algorithm.step() }
	return slices.ContainsFunc(v.saver.unevaluated, isPresent)
}

// evaluate queues an evaluation of the present policy. reply may be nil.
func (v *evaluator) evaluate(reply chan<- protocol.Reply) {
	e := &evaluation{policy: v.clonePolicy(), reply: reply, clip: v.videos.nextClip(v.algorithm)}
	e.state, e.err = v.saver.leader.checkpoint(checkpoint.Best)
	if e.err == nil {
		v.saver.addUnevaluated(e.state)
	}
	v.lastQueued = v.algorithm.trained
	v.queue(e)
}

// evaluateAgain queues the evaluations that were cut short.
func (v *evaluator) evaluateAgain(states []*checkpoint.Checkpoint) {
	v.saver.addUnevaluated(states...)
	for _, state := range states {
		e := &evaluation{state: state, clip: v.videos.nextClip(v.algorithm)}
		e.policy, e.err = v.loadPolicy(state)
		v.queue(e)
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
	v.queue(&evaluation{policy: p, state: state, path: path, reply: reply})
}

// clonePolicy returns a copy of the present policy, for another goroutine to play.
func (v *evaluator) clonePolicy() *policy.Policy {
	clone := v.algorithm.policy.Clone()
	clone.Config.Local = v.saver.local()
	return clone
}

// loadPolicy returns the policy of one of the run's checkpoints.
func (v *evaluator) loadPolicy(saved *checkpoint.Checkpoint) (*policy.Policy, error) {
	c := saved.Timeline.Now
	c.Python = v.algorithm.settings().Python
	c.Local = v.saver.local()
	return policy.Load(saved, c, cpu.New())
}

func (v *evaluator) queue(e *evaluation) {
	for v.pending == mostEvaluations {
		v.conclude(<-v.results)
	}
	e.episodes = checkpoint.EpisodesOf(v.algorithm.settings())
	v.pending++
	v.jobs <- e
	v.reporter.statusStale = true
}

// wait concludes every evaluation that is under way.
func (v *evaluator) wait() {
	for v.pending > 0 {
		v.conclude(<-v.results)
	}
}

// conclude reports an evaluation that has ended, and answers whoever asked for it.
func (v *evaluator) conclude(e *evaluation) {
	v.pending--
	v.reporter.statusStale = true
	text, err := v.report(e)
	if e.reply != nil {
		v.answer(e.reply, text, err)
	}
}

// report logs an evaluation, and keeps its policy if that is the best so far.
func (v *evaluator) report(e *evaluation) (string, error) {
	isOwn := e.path == ""
	if e.err == nil && isOwn {
		e.err = v.keepIfBest(e)
	}
	if errors.Is(e.err, context.Canceled) { // Its state stays unevaluated, for a resume.
		return "", errors.New("the trainer stopped before the evaluation ended")
	}
	v.saver.removeUnevaluated(e.state)
	if isOwn {
		v.latestErr = e.err
	}
	if e.err != nil {
		v.reporter.warn(traceback.Text(e.err))
		return "", e.err
	}

	note := &protocol.Note{
		Kind:       protocol.NoteEval,
		Path:       e.path,
		Text:       "evaluated: " + e.result.String(),
		Metrics:    e.result.Metrics(),
		Histograms: []protocol.Histogram{protocol.NewHistogram("eval/episodic_return", e.result.Returns)},
	}
	if isOwn {
		v.latest = note
	} else {
		note.Text = fmt.Sprintf("evaluated %s: %s", v.reporter.shortPath(e.path), &e.result)
	}
	v.reporter.noteAt(&e.state.Info, note)
	v.videos.save(e.clip, &e.state.Info)
	return note.Text, nil
}
