package sweep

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
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/mpi"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/train/session"
)

// A child is this program again, run as `sweep RUN` with childVariable set. It
// reads an assignment from its standard input, and trains it with --ui json. A further
// message there asks it to stop, and the input's end says that the sweep is gone,
// however it went.
const (
	childVariable = "PPOTUI_SWEEP_CHILD"
	// orphanGrace is how long a child has to save once its sweep is gone.
	orphanGrace = time.Minute
)

// assignment is a run for a child to train: a new one, unless Dir already holds it.
type assignment struct {
	Config settings.Config
	Dir    string
}

// IsChild reports whether a sweep has started this process to train a run.
func IsChild() bool { return os.Getenv(childVariable) != "" }

// ReceiveJob reads what a child is to train. From then on the process gets SIGTERM when it
// is to save and stop, and does not long outlive its sweep.
func ReceiveJob(input io.Reader) (session.Job, error) {
	_ = os.Unsetenv(childVariable) // The name is valid.
	var a assignment
	messages := gob.NewDecoder(input)
	if err := messages.Decode(&a); err != nil {
		return session.Job{}, fmt.Errorf("%s is for ppotui's own use; unset it: %w", childVariable, err)
	}
	go stopWithSweep(messages)

	if !rundir.IsRun(a.Dir) {
		return session.Job{Config: a.Config, RunDir: a.Dir}, nil
	}
	job := session.Job{Resume: a.Dir}
	job.Changes.Local.Secrets = a.Config.Secrets() // They may have been renewed.
	return job, nil
}

// stopWithSweep ends a child when its sweep asks it to, or is gone.
func stopWithSweep(messages *gob.Decoder) {
	asked := messages.Decode(new(bool)) == nil
	_ = syscall.Kill(os.Getpid(), syscall.SIGTERM) // A process may signal itself.
	if asked {
		_ = messages.Decode(new(bool)) // A sweep that ends before its children was told not to wait.
	} else {
		time.Sleep(orphanGrace)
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

// trainInChild has a child train the run, and reports each step that it reaches.
// A child that was stopped is no error.
func (a *assignment) trainInChild(ctx context.Context, reached func(step int64)) (warnings []string, err error) {
	child, err := selfCommand("sweep", a.Dir)
	if err != nil {
		return nil, fmt.Errorf("starting the trainer: %w", err)
	}
	var printed tail
	child.Env = append(os.Environ(), childVariable+"=1", mpi.Variable+"="+mpi.Off)
	// The terminal's signals reach only the sweep, and what an environment leaves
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
	defer context.AfterFunc(ctx, func() { _ = messages.Encode(true) })()
	exited := make(chan error, 1)
	go func() {
		exited <- child.Wait()
		_ = eventsEnd.Close() // It cannot fail.
	}()
	followSteps(events, reached)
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

// followSteps reads JSON lines to their end, past whatever an environment prints among them.
func followSteps(events io.Reader, reached func(step int64)) {
	const longestLine = 1 << 20
	lines := bufio.NewReaderSize(events, longestLine)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		var event struct {
			Event string
			Step  int64
		}
		if json.Unmarshal(line, &event) == nil && event.Event == "update" {
			reached(event.Step)
		}
	}
}

// tail keeps the end of what a child prints on standard error, and a little of the start.
type tail struct{ data []byte }

func (t *tail) Write(b []byte) (int, error) {
	const keptStart, keptEnd = 64 << 10, 256 << 10
	t.data = append(t.data, b...)
	if len(t.data) > 2*keptEnd {
		t.data = slices.Concat(t.data[:keptStart], []byte(rundir.OmissionMark), t.data[len(t.data)-keptEnd:])
	}
	return len(b), nil
}

// messages returns the child's first few different warnings, and the error that it ended with, or "".
func (t *tail) messages() (warnings []string, lastError string) {
	const mostKept = 16
	for line := range strings.SplitSeq(string(t.data), "\n") {
		message, ours := strings.CutPrefix(line, "ppotui: ")
		warning, warns := strings.CutPrefix(message, "warning: ")
		switch {
		case !ours:
		case !warns:
			lastError = strings.Clone(message)
		case len(warnings) < mostKept && !slices.Contains(warnings, warning):
			warnings = append(warnings, strings.Clone(warning))
		}
	}
	return warnings, lastError
}

// appendTo adds the text to a run's log, if there is a run. A log on its own
// would keep the next try out of the directory.
func (t *tail) appendTo(dir string, private bool) {
	if len(t.data) == 0 || !rundir.IsRun(dir) {
		return
	}
	log, err := rundir.OpenLog(dir, private) // A credential may have been printed in part, or encoded.
	if err != nil {
		return // The sweep matters more.
	}
	_, _ = log.Write(t.data)
	_ = log.Trim()
	_ = log.Close()
}
