package ppo

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

var errEnded = errors.New("the trainer has ended")

type request struct {
	protocol.Command
	reply chan<- protocol.Reply
}

// controls is what commands act on.
type controls struct {
	Options
	requests  chan request
	snapshots chan chan<- policy.Snapshot
	ended     chan struct{}
	stop      context.CancelFunc

	paused bool
	// These are the commands that are answered after the next update, and at the end.
	awaitingStep, awaitingStop []chan<- protocol.Reply
	// concludedAt is the update that got the final checkpoint and evaluation.
	concludedAt int64
	// broken ends the run, if a command has found that it cannot go on.
	broken error
}

func newControls() controls {
	const waiting = 64
	return controls{requests: make(chan request, waiting), snapshots: make(chan chan<- policy.Snapshot, waiting), ended: make(chan struct{})}
}

// Do has the running trainer carry out a command, and waits until it has. Any
// goroutine may call it.
func (t *Trainer) Do(ctx context.Context, command protocol.Command) protocol.Reply {
	reply := make(chan protocol.Reply, 1)
	for requests := t.requests; ; requests = nil {
		select {
		case requests <- request{command, reply}:
		case r := <-reply:
			return r
		case <-ctx.Done():
			return protocol.Refusal(ctx.Err())
		case <-t.ended:
			if len(reply) > 0 {
				return <-reply
			}
			return protocol.Refusal(errEnded)
		}
	}
}

// Policy returns the policy as it is at the next update boundary. Any goroutine
// may call it.
func (t *Trainer) Policy(ctx context.Context) (policy.Snapshot, error) {
	reply := make(chan policy.Snapshot, 1)
	for snapshots := t.snapshots; ; snapshots = nil {
		select {
		case snapshots <- reply:
		case s := <-reply:
			return s, nil
		case <-ctx.Done():
			return policy.Snapshot{}, ctx.Err()
		case <-t.ended:
			return policy.Snapshot{}, errEnded
		}
	}
}

func answer(reply chan<- protocol.Reply, text string, err error) {
	switch {
	case reply == nil:
	case err != nil:
		reply <- protocol.Refusal(err)
	default:
		reply <- protocol.Reply{Text: text}
	}
}

// awaitTurn serves commands and finished evaluations until it is time for the
// next update. It returns false if there is to be none.
func (t *Trainer) awaitTurn(ctx context.Context) bool {
	t.answerSteps()
	for {
		if t.broken != nil {
			return false
		}
		t.applySchedule()
		if t.Complete() && t.concludedAt != t.updates {
			t.finish()
		}
		state := t.currentState()
		if ctx.Err() != nil || state == protocol.Finished && !t.Linger {
			return false
		}
		if t.statusStale {
			t.publishStatus(state)
		}

		// With work to do, it only takes what is already waiting.
		idle := ctx.Done()
		if state == protocol.Training || len(t.awaitingStep) > 0 {
			if len(t.requests)+len(t.results)+len(t.snapshots) == 0 {
				return true
			}
			idle = nil
		}
		select {
		case r := <-t.requests:
			t.serve(r)
		case e := <-t.results:
			t.conclude(e)
		case reply := <-t.snapshots:
			reply <- policy.Snapshot{Policy: t.clonePolicy(), Step: t.step()}
		case <-t.polls:
			t.pollRanks()
		case <-idle:
		}
	}
}

func (t *Trainer) currentState() protocol.State {
	switch {
	case t.Complete() && (t.pending > 0 || t.concludedAt != t.updates):
		return protocol.Finishing
	case t.Complete():
		return protocol.Finished
	case t.paused:
		return protocol.Paused
	}
	return protocol.Training
}

func (t *Trainer) answerSteps() {
	for _, reply := range t.awaitingStep {
		t.publishStatus(t.currentState())
		answer(reply, "ran one update, to step "+format.Count(t.step()), nil)
	}
	t.awaitingStep = nil
}

// serve carries out a command. Where it answers at once, the new status goes
// out first, so that whoever has the answer can see its effect.
func (t *Trainer) serve(r request) {
	var text string
	var err error
	switch op := r.Op; {
	case t.Complete() && (op == protocol.Pause || op == protocol.Continue || op == protocol.Step):
		err = usage.Errorf("the run has finished; raise %s to train for longer", settings.TotalTimesteps)
	case op == protocol.Pause:
		t.paused, text = true, "paused at step "+format.Count(t.step())
	case op == protocol.Continue:
		t.paused, text = false, "training"
	case op == protocol.Set:
		text, err = t.set(r.Assignments)
	case op == protocol.Checkpoint:
		text, err = t.save(t.reasonToSave(checkpoint.Requested))
	case op == protocol.Rollback:
		text, err = t.rollBack(r.Path, r.ThenPause)
	case op == protocol.Step:
		t.paused, t.awaitingStep = true, append(t.awaitingStep, r.reply)
		return
	case op == protocol.Evaluate && r.Path != "":
		t.evaluateSaved(r.Path, r.reply)
		return
	case op == protocol.Evaluate:
		t.evaluate(r.reply)
		return
	case op == protocol.Stop:
		t.awaitingStop = append(t.awaitingStop, r.reply)
		t.stop()
		return
	default:
		err = usage.Errorf("unknown command %q", op)
	}
	t.publishStatus(t.currentState())
	answer(r.reply, text, err)
}

func (t *Trainer) set(assignments []settings.Assignment) (string, error) {
	if len(assignments) == 0 {
		return "", usage.Errorf("no setting was given")
	}
	changes, err := t.timeline.Edit(t.step(), assignments...)
	if err != nil {
		return "", err
	}
	t.health.Treat(changes)
	text := t.announce(changes, false)
	t.record()
	return text, nil
}

func (t *Trainer) applySchedule() {
	changes, err := t.timeline.Advance(t.step())
	if err != nil {
		panic(err) // The schedule was checked when it was read.
	}
	t.announce(changes, true)
}

// announce publishes changes, and returns a line that describes them.
func (t *Trainer) announce(changes []settings.Change, scheduled bool) string {
	if len(changes) == 0 {
		return ""
	}
	parts := make([]string, len(changes))
	for i, c := range changes {
		parts[i] = fmt.Sprintf("%s %s → %s", c.Name, settings.Brief(c.Was), settings.Brief(c.Value))
	}
	text := strings.Join(parts, ", ")
	t.note(protocol.Note{Kind: protocol.NoteEdit, Text: text, Changes: changes, Scheduled: scheduled})
	t.statusStale = true
	return text
}

// record makes the edits so far survive a crash.
func (t *Trainer) record() {
	if err := t.Store.Record(t.timeline.Start); err != nil {
		t.savedUpdate = -1 // A checkpoint will have to hold them.
		t.warn("could not write the settings to disk: " + err.Error() + "; they are written as soon as they can be")
	}
}
