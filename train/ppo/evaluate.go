package ppo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// mostEvaluations is how many may be under way before training waits for one.
// Skipping instead would make the curve depend on the machine's speed.
const mostEvaluations = 4

// Evaluations is what a store knows of a run's evaluations so far.
type Evaluations struct {
	// Best is the best checkpoint, and Latest the newest evaluation's note. Either may be nil.
	Best   *checkpoint.Checkpoint
	Latest *protocol.Note
	// Unevaluated are the states whose evaluations a kill or a stop cut short, oldest first.
	Unevaluated []*checkpoint.Checkpoint
	// Charted is the step of the last evaluation in the event files.
	Charted int64
}

// late describes the evaluations that are to be made again, for the event that starts a run.
func (e *Evaluations) late() (late []protocol.LateEvaluation) {
	for _, state := range e.Unevaluated {
		late = append(late, protocol.LateEvaluation{Step: state.Step, Charted: state.Step <= e.Charted})
	}
	return late
}

// evaluator plays copies of the policy on another goroutine, in order.
type evaluator struct {
	// evalCtx is cancelled shortly after the run is told to stop.
	evalCtx       context.Context
	jobs, results chan *evaluation
	pending       int
	evaluatedAt   time.Duration // of training time
	// unevaluated are the run's states whose evaluations have not ended.
	unevaluated []*checkpoint.Checkpoint

	// latest is the newest evaluation's note, and latestErr says why there is no newer one.
	latest    *protocol.Note
	latestErr error
	// best is the state with the highest mean so far, or nil.
	best        *checkpoint.Checkpoint
	bestUnsaved bool

	filming
}

type evaluation struct {
	policy   *policy.Policy
	episodes checkpoint.Episodes
	// state becomes the best checkpoint if the policy earns it.
	state *checkpoint.Checkpoint
	// path is where state came from, if it is not the run's own evaluation.
	path  string
	reply chan<- protocol.Reply // may be nil
	clip  *clip                 // may be nil

	result policy.Evaluation
	err    error
}

func evalOptions(episodes checkpoint.Episodes) policy.EvalOptions {
	return policy.EvalOptions{Episodes: episodes.Count, Seed: episodes.Seed}
}

// startEvaluator returns a function that stops it.
func (t *Trainer) startEvaluator(ctx context.Context) (stop func()) {
	jobs, results := make(chan *evaluation, mostEvaluations), make(chan *evaluation, mostEvaluations)
	t.evaluator = evaluator{evalCtx: ctx, jobs: jobs, results: results}
	go func() {
		for e := range jobs {
			if e.err == nil {
				e.result, e.err = e.policy.Evaluate(ctx, evalOptions(e.episodes))
			}
			if e.err == nil && e.clip != nil {
				e.clip.err = e.clip.film(ctx, e.policy, evalOptions(e.episodes))
			}
			results <- e
		}
	}()
	return func() { close(jobs) }
}

// recallEvaluations takes up a line's evaluations where the store left them.
func (t *Trainer) recallEvaluations(past Evaluations) {
	t.best, t.bestUnsaved = past.Best, false
	t.latest, t.latestErr = past.Latest, nil
	t.evaluatedAt, t.evaluations, t.unevaluated = t.clock.trained, 0, nil
}

// evaluateAgain queues the evaluations that were cut short.
func (t *Trainer) evaluateAgain(states []*checkpoint.Checkpoint) {
	t.unevaluated = append(t.unevaluated, states...)
	for _, state := range states {
		e := &evaluation{state: state, clip: t.nextClip()}
		e.policy, e.err = t.loadPolicy(state)
		t.submit(e)
	}
}

// isEvaluated reports whether the present step has had an evaluation.
func (t *Trainer) isEvaluated() bool { return t.latest != nil && t.latest.Step == t.step() }

// isEvaluating reports whether an evaluation of the present step is under way.
func (t *Trainer) isEvaluating() bool {
	return slices.ContainsFunc(t.unevaluated, func(state *checkpoint.Checkpoint) bool { return state.Step == t.step() })
}

// evaluate queues an evaluation of the present policy.
func (t *Trainer) evaluate(reply chan<- protocol.Reply) {
	e := &evaluation{policy: t.clonePolicy(), reply: reply, clip: t.nextClip()}
	e.state, e.err = t.snapshot(checkpoint.Best)
	if e.err == nil {
		t.unevaluated = append(t.unevaluated, e.state)
	}
	t.evaluatedAt = t.clock.trained
	t.submit(e)
}

// evaluateSaved queues an evaluation of a checkpoint, for the journal only.
func (t *Trainer) evaluateSaved(name string, reply chan<- protocol.Reply) {
	e := &evaluation{reply: reply}
	e.state, e.path, e.err = t.Store.Load(name)
	if e.err == nil {
		e.policy, e.err = t.loadPolicy(e.state)
	}
	if e.err != nil {
		answer(reply, "", e.err)
		return
	}
	t.submit(e)
}

// local returns what new environments need: the credentials, and the run's copies of
// files where they are now.
func (t *Trainer) local() settings.Local {
	start := &t.timeline.Start
	return start.Local.With(settings.Local{Copies: t.Store.Copies(start)})
}

// clonePolicy returns a copy of the present policy, for another goroutine to play.
func (t *Trainer) clonePolicy() *policy.Policy {
	clone := t.policy.Clone()
	clone.Config.Local = t.local()
	return clone
}

// loadPolicy returns the policy of one of the run's checkpoints.
func (t *Trainer) loadPolicy(saved *checkpoint.Checkpoint) (*policy.Policy, error) {
	c := saved.Timeline.Now
	c.Python, c.Local = t.timeline.Now.Python, t.local()
	return policy.Load(saved, c, cpu.New())
}

func (t *Trainer) submit(e *evaluation) {
	for t.pending == mostEvaluations {
		t.conclude(<-t.results)
	}
	e.episodes = checkpoint.EpisodesOf(&t.timeline.Now)
	t.pending++
	t.jobs <- e
	t.statusStale = true
}

func (t *Trainer) awaitEvaluations() {
	for t.pending > 0 {
		t.conclude(<-t.results)
	}
}

// conclude reports an evaluation, and keeps the policy if it is the best so far.
func (t *Trainer) conclude(e *evaluation) {
	t.pending--
	t.statusStale = true
	if e.err == nil && e.path == "" {
		e.err = t.keepIfBest(t.evalCtx, e)
	}
	if errors.Is(e.err, context.Canceled) {
		answer(e.reply, "", errors.New("the trainer stopped before the evaluation ended"))
		return
	}
	t.unevaluated = slices.DeleteFunc(t.unevaluated, func(state *checkpoint.Checkpoint) bool { return state == e.state })
	if e.path == "" {
		t.latestErr = e.err
	}
	if e.err != nil {
		t.warn(traceback.Text(e.err))
		answer(e.reply, "", e.err)
		return
	}

	result := e.result.String()
	note := &protocol.Note{
		Kind: protocol.NoteEval, Step: e.state.Step, Trained: e.state.Trained, Path: e.path,
		Text:       "evaluated: " + result,
		Metrics:    e.result.Metrics(),
		Histograms: []protocol.Histogram{protocol.NewHistogram("eval/episodic_return", e.result.Returns)},
	}
	if e.path != "" {
		note.Text = fmt.Sprintf("evaluated %s: %s", t.shortPath(e.path), result)
	} else {
		t.latest = note
	}
	t.publishNote(note)
	t.keepClip(e)
	if e.reply != nil {
		t.publishStatus(t.currentState())
		e.reply <- protocol.Reply{Text: note.Text}
	}
}
