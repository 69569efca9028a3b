package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/rundir"
)

// These are what a link does for a run that has no trainer.

// wake starts a trainer for a command. Since that writes to the run, it first
// refuses what the trainer would, and what needs none.
func (l *link) wake(command protocol.Command, notRunning error) (*remote.Client, error) {
	dormant, err := run.Inspect(l.dir(), false)
	if err != nil {
		return nil, err
	}
	switch s := dormant.Status; command.Op {
	case protocol.Set:
		_, err = s.Timeline.Edit(s.Step, command.Assignments...)
	case protocol.Rollback:
		err = l.checkRollback(command.Path)
	case protocol.Continue, protocol.Step:
		if s.State == protocol.Finished {
			err = usage.Errorf("the run has finished; raise total-timesteps to train for longer")
		}
	default:
		err = usage.Errorf("%w", notRunning)
	}
	if err != nil {
		return nil, err
	}
	trainer, err := detach(job{Resume: l.dir(), Errand: true})
	if err != nil {
		return nil, err
	}
	defer trainer.keep.Close()
	return remote.Dial(l.dir(), l.role)
}

// checkRollback refuses a checkpoint that the run lacks, and a rollback that would leave
// the user's edits of the config behind with the line that it leaves.
func (l *link) checkRollback(name string) error {
	found, err := rundir.Find(l.dir(), name)
	if err == nil && run.HasPendingEdits(l.dir()) {
		return usage.Errorf("%s has been edited, and a rollback would undo that; `ppotui resume %s` rolls back and takes up the edits",
			rundir.ConfigFile, format.ShellPath(found.Path))
	}
	return err
}

// load returns the policy of a checkpoint, or of the newest if name is "".
func (l *link) load(name string) (p *policy.Policy, found *rundir.Found, err error) {
	if name == "" {
		found, err = rundir.Newest(l.dir())
	} else {
		found, err = rundir.Find(l.dir(), name)
	}
	if err == nil {
		p, err = policy.Load(found.Checkpoint, found.Timeline.Now, cpu.New())
	}
	return p, found, err
}

func (l *link) savedPolicy() (policy.Snapshot, error) {
	p, found, err := l.load("")
	if err != nil {
		return policy.Snapshot{}, fmt.Errorf("loading the policy: %w", err)
	}
	return policy.Snapshot{Policy: p, Step: found.Step}, nil
}

// evaluateHere evaluates a checkpoint in this process, for this viewer alone.
func (l *link) evaluateHere(name string) <-chan protocol.Reply {
	reply := make(chan protocol.Reply, 1)
	go func() {
		var result policy.Evaluation
		p, found, err := l.load(name)
		if err == nil {
			result, err = p.Evaluate(context.Background(), policy.EvalOptions{Episodes: p.Config.NumEvalRuns, Seed: p.Config.EvalSeed})
		}
		if err != nil {
			reply <- protocol.Refusal(err)
			return
		}
		note := &protocol.Note{
			Kind: protocol.NoteEval, Step: found.Step, Time: time.Now(), Trained: found.Trained, Path: found.Path,
			Text: fmt.Sprintf("evaluated %s: %s", rundir.Name(l.dir(), found.Path), &result), Metrics: result.Metrics(),
		}
		l.receive(history.Delta{Events: []protocol.Event{note}})
		reply <- protocol.Reply{Text: note.Text}
	}()
	return reply
}
