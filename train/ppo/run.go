package ppo

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/train/internal/rollout"
)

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
// stops it after a checkpoint: at the next update boundary, or at the last if the
// rollout is slow. The last event is also returned.
func (t *Trainer) Run(ctx context.Context, o Options) (*protocol.Done, error) {
	ctx, t.stop = context.WithCancel(ctx)
	defer t.stop()
	context.AfterFunc(ctx, t.algorithm.interruptSoon)

	t.store = o.Store
	t.paused, t.linger = o.Paused, o.Linger
	t.reporter = newReporter(t.algorithm, o.Store, o.Publish)
	t.saver = newSaver(t.leader, o.Store, t.reporter)
	t.evaluator = newEvaluator(t.saver, t.answerWithStatus)
	t.progress = startProgressReporter(o.Publish, t.algorithm.rollout.Progress, t.evaluator.progress)

	err := recovering(func() error {
		t.begin(o)
		t.reporter.announcePlacement()
		return t.train(ctx)
	})
	if errors.Is(err, rollout.ErrInterrupted) {
		t.serveWaiting() // The command to stop may be among them.
		err = t.fatal
	}
	if ctx.Err() != nil && errors.Is(err, python.ErrDied) {
		// A scheduler signals every process of a job. That is a stop, not a failure.
		t.reporter.warn(err.Error())
		err = nil
	}
	t.stop()

	err = t.algorithm.settings().Scrub(t.windDown(err))
	t.progress.stop()
	if o.Ending != nil {
		o.Ending(t.algorithm.step(), err)
	}
	return t.end(err), err
}

// windDown saves and evaluates what is left after the loop, and returns the run's error.
func (t *Trainer) windDown(trainErr error) error {
	_, duringCollection := errors.AsType[*collectionError](trainErr)
	fitToSave := (trainErr == nil || duringCollection) && t.algorithm.divergedUpdates == 0
	saveErr := t.saveLast(fitToSave)
	if trainErr != nil && saveErr != nil {
		t.reporter.warn(saveErr.Error()) // The failure that came first is the run's.
	}
	err := cmp.Or(trainErr, saveErr)
	if t.algorithm.complete() {
		err = cmp.Or(err, t.evaluator.latestErr)
	}
	return err
}

// end publishes the last events, and answers the commands that are waiting.
func (t *Trainer) end(err error) *protocol.Done {
	step := format.Count(t.algorithm.step())
	state, text := protocol.Stopped, "stopped at step "+step
	switch {
	case err != nil:
		state, text = protocol.Failed, "failed: "+err.Error()
	case t.algorithm.complete() && t.evaluator.hasEvaluatedPresent():
		state, text = protocol.Finished, "finished at step "+step
	}
	t.reporter.note(protocol.Note{Kind: protocol.NoteEnd, Text: text, State: state})

	done := t.publishStatus(state).Summary()
	done.Rescued = t.saver.rescued
	if err != nil {
		done.Error = traceback.Text(err)
	}
	t.reporter.publish(done)
	for _, reply := range slices.Concat(t.awaitingStep, t.awaitingStop) {
		answer(reply, text, err)
	}
	close(t.inbox.closed)
	return done
}
