package ppo

import (
	"context"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// ErrFinished refuses a command that needs a run with steps left.
var ErrFinished = usage.Errorf("the run has finished; raise %s to train for longer", settings.TotalTimesteps)

// awaitNextUpdate serves commands and finished evaluations until it is time for the
// next update. It returns false if there is to be none.
func (t *Trainer) awaitNextUpdate(ctx context.Context) bool {
	for t.fatal == nil {
		t.applySchedule()
		if t.algorithm.complete() && t.finishedAt != t.algorithm.updates {
			t.finish()
		}
		state := t.state()
		if ctx.Err() != nil || state == protocol.Finished && !t.linger {
			return false
		}
		if t.reporter.statusStale {
			t.publishStatus(state)
		}

		// With an update to run, it serves only what is already waiting.
		wantsUpdate := state == protocol.Training || len(t.awaitingStep) > 0
		if t.evaluator.holdsUpTraining() {
			wantsUpdate = false
		}
		waiting := len(t.inbox.requests) + len(t.inbox.policyRequests) + len(t.evaluator.results)
		if wantsUpdate && waiting == 0 {
			return true
		}
		t.serveNext(ctx)
	}
	return false
}

// serveNext waits for one thing to happen, and deals with it.
func (t *Trainer) serveNext(ctx context.Context) {
	select {
	case r := <-t.inbox.requests:
		t.serve(r)
	case e := <-t.evaluator.results:
		t.evaluator.conclude(e)
	case reply := <-t.inbox.policyRequests:
		reply <- policy.Snapshot{Policy: t.evaluator.clonePolicy(), Step: t.algorithm.step()}
	case <-t.leader.polls:
		if t.leader.poll() {
			t.stop()
		}
	case <-ctx.Done():
	}
}

// serveWaiting serves the commands that have already arrived.
func (t *Trainer) serveWaiting() {
	for range len(t.inbox.requests) {
		t.serve(<-t.inbox.requests)
	}
}

// finish gives a complete run its last evaluation and its last checkpoint.
func (t *Trainer) finish() {
	t.finishedAt = t.algorithm.updates
	if !t.evaluator.isEvaluatingPresent() {
		t.evaluator.evaluate(nil)
	}
	t.saver.saveFinal()
	t.answerSteps()
}

func (t *Trainer) answerSteps() {
	for _, reply := range t.awaitingStep {
		t.answerWithStatus(reply, "ran one update, to step "+format.Count(t.algorithm.step()), nil)
	}
	t.awaitingStep = nil
}

// answerWithStatus publishes the status before it answers, so that whoever has the answer
// can see the command's effect.
func (t *Trainer) answerWithStatus(reply chan<- protocol.Reply, text string, err error) {
	t.publishStatus(t.state())
	answer(reply, text, err)
}

// serve carries out a command, or starts to, if it takes an update or an evaluation.
func (t *Trainer) serve(r request) {
	needsSteps := r.Op == protocol.Pause || r.Op == protocol.Continue || r.Op == protocol.Step
	switch {
	case needsSteps && t.algorithm.complete():
		t.answerWithStatus(r.reply, "", ErrFinished)
	case r.Op == protocol.Step:
		t.paused = true
		t.awaitingStep = append(t.awaitingStep, r.reply)
	case r.Op == protocol.Evaluate:
		t.evaluator.serve(r.Path, r.reply)
	case r.Op == protocol.Stop:
		t.awaitingStop = append(t.awaitingStop, r.reply)
		t.stop()
	default:
		text, err := t.execute(r.Command)
		t.answerWithStatus(r.reply, text, err)
	}
}

// execute carries out a command that is done at once, and returns a line that says so.
func (t *Trainer) execute(command protocol.Command) (string, error) {
	switch command.Op {
	case protocol.Pause:
		t.paused = true
		return "paused at step " + format.Count(t.algorithm.step()), nil
	case protocol.Continue:
		t.paused = false
		return "training", nil
	case protocol.Set:
		return t.set(command.Assignments)
	case protocol.Checkpoint:
		return t.saver.save(checkpoint.Requested)
	case protocol.Rollback:
		return t.rollBack(command.Path, command.ThenPause)
	default:
		return "", usage.Errorf("unknown command %q", command.Op)
	}
}

func (t *Trainer) set(assignments []settings.Assignment) (string, error) {
	if len(assignments) == 0 {
		return "", usage.Errorf("no setting was given")
	}
	changes, err := t.algorithm.timeline.Edit(t.algorithm.step(), assignments...)
	if err != nil {
		return "", err
	}
	t.reporter.health.Treat(changes)
	text := t.reporter.announceChanges(changes, false)
	t.saver.recordSettings()
	return text, nil
}

// applySchedule makes the scheduled edits that are due.
func (t *Trainer) applySchedule() {
	changes, err := t.algorithm.timeline.Advance(t.algorithm.step())
	if err != nil {
		panic(err) // The schedule was checked when it was read.
	}
	t.reporter.announceChanges(changes, true)
}
