package session

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
)

// A detached trainer is this program again, in a Unix session of its own, with
// trainerVariable set. It reads its job from one inherited pipe, and answers on another.
const (
	trainerVariable = "PPOTUI_DETACHED_TRAINER"
	jobFD           = 3
	answerFD        = 4
)

// startAnswer is a detached trainer's answer: it serves RunDir, or Reply says why it could not start.
type startAnswer struct {
	RunDir string
	Reply  protocol.Reply
}

// Trainer is a detached trainer that this process has started.
type Trainer struct {
	RunDir string
	PID    int
	// jobPipe keeps the trainer from exiting for as long as it is open.
	jobPipe io.WriteCloser
	process *os.Process
	// exited is closed once the process is gone.
	exited chan struct{}
}

// Release lets the trainer exit once its run has finished and its clients have gone.
// Until then it waits, so that its starter can attach to even the shortest run.
func (t *Trainer) Release() { _ = t.jobPipe.Close() } // Nothing is buffered in it.

// end waits for a trainer that has been told to stop, and kills one that takes long. It has trained nothing yet.
func (t *Trainer) end() {
	const patience = 2 * time.Second
	t.Release()
	kill := time.AfterFunc(patience, func() { _ = t.process.Kill() }) // It may be gone.
	defer kill.Stop()
	<-t.exited
}

// Detach starts a trainer that outlives this process, and waits until it takes clients.
// args is its command line, which any user can read, so it must hold no credential.
// The program must call [ServeDetached] when [IsDetached] says so. If ctx ends first, so does the trainer.
func Detach(ctx context.Context, job Job, args []string) (*Trainer, error) {
	return DetachAs(ctx, trainerVariable, job, args)
}

// DetachAs is [Detach] for another kind of job, such as a sweep. The process has an environment
// variable set, by which it knows to call [ReceiveJob].
func DetachAs(ctx context.Context, variable string, job any, args []string) (*Trainer, error) {
	trainer, answers, err := spawn(variable, args)
	if err != nil {
		return nil, fmt.Errorf("starting the trainer: %w", err)
	}
	defer answers.Close()

	stopWatching := context.AfterFunc(ctx, func() { _ = trainer.process.Signal(syscall.SIGTERM) }) // It may be gone.
	var answer startAnswer
	err = gob.NewEncoder(trainer.jobPipe).Encode(job)
	if err == nil {
		err = gob.NewDecoder(answers).Decode(&answer)
	}
	if !stopWatching() {
		trainer.end()
		return nil, ErrInterrupted
	}
	if err != nil {
		trainer.Release()
		return nil, errors.New("starting the trainer: it ended at once; run with --ui plain to see why")
	}
	if err := answer.Reply.Err(); err != nil {
		trainer.Release()
		return nil, err
	}
	trainer.RunDir = answer.RunDir
	return trainer, nil
}

// spawn starts a trainer's process, and returns the pipe that it answers on.
func spawn(variable string, args []string) (*Trainer, *os.File, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, nil, err
	}
	jobReader, jobWriter, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer jobReader.Close()
	answerReader, answerWriter, err := os.Pipe()
	if err != nil {
		return nil, nil, errors.Join(err, jobWriter.Close())
	}
	defer answerWriter.Close()

	child := exec.Command(self, args...)
	child.Env = append(os.Environ(), variable+"=1")
	child.ExtraFiles = []*os.File{jobReader, answerWriter}
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := child.Start(); err != nil {
		return nil, nil, errors.Join(err, jobWriter.Close(), answerReader.Close())
	}
	trainer := &Trainer{PID: child.Process.Pid, jobPipe: jobWriter, process: child.Process, exited: make(chan struct{})}
	go func() {
		_ = child.Wait() // Its run directory tells how it ended.
		close(trainer.exited)
	}()
	return trainer, answerReader, nil
}
