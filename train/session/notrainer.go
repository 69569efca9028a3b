package session

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/rundir"
)

// sendWithoutTrainer is [Client.Send] for a client that has no connection. It does in this
// process what needs no trainer, and starts one for the rest. The caller holds mu.
func (c *Client) sendWithoutTrainer(command protocol.Command) <-chan protocol.Reply {
	conn, err := remote.Dial(c.Dir(), c.options.Role) // Another client may have started one.
	if errors.Is(err, remote.ErrNotRunning) {
		switch command.Op {
		case protocol.Evaluate:
			return c.evaluateInBackground(command.Path)
		case protocol.Checkpoint:
			return immediateReply(run.KeepNewest(c.Dir()))
		default:
			conn, err = c.startTrainer(command, err)
		}
	}
	if err != nil {
		return immediateReply("", err)
	}
	c.options.OnChange(history.Delta{Reset: conn.First})
	c.listenTo(conn)
	c.setPlaying(c.playing)
	return conn.Send(command)
}

// startTrainer starts a trainer for a command, and connects to it.
func (c *Client) startTrainer(command protocol.Command, notRunning error) (*remote.Client, error) {
	if err := checkCommand(c.Dir(), command, notRunning); err != nil {
		return nil, err
	}
	trainer, err := Detach(context.Background(), Job{Resume: c.Dir(), OnDemand: true}, c.options.TrainerArgs)
	if err != nil {
		return nil, err
	}
	defer trainer.Release()
	return remote.Dial(c.Dir(), c.options.Role)
}

// checkCommand refuses a command that a new trainer would refuse or have no use for,
// since starting one writes to the run.
func checkCommand(dir string, command protocol.Command, notRunning error) error {
	saved, err := run.Inspect(dir, false)
	if err != nil {
		return err
	}
	status := saved.Status
	switch command.Op {
	case protocol.Set:
		_, err := status.Timeline.Edit(status.Step, command.Assignments...)
		return err
	case protocol.Rollback:
		return checkRollback(dir, command.Path)
	case protocol.Continue, protocol.Step:
		if status.State == protocol.Finished {
			return ppo.ErrFinished
		}
		return nil
	default:
		return usage.Errorf("%w", notRunning)
	}
}

// checkRollback refuses a checkpoint that the run lacks, and a rollback that would undo
// the user's edits of the config.
func checkRollback(dir, name string) error {
	found, err := rundir.Find(dir, name)
	if err != nil {
		return err
	}
	if run.HasPendingEdits(dir) {
		return usage.Errorf("%s has been edited, and a rollback would undo that; "+
			"`ppotui resume %s` rolls back and takes up the edits", rundir.ConfigFile, format.ShellPath(found.Path))
	}
	return nil
}

// load returns the policy of one of the run's checkpoints, or of the newest if name is "".
func (c *Client) load(name string) (*SavedPolicy, error) {
	var found *rundir.Found
	var err error
	if name == "" {
		found, err = rundir.Newest(c.Dir())
	} else {
		found, err = rundir.Find(c.Dir(), name)
	}
	if err != nil {
		return nil, err
	}
	return newSavedPolicy(found, found.Timeline.Now)
}

// playNewest shows the viewer the newest checkpoint's policy until ctx ends.
func (c *Client) playNewest(ctx context.Context) {
	loadOnce := sync.OnceValues(func() (*SavedPolicy, error) { return c.load("") })
	newest := func(context.Context) (policy.Snapshot, error) {
		saved, err := loadOnce()
		if err != nil {
			return policy.Snapshot{}, fmt.Errorf("loading the policy: %w", err)
		}
		return policy.Snapshot{Policy: saved.Policy, Step: saved.Step}, nil
	}
	policy.Play(ctx, newest, &c.joystick, func(frame *protocol.Frame) { c.show(frame) })
}

// evaluateInBackground evaluates a checkpoint in this process, for this viewer alone.
func (c *Client) evaluateInBackground(name string) <-chan protocol.Reply {
	reply := make(chan protocol.Reply, 1)
	go func() {
		note, err := c.evaluate(name)
		if err != nil {
			reply <- protocol.Refusal(err)
			return
		}
		c.show(note)
		reply <- protocol.Reply{Text: note.Text}
	}()
	return reply
}

func (c *Client) evaluate(name string) (*protocol.Note, error) {
	saved, err := c.load(name)
	if err != nil {
		return nil, err
	}
	result, err := saved.Evaluate(context.Background(), saved.EvalOptions())
	if err != nil {
		return nil, err
	}
	return &protocol.Note{
		Kind: protocol.NoteEval, Step: saved.Step, Time: time.Now(), Trained: saved.Trained, Path: saved.Path,
		Text:    fmt.Sprintf("evaluated %s: %s", rundir.Name(c.Dir(), saved.Path), &result),
		Metrics: result.Metrics(),
	}, nil
}

// show gives the viewer an event that this process has made.
func (c *Client) show(event protocol.Event) {
	c.options.OnChange(history.Delta{Events: []protocol.Event{event}})
}
