// Package child trains one run of a sweep or a tuning in a process of its own, so that a crash costs only that run.
package child

import (
	"bufio"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/cli/internal/devices"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/mpi"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
)

// A child is this program again, run as `sweep RUN` with childVariable set. It
// reads an assignment from its standard input, and trains it with --ui json. A further
// message there asks it to stop, and the input's end says that its parent is gone,
// however it went.
const (
	childVariable = "PPOTUI_SWEEP_CHILD"
	// OrphanGrace is how long a child has to save once its parent is gone.
	OrphanGrace = time.Minute
)

// Assignment is a run for a child to train: a new one, unless Dir already holds it.
type Assignment struct {
	Config settings.Config
	Dir    string
	// ExtendTo, unless it is 0, is a new total-timesteps for the run that Dir holds.
	ExtendTo int64
	// Patience, unless it is 0, is how long a child may take to stop before it is killed.
	Patience time.Duration
}

// Update is what a child reports after an update of its policy.
type Update struct {
	Step    int64
	Metrics protocol.Metrics
}

// IsChild reports whether [Assignment.Train] has started this process to train a run.
func IsChild() bool { return os.Getenv(childVariable) != "" }

// ReceiveJob reads what a child is to train. From then on the process gets SIGTERM when it
// is to save and stop, and does not long outlive its parent.
func ReceiveJob(input io.Reader) (session.Job, error) {
	_ = os.Unsetenv(childVariable) // The name is valid.
	var a Assignment
	messages := gob.NewDecoder(input)
	if err := messages.Decode(&a); err != nil {
		return session.Job{}, fmt.Errorf("%s is for ppotui's own use; unset it: %w", childVariable, err)
	}
	go stopWithParent(messages)

	if !rundir.IsRun(a.Dir) {
		return session.Job{Config: a.Config, RunDir: a.Dir}, nil
	}
	job := session.Job{Resume: a.Dir}
	job.Changes.Local.Secrets = a.Config.Secrets() // They may have been renewed.
	if a.ExtendTo > 0 {
		job.Changes.Values = []settings.Assignment{{Name: settings.TotalTimesteps, Value: strconv.FormatInt(a.ExtendTo, 10)}}
	}
	return job, nil
}

// stopWithParent ends a child when its parent asks it to, or is gone.
func stopWithParent(messages *gob.Decoder) {
	asked := messages.Decode(new(bool)) == nil
	_ = syscall.Kill(os.Getpid(), syscall.SIGTERM) // A process may signal itself.
	if asked {
		_ = messages.Decode(new(bool)) // A parent that ends before its children was told not to wait.
	} else {
		time.Sleep(OrphanGrace)
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
}

// selfCommand returns a command that runs this very program. Its file may be rebuilt or
// removed during a long sweep, and Linux can still run the one that was started.
func selfCommand(args ...string) (*exec.Cmd, error) {
	const running = "/proc/self/exe"
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	if started, err := os.Stat(running); err == nil {
		// The path is better while it holds, since top names a process by it.
		if now, err := os.Stat(path); err != nil || !os.SameFile(started, now) {
			cmd.Path = running
		}
	}
	return cmd, nil
}

// Train has a child train the run on one of a pool's devices, and passes on each of its updates.
// Cancelling ctx saves and stops it, which is no error.
func (a *Assignment) Train(
	ctx context.Context, pool *devices.Pool, onUpdate func(Update),
) (warnings []string, err error) {
	session.AwaitExit(ctx, a.Dir, OrphanGrace) // The child of a parent that was killed may still be saving.
	if ctx.Err() != nil {
		return nil, nil
	}
	child, err := selfCommand("sweep", a.Dir)
	if err != nil {
		return nil, fmt.Errorf("starting the trainer: %w", err)
	}
	var printed tail
	device, giveBack := pool.Lend(a.Config.Device)
	defer giveBack()
	child.Env = append(os.Environ(), childVariable+"=1", mpi.Variable+"="+mpi.Off)
	child.Env = append(child.Env, settings.LentDeviceVariable+"="+device.String())
	// The terminal's signals reach only the parent, and what an environment leaves
	// running cannot hold it up through a pipe.
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	child.WaitDelay = 2 * time.Second
	events, eventsEnd := io.Pipe()
	child.Stdout = eventsEnd
	child.Stderr = &printed
	input, err := child.StdinPipe()
	if err == nil {
		err = child.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("starting the trainer: %w", err)
	}

	messages := gob.NewEncoder(input)
	_ = messages.Encode(a) // If the child has died, Wait says how.
	defer context.AfterFunc(ctx, func() {
		_ = messages.Encode(true)
		if a.Patience > 0 {
			time.AfterFunc(a.Patience, func() { _ = child.Process.Kill() }) // It is usually gone by then.
		}
	})()
	exited := make(chan error, 1)
	go func() {
		exited <- child.Wait()
		_ = eventsEnd.Close() // It cannot fail.
	}()
	followUpdates(events, onUpdate)
	err = <-exited
	printed.data = []byte(a.Config.Secrets().Scrub(string(printed.data))) // An environment may print its arguments.
	printed.appendTo(a.Dir, a.Config.HasSecrets())

	status, _ := child.ProcessState.Sys().(syscall.WaitStatus)
	warnings, message := printed.messages()
	switch {
	case child.ProcessState.Success():
		return warnings, nil
	case status.Signal() == syscall.SIGTERM: // It was stopped before it could catch the signal, so it had not begun.
		return warnings, nil
	case status.ExitStatus() == session.StatusInterrupted: // It was stopped while it made its environments.
		return warnings, nil
	case message != "" && !status.Signaled():
		return warnings, errors.New(message)
	}
	return warnings, fmt.Errorf("the trainer died (%w)", err)
}

// followUpdates reads JSON lines to their end, past whatever an environment prints among them.
func followUpdates(events io.Reader, onUpdate func(Update)) {
	const longestLine = 1 << 20
	lines := bufio.NewReaderSize(events, longestLine)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		var event struct {
			Event string
			Update
		}
		if json.Unmarshal(line, &event) == nil && event.Event == "update" {
			onUpdate(event.Update)
		}
	}
}
