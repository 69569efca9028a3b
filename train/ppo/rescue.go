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

// saveLast ends the evaluations, and returns only when the best policy is on disk, and the
// present too if it is fit to save. If they are not in the run's own directory, the error
// says where they are.
func (t *Trainer) saveLast(fitToSave bool) error {
	// A scheduler's kill may follow at any moment, so the present comes before the evaluations.
	var refused *checkpoint.Checkpoint
	var presentErr error
	if fitToSave {
		refused, presentErr = t.saver.saveAtStop()
	}
	t.evaluator.endWithin(evaluationGrace)
	t.saver.keepUnevaluated()

	if refused == nil && !t.saver.bestUnsaved {
		return presentErr
	}
	return cmp.Or(t.holdUntilSaved(t.saver.statesToRescue(refused)), presentErr)
}

// saveAtStop saves the present unless the store has it. It returns the checkpoint if the
// store refuses it, and an error if none could be made.
func (s *saver) saveAtStop() (refused *checkpoint.Checkpoint, err error) {
	if !s.isUnsaved() && s.store.Check() == nil {
		return nil, nil
	}
	present, err := s.present(checkpoint.Stopped)
	if err != nil {
		return nil, err
	}
	if _, writeErr := s.writePresent(present); writeErr != nil {
		refused = present
	}
	return refused, nil
}

// statesToRescue returns the present and the best checkpoint, less any that is nil.
func (s *saver) statesToRescue(present *checkpoint.Checkpoint) (states []*checkpoint.Checkpoint) {
	for _, state := range []*checkpoint.Checkpoint{present, s.best} {
		if state != nil {
			state.Timeline.SetLocal(s.local())
			states = append(states, state)
		}
	}
	return states
}

// holdUntilSaved keeps the trainer paused for as long as no place will take some checkpoints.
func (t *Trainer) holdUntilSaved(states []*checkpoint.Checkpoint) error {
	saved, problem := t.saver.saveAnywhere(states)
	if saved {
		return problem
	}
	t.reporter.warn(problem.Error())
	t.publishStatus(protocol.Paused)
	for !saved {
		t.refuseCommands(problem)
		saved, problem = t.saver.saveAnywhere(states)
	}
	return problem
}

// saveAnywhere writes checkpoints to the store, or failing that elsewhere. Unless the store
// has them, problem says where they are.
func (s *saver) saveAnywhere(states []*checkpoint.Checkpoint) (saved bool, problem error) {
	err := s.writeAllQuietly(states)
	if err == nil {
		return true, nil
	}
	problem = fmt.Errorf("could not save step %s: %w", format.Count(states[0].Step), err)
	s.rescued, err = s.store.Rescue(states)
	if err != nil {
		return false, fmt.Errorf("%w; no other place takes it either, so the weights stay in the memory of process %d, "+
			"which is paused, and saves and ends once there is room", problem, os.Getpid())
	}
	return true, fmt.Errorf("%w; the weights are safe in %s, which `ppotui resume` and `ppotui eval` take",
		problem, format.ShellPath(s.rescued))
}

// writeAllQuietly writes checkpoints, and tells the subscribers only of success.
func (s *saver) writeAllQuietly(states []*checkpoint.Checkpoint) error {
	for _, state := range states {
		path, err := s.store.Save(state)
		if err != nil {
			return err
		}
		s.announceSaved(state, path)
	}
	return nil
}

// refuseCommands answers commands with a problem, until it is time to try again.
func (t *Trainer) refuseCommands(problem error) {
	for _, reply := range t.awaitingStop {
		answer(reply, "", problem)
	}
	t.awaitingStop = nil
	select {
	case r := <-t.inbox.requests:
		// A stop has the trainer try again at once, and is answered by how that goes.
		if r.Op == protocol.Stop {
			t.awaitingStop = append(t.awaitingStop, r.reply)
		} else {
			answer(r.reply, "", problem)
		}
	case <-time.After(retryPeriod):
	}
}
