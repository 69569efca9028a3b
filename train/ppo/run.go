package ppo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// evaluationGrace is how long a stop waits for the evaluations under way.
const evaluationGrace = time.Second

// Options connect a trainer to the world.
type Options struct {
	Store Store
	// Publish must not block.
	Publish func(protocol.Event)
	// Ending, if not nil, is called when all is saved and evaluated, with the
	// run's error. What it publishes comes before the last events.
	Ending func(step int64, err error)

	// Changes are the edits that were applied to the checkpoint's timeline in
	// order to resume it, which the trainer announces.
	Changes []settings.Change
	// Curves is passed on in [protocol.Started].
	Curves string
	// Rewound is set if the run was rolled back in order to resume it.
	Rewound *Rewound
	// Warnings are passed on as notes.
	Warnings []string
	// Paused starts the run paused.
	Paused bool
	// Linger keeps the trainer taking commands after the run has finished.
	Linger bool

	// Fresh says that the store holds nothing yet. Otherwise Past is what it knows.
	Fresh bool
	Past  Evaluations
}

// Run trains until the run is finished, is stopped or fails. Cancelling ctx
// stops it at the next update boundary, after a checkpoint. The last event is
// also returned.
func (t *Trainer) Run(ctx context.Context, o Options) (*protocol.Done, error) {
	t.Options, t.paused = o, o.Paused
	ctx, t.stop = context.WithCancel(ctx)
	defer t.stop()
	evalCtx, cancelEvaluations := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelEvaluations()
	context.AfterFunc(ctx, func() { time.AfterFunc(evaluationGrace, cancelEvaluations) })
	defer t.startEvaluator(evalCtx)()

	err := t.guardedTrain(ctx)
	if ctx.Err() != nil && errors.Is(err, python.ErrDied) {
		// A scheduler signals every process of a job. That is a stop, not a failure.
		t.warn(err.Error())
		err = nil
	}
	t.stop()
	var recoverable *collectionError
	sound := (err == nil || errors.As(err, &recoverable)) && t.barren == 0
	saveErr := t.saveLast(sound)
	if err != nil && saveErr != nil {
		t.warn(saveErr.Error()) // The failure that came first is the run's.
	}
	err = cmp.Or(err, saveErr)
	if t.Complete() {
		err = cmp.Or(err, t.latestErr)
	}
	err = t.timeline.Now.Scrub(err)
	if o.Ending != nil {
		o.Ending(t.step(), err)
	}
	return t.end(err), err
}

func (t *Trainer) guardedTrain(ctx context.Context) (err error) {
	defer policy.Recover(&err)
	t.begin()
	t.announcePlacement()
	return t.train(ctx)
}

// begin tells the subscribers where the run goes on from, and returns a line
// that says so.
func (t *Trainer) begin() string {
	c, curves := &t.timeline.Now, t.Curves
	text := fmt.Sprintf("started %s with the %s preset and seed %d", c.Env, c.Preset, c.Seed)
	switch {
	case t.Rewound != nil && t.Rewound.Branch != "":
		text = fmt.Sprintf("rolled back to step %s; the run as it was is in %s", format.Count(t.step()), t.shortPath(t.Rewound.Branch))
	case t.Rewound != nil:
		text = "rolled back to step " + format.Count(t.step())
	case t.origin != nil:
		text = fmt.Sprintf("resumed %s at step %s", c.Env, format.Count(t.step()))
	}
	start := protocol.Note{Kind: protocol.NoteStart, Text: text, Schedule: t.timeline.Start.Schedule}
	if r := t.Rewound; r != nil {
		_, start.Branch = filepath.Split(r.Branch)
		_, start.Restored = filepath.Split(r.Restored)
		curves = r.Curves
	}
	t.recallEvaluations(t.Past)
	t.Publish(&protocol.Started{Step: t.step(), Fresh: t.Fresh, Curves: curves, Late: t.Past.late(), Settings: t.timeline.At(t.step())})
	t.note(start)
	t.note(protocol.Note{Kind: protocol.NoteNetwork, Text: t.policy.Outline()})
	for _, warning := range t.Warnings {
		t.warn(warning)
	}
	if t.origin != nil && !t.exact {
		t.warn(c.Env + " does not save its state, so the run goes on with fresh episodes")
	}
	t.announce(t.Changes, true)
	t.publishStatus(t.currentState())

	t.settleStart()
	t.record()
	t.statusStale = true
	return text
}

// settleStart makes the checkpoint and the evaluations that a start calls for.
func (t *Trainer) settleStart() {
	c := &t.timeline.Now
	t.concludedAt = -1
	t.evaluateAgain(t.Past.Unevaluated)
	switch {
	case t.Fresh:
		// A fine-tuned run shows what it started from, and keeps that if nothing beats it.
		if t.updates == 0 && c.InitFrom != "" && !c.EvalInterval.Off {
			t.evaluate(nil)
		}
		t.savedUpdate = -1
		_, _ = t.save(t.reasonToSave(checkpoint.Scheduled)) // It has warned, and training goes on.
	case t.Rewound != nil:
		// One of TensorBoard's loaders drops a tag's abandoned points only when the tag
		// gets a new one. A line that is brought back has its own, and stays as it was.
		broughtBack := t.Rewound.Restored != "" && t.best != nil
		if !t.Complete() && !broughtBack && !t.isEvaluating() {
			t.evaluate(nil)
		}
		if t.Complete() && broughtBack && t.isEvaluated() {
			t.concludedAt = t.updates
			t.saveFinal()
		}
	case t.origin.Reason == checkpoint.Final && (t.isEvaluating() || t.isEvaluated()):
		t.concludedAt = t.updates
	}
	t.keepUnevaluated()
}

// finish gives a complete run its last checkpoint and its last evaluation.
func (t *Trainer) finish() {
	t.concludedAt = t.updates
	if !t.isEvaluating() {
		t.evaluate(nil)
	}
	t.saveFinal()
	t.answerSteps()
}

func (t *Trainer) saveFinal() {
	if _, err := t.save(checkpoint.Final); err != nil {
		t.savedUpdate = -1 // The end of Run tries again, and then saves elsewhere.
	}
}

func (t *Trainer) reasonToSave(otherwise checkpoint.Reason) checkpoint.Reason {
	if t.Complete() {
		return checkpoint.Final
	}
	return otherwise
}

func (t *Trainer) end(err error) *protocol.Done {
	state, text := protocol.Stopped, "stopped at step "+format.Count(t.step())
	switch {
	case err != nil:
		state, text = protocol.Failed, "failed: "+err.Error()
	case t.Complete() && t.isEvaluated():
		state, text = protocol.Finished, "finished at step "+format.Count(t.step())
	}
	t.note(protocol.Note{Kind: protocol.NoteEnd, Text: text, State: state})
	done := t.publishStatus(state).Summary()
	done.Rescued = t.rescued
	if err != nil {
		done.Error = traceback.Text(err)
	}
	t.Publish(done)
	for _, reply := range slices.Concat(t.awaitingStep, t.awaitingStop) {
		answer(reply, text, err)
	}
	close(t.ended)
	return done
}
