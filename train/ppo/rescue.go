package ppo

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// retryPeriod is how often a trainer that can save nowhere tries again.
const retryPeriod = 2 * time.Second

// saveLast ends the evaluations, and returns only when the present and the best policy
// are on disk. sound says that the present is fit to be saved. If they are not in the
// run's own directory, the error says where they are.
func (t *Trainer) saveLast(sound bool) error {
	var present *checkpoint.Checkpoint
	var snapshotErr error
	if sound && (t.unsaved() || t.Store.Check() != nil) {
		present, snapshotErr = t.snapshot(t.reasonToSave(checkpoint.Stopped))
	}
	if snapshotErr != nil {
		present = nil
	}
	// A scheduler's kill may follow at any moment, so the evaluations come second.
	if present != nil {
		if _, err := t.savePresent(present); err == nil {
			present = nil
		}
	}
	t.awaitEvaluations()
	t.keepUnevaluated()

	if present == nil && !t.bestUnsaved {
		return snapshotErr
	}
	return cmp.Or(t.rescue(present), snapshotErr)
}

// rescue saves what the store has refused: the best checkpoint, or the present unless
// that is nil. While no place will take them, the trainer stays paused.
func (t *Trainer) rescue(present *checkpoint.Checkpoint) error {
	var states []*checkpoint.Checkpoint
	for _, state := range []*checkpoint.Checkpoint{present, t.best} {
		if state != nil {
			state.Timeline.SetLocal(t.local())
			states = append(states, state)
		}
	}
	for attempt := 0; ; attempt++ {
		err := t.saveQuietly(states)
		if err == nil {
			return nil
		}
		problem := fmt.Errorf("could not save step %s: %w", format.Count(states[0].Step), err)
		t.rescued, err = t.Store.Rescue(states)
		if err == nil {
			return fmt.Errorf("%w; the weights are safe in %s, which `ppotui resume` and `ppotui eval` take", problem, format.ShellPath(t.rescued))
		}
		problem = fmt.Errorf("%w; no other place takes it either, so the weights stay in the memory of process %d, "+
			"which is paused, and saves and ends once there is room", problem, os.Getpid())
		if attempt == 0 {
			t.warn(problem.Error())
			t.publishStatus(protocol.Paused)
		}
		t.refuseCommands(problem)
	}
}

// saveQuietly writes checkpoints, and tells the subscribers only of success.
func (t *Trainer) saveQuietly(states []*checkpoint.Checkpoint) error {
	for _, state := range states {
		path, err := t.Store.Save(state)
		if err != nil {
			return err
		}
		t.announceSaved(state, path)
	}
	return nil
}

// refuseCommands answers every command with a problem, until it is time to try again.
func (t *Trainer) refuseCommands(problem error) {
	for _, reply := range t.awaitingStop {
		answer(reply, "", problem)
	}
	t.awaitingStop = nil
	select {
	case r := <-t.requests:
		// A stop has the trainer try again at once, and is answered by how that goes.
		if r.Op == protocol.Stop {
			t.awaitingStop = append(t.awaitingStop, r.reply)
		} else {
			answer(r.reply, "", problem)
		}
	case <-time.After(retryPeriod):
	}
}
