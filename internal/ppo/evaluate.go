package ppo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/device/cpu"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/traceback"
)

// mostEvaluations is how many may be under way before training waits for one.
// Skipping instead would make the curve depend on the machine's speed.
const mostEvaluations = 4

// evaluator plays copies of the policy on another goroutine, in order.
type evaluator struct {
	jobs, results chan *evaluation
	pending       int
	evaluatedAt   time.Duration // of training time

	// latest is the newest evaluation's note, and latestErr says why there is
	// no newer one. best is the highest mean so far, or NaN.
	latest    *protocol.Note
	latestErr error
	best      float64

	filming
}

type evaluation struct {
	policy  *policy.Policy
	options policy.EvalOptions
	// state becomes the best checkpoint if the policy earns it.
	state *checkpoint.Checkpoint
	// path is where state came from, if it is not the run's present.
	path  string
	reply chan<- protocol.Reply // may be nil
	clip  *clip                 // may be nil

	result policy.Evaluation
	err    error
}

// startEvaluator returns a function that stops it.
func (t *Trainer) startEvaluator(ctx context.Context) (stop func()) {
	jobs, results := make(chan *evaluation, mostEvaluations), make(chan *evaluation, mostEvaluations)
	t.evaluator = evaluator{jobs: jobs, results: results, evaluatedAt: t.clock.trained, latest: t.LastEvaluation, best: checkpoint.OrNaN(t.BestReturn)}
	go func() {
		for e := range jobs {
			if e.err == nil {
				e.result, e.err = e.policy.Evaluate(ctx, e.options)
			}
			if e.err == nil && e.clip != nil {
				e.clip.err = e.clip.film(ctx, e.policy, e.options)
			}
			results <- e
		}
	}()
	return func() { close(jobs) }
}

// evaluate queues an evaluation of the present policy.
func (t *Trainer) evaluate(reply chan<- protocol.Reply) {
	e := &evaluation{policy: t.policy.Clone(), reply: reply, clip: t.nextClip()}
	e.state, e.err = t.snapshot(checkpoint.Best)
	t.evaluatedAt = t.clock.trained
	t.submit(e)
}

// evaluateSaved queues an evaluation of a checkpoint, for the journal only.
func (t *Trainer) evaluateSaved(name string, reply chan<- protocol.Reply) {
	e := &evaluation{reply: reply}
	if e.state, e.path, e.err = t.Store.Load(name); e.err == nil {
		e.policy, e.err = policy.Load(e.state, e.state.Timeline.Now, cpu.New())
	}
	if e.err != nil {
		answer(reply, "", e.err)
		return
	}
	t.submit(e)
}

func (t *Trainer) submit(e *evaluation) {
	for t.pending == mostEvaluations {
		t.conclude(<-t.results)
	}
	e.options = policy.EvalOptions{Episodes: t.timeline.Now.NumEvalRuns, Seed: t.timeline.Now.EvalSeed}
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
	if errors.Is(e.err, context.Canceled) {
		answer(e.reply, "", errors.New("the trainer stopped before the evaluation ended"))
		return
	}
	if e.path == "" {
		t.latestErr = e.err
	}
	if e.err != nil {
		t.warn(traceback.Text(e.err))
		answer(e.reply, "", e.err)
		return
	}

	mean, _ := e.result.MeanStd()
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
		t.keepIfBest(e.state, mean)
	}
	t.publishNote(note)
	t.keepClip(e)
	if e.reply != nil {
		t.publishStatus(t.currentState())
		e.reply <- protocol.Reply{Text: note.Text}
	}
}

func (t *Trainer) keepIfBest(state *checkpoint.Checkpoint, mean float64) {
	if mean <= t.best {
		return
	}
	state.EvalReturn = &mean
	if _, err := t.write(state); err == nil {
		t.best = mean
	}
}
