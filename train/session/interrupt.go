package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/ppotui/ppotui/train/run"
)

// ErrInterrupted says that a trainer was told to stop while it was still starting.
var ErrInterrupted = errors.New("interrupted before training began")

// StatusInterrupted is the exit status after [ErrInterrupted]. It is a shell's for Ctrl+C.
const StatusInterrupted = 130

// OpenOrExit is [Job.Open] for a process that trains alone. Making an environment may take
// minutes and cannot be interrupted, so the process exits if ctx ends meanwhile. There is
// nothing to save yet, and Python's processes end with it.
func (j *Job) OpenOrExit(ctx context.Context) (*run.Run, error) {
	const grace = 300 * time.Millisecond // A run that is about to open is stopped in the usual way.
	opened := make(chan struct{})
	defer close(opened)
	stopWatching := context.AfterFunc(ctx, func() {
		select {
		case <-opened:
		case <-time.After(grace):
			fmt.Fprintln(os.Stderr, "ppotui:", ErrInterrupted)
			os.Exit(StatusInterrupted)
		}
	})
	defer stopWatching()
	return j.Open(nil)
}
