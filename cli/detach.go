package cli

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/run"
	"github.com/ppotui/ppotui/train/rundir"
)

// A detached trainer is this program again, with the same arguments, in a session
// of its own. trainerVariable tells it so. It reads its job from one inherited
// pipe and answers on another.
const (
	trainerVariable = "PPOTUI_DETACHED_TRAINER"
	jobFD, readyFD  = 3, 4
)

// job is a run to train: a new one, or one to resume.
type job struct {
	Config settings.Config
	// Resume, if not empty, is a run or a checkpoint, and Changes are for it.
	Resume  string
	Changes settings.Layer
	RunDir  string

	Paused, Errand bool
	// Deadline, unless it is zero, is when to save and stop.
	Deadline time.Time
}

func (j *job) open(group *ranks.Group) (*run.Run, error) {
	if j.Resume != "" {
		return run.Resume(j.Resume, j.Changes, j.RunDir, group)
	}
	return run.New(j.Config, j.RunDir, group)
}

// ready is a detached trainer's answer: it serves RunDir, or it could not start.
type ready struct {
	RunDir string
	Reply  protocol.Reply
}

// detached is a trainer that this process has started.
type detached struct {
	runDir string
	pid    int
	// keep holds a finished trainer open until it is closed.
	keep io.Closer
}

func detach(j job) (*detached, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("starting the trainer: %w", err)
	}
	jobOut, jobIn, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("starting the trainer: %w", err)
	}
	readyOut, readyIn, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the trainer: %w", err), jobOut.Close(), jobIn.Close())
	}
	defer readyOut.Close()

	child := exec.Command(self, withoutSecrets(os.Args[1:])...)
	child.Env = append(os.Environ(), trainerVariable+"=1")
	child.ExtraFiles = []*os.File{jobOut, readyIn}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	var answer ready
	if err = errors.Join(child.Start(), jobOut.Close(), readyIn.Close()); err == nil {
		go func() { _ = child.Wait() }() // Its run directory tells how it ended.
		if gob.NewEncoder(jobIn).Encode(j) != nil || gob.NewDecoder(readyOut).Decode(&answer) != nil {
			err = errors.New("it ended at once; run with --ui plain to see why")
		}
	}
	if err != nil {
		answer.Reply = protocol.Refusal(fmt.Errorf("starting the trainer: %w", err))
	}
	if err := answer.Reply.Err(); err != nil {
		_ = jobIn.Close() // Nobody reads it any more.
		return nil, err
	}
	return &detached{answer.RunDir, child.Process.Pid, jobIn}, nil
}

// withoutSecrets hides the credentials of a command line, which any user can read for
// as long as its process lives.
func withoutSecrets(args []string) []string {
	args = slices.Clone(args)
	for i, word := range args {
		prefix, assignment := "", word
		flag, value, _ := strings.Cut(word, "=")
		switch {
		case strings.HasPrefix(flag, "-") && flagName(flag) == envArgFlag:
			prefix, assignment = flag+"=", value
		case i == 0 || flagName(args[i-1]) != envArgFlag:
			continue
		}
		if key, value, _ := strings.Cut(assignment, "="); secret.Is(key, value) {
			args[i] = prefix + key + "=" + secret.Hidden
		}
	}
	return args
}

// serveDetached is the detached trainer's main function.
func serveDetached() error {
	_ = os.Unsetenv(trainerVariable) // The name is valid.
	syscall.CloseOnExec(jobFD)
	syscall.CloseOnExec(readyFD)
	jobs, answers := os.NewFile(jobFD, "job"), os.NewFile(readyFD, "ready")
	ctx, stop := stopOnSignals()
	defer stop()

	var j job
	if err := gob.NewDecoder(jobs).Decode(&j); err != nil {
		return fmt.Errorf("%s is for ppotui's own use; unset it: %w", trainerVariable, err)
	}
	r, err := j.open(nil)
	if err == nil {
		defer r.Close()
		err = r.Serve()
	}
	if err != nil {
		return errors.Join(err, gob.NewEncoder(answers).Encode(ready{Reply: protocol.Refusal(err)}))
	}
	tidy := redirectOutput(r)
	_ = gob.NewEncoder(answers).Encode(ready{RunDir: r.Dir()}) // The run goes on though its starter is gone.

	keep := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, jobs) // It ends when the starter lets go.
		close(keep)
	}()
	_, err = r.Train(ctx, run.Mode{Paused: j.Paused, Errand: j.Errand, Linger: true, Keep: keep, Deadline: j.Deadline})
	if err == nil { // An error is about to be printed there.
		tidy()
	}
	return err
}

// redirectOutput sends what an environment or a crash prints to the run's log. It
// returns a function that removes the log if nothing came.
func redirectOutput(r *run.Run) (tidy func()) {
	path := func() string { return filepath.Join(r.Dir(), rundir.LogFile) }
	file, err := os.OpenFile(path(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return func() {}
	}
	defer file.Close()
	if r.HasSecrets() {
		_ = file.Chmod(0o600) // An environment may print its arguments.
	}
	_ = errors.Join(unix.Dup2(int(file.Fd()), syscall.Stdout), unix.Dup2(int(file.Fd()), syscall.Stderr)) // The run matters more.
	return func() {
		if stat, err := os.Stat(path()); err == nil && stat.Size() == 0 {
			_ = os.Remove(path())
		}
	}
}
