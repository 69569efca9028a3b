package protocol

import (
	"errors"
	"time"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
)

// Op is what a [Command] asks for.
type Op string

// The operations.
const (
	Pause    Op = "pause"
	Continue Op = "continue"
	// Step runs one update and pauses.
	Step       Op = "step"
	Set        Op = "set"
	Checkpoint Op = "checkpoint"
	Evaluate   Op = "eval"
	// Rollback returns to a checkpoint, and keeps the present as a branch.
	Rollback Op = "rollback"
	// Play and StopPlaying start and end the frames for one viewer.
	Play        Op = "play"
	StopPlaying Op = "stop playing"
	// Drive gives commands to the environment of one viewer's frames, until they end.
	Drive Op = "drive"
	// Move plays a game against the policy in one viewer's frames, or ends one.
	Move Op = "move"
	// Stop saves the run and ends the trainer.
	Stop Op = "stop"
)

// Command asks the trainer to do something at its next update boundary.
type Command struct {
	Op Op
	// Assignments are what Set applies, all or none.
	Assignments []settings.Assignment
	// Path is the checkpoint for Rollback, or for an Evaluate that is not of the
	// present policy.
	Path string
	// ThenPause has Rollback leave the run paused.
	ThenPause bool
	// Asked has Drive's value for each of the environment's commands, or none to leave them to the task.
	Asked []float64
	// Match has the game that Move asks for. Play may have one to go on with.
	Match Match
}

// Steers reports whether the command acts on the run, which a read-only viewer may not.
func (c Command) Steers() bool { return !c.SwitchesPlayback() && c.Op != Drive && c.Op != Move }

// SwitchesPlayback reports whether the command starts or ends a viewer's frames.
func (c Command) SwitchesPlayback() bool { return c.Op == Play || c.Op == StopPlaying }

// ErrReadOnly refuses a command that steers, from a viewer that may only look.
var ErrReadOnly = usage.Errorf("this viewer is read-only")

// SavedCheckpoint describes a checkpoint that commands can name.
type SavedCheckpoint struct {
	// Name is the path within the run's checkpoints directory.
	Name string
	// Step is −1 if the checkpoint is damaged.
	Step int64
	Time time.Time
	// Return is that of the last 100 training episodes, and Rating the policy's in self-play. Either may be NaN.
	Return, Rating float64
	// Remark says why it was saved, or what is wrong with it.
	Remark string
}

// Reply comes when a command has been carried out, or has failed.
type Reply struct {
	// Text says what was done, or why it was not.
	Text string
	// Failed says that the command was not carried out, and BadInput that it was itself at fault.
	Failed, BadInput bool
}

// Refusal returns the reply that stands for an error.
func Refusal(err error) Reply {
	return Reply{Text: traceback.Text(err), Failed: true, BadInput: usage.Is(err)}
}

// Err returns the error that the reply stands for, or nil.
func (r Reply) Err() error {
	switch {
	case r.BadInput:
		return usage.Errorf("%s", r.Text)
	case r.Failed:
		return errors.New(r.Text)
	}
	return nil
}
