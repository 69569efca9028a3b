package session

import (
	"context"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/rundir"
)

// Status returns a run's status and latest metrics, whether or not it is live.
func Status(dir string) (*history.Run, error) {
	client, status, err := Attach(dir, Options{})
	if err != nil {
		return nil, err
	}
	client.Close()
	return status, nil
}

// SuggestedFix is an operation that only [Do] takes. It stands for the edit that the health check suggests.
const SuggestedFix protocol.Op = "fix"

// Do carries out one command for a script, and returns a line that says what was done. After a
// stop it waits for the trainer to exit. trainerArgs is as in [Options].
func Do(dir string, command protocol.Command, trainerArgs []string) (string, error) {
	client, now, err := Attach(dir, Options{TrainerArgs: trainerArgs})
	if err != nil {
		return "", err
	}
	defer client.Close()

	status := now.Status
	switch {
	case status.State == protocol.Crashed && command.Op != protocol.Rollback:
		return "", fmt.Errorf(
			"%s is not running: its trainer crashed or was killed; `ppotui resume %s` goes on from step %s",
			dir, format.ShellPath(dir), format.Count(status.Step))
	case command.Op == protocol.Stop && now.Done != nil:
		return fmt.Sprintf("already %s, at step %s", status.State, format.Count(status.Step)), nil
	case command.Op == SuggestedFix:
		command, err = fixCommand(status)
		if err != nil {
			return "", err
		}
	}

	reply := <-client.Send(command)
	if reply.Failed {
		return "", reply.Err()
	}
	client.Close()
	if command.Op == protocol.Stop {
		AwaitExit(context.Background(), dir, time.Minute)
	}
	return reply.Text, nil
}

// fixCommand returns the edit that the health check suggests.
func fixCommand(status *protocol.Status) (protocol.Command, error) {
	if len(status.Health) == 0 {
		return protocol.Command{}, usage.Errorf("the health check has nothing to suggest")
	}
	fix, ok := status.SuggestedFix()
	if !ok {
		return protocol.Command{}, usage.Errorf("the health check has no edit to suggest: %s", status.Health[0].Problem)
	}
	return protocol.Command{Op: protocol.Set, Assignments: []settings.Assignment{fix}}, nil
}

// AwaitExit waits until no trainer holds a run, ctx ends, or a timeout passes.
func AwaitExit(ctx context.Context, dir string, timeout time.Duration) {
	const retryPeriod = 10 * time.Millisecond
	deadline := time.Now().Add(timeout)
	for ctx.Err() == nil && time.Now().Before(deadline) {
		if held, _ := rundir.Held(dir); !held {
			return
		}
		time.Sleep(retryPeriod)
	}
}
