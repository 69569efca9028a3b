package protocol

import (
	"errors"

	"github.com/ppotui/ppotui/internal/settings"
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
	// Stop saves the run and ends the trainer.
	Stop Op = "stop"
)

// Command asks the trainer to do something at its next update boundary.
type Command struct {
	Op Op
	// Assignments are what Set applies, all or none.
	Assignments []settings.Assignment
}

// Reply comes when a command has been carried out, or has failed.
type Reply struct {
	// Text says what was done, or why it was not.
	Text string
	// Failed says that it was not, and BadInput that the command was at fault.
	Failed, BadInput bool
}

// Refusal returns the reply that stands for an error.
func Refusal(err error) Reply {
	return Reply{Text: err.Error(), Failed: true, BadInput: usage.Is(err)}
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
