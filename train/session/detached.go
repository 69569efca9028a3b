package session

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/rundir"
)

// IsDetached reports whether [Detach] has started this process.
func IsDetached() bool { return os.Getenv(trainerVariable) != "" }

// Starter is the process that has detached this one, and waits for its answer.
type Starter struct {
	jobPipe io.Reader
	answers *gob.Encoder
}

// ReceiveJob reads the job that [DetachAs] was given with a variable.
func ReceiveJob(variable string, job any) (*Starter, error) {
	_ = os.Unsetenv(variable) // The name is valid.
	syscall.CloseOnExec(jobFD)
	syscall.CloseOnExec(answerFD)
	s := &Starter{jobPipe: os.NewFile(jobFD, "job"), answers: gob.NewEncoder(os.NewFile(answerFD, "answer"))}
	if err := gob.NewDecoder(s.jobPipe).Decode(job); err != nil {
		return nil, fmt.Errorf("%s is for ppotui's own use; unset it: %w", variable, err)
	}
	return s, nil
}

// Refuse answers with the reason that the job cannot start, and returns that error.
func (s *Starter) Refuse(reason error) error {
	return errors.Join(reason, s.answers.Encode(startAnswer{Reply: protocol.Refusal(reason)}))
}

// Accept answers with the job's directory.
func (s *Starter) Accept(dir string) {
	_ = s.answers.Encode(startAnswer{RunDir: dir}) // The job goes on even if its starter is gone.
}

// ServeDetached is a detached trainer's main function. Cancelling ctx saves and stops the run.
func ServeDetached(ctx context.Context) error {
	var job Job
	starter, err := ReceiveJob(trainerVariable, &job)
	if err != nil {
		return err
	}
	r, err := job.OpenOrExit(ctx)
	if err == nil {
		defer r.Close()
		err = r.Serve()
	}
	if err != nil {
		return starter.Refuse(err)
	}
	removeEmptyLog := RedirectOutput(r.Dir, r.HasSecrets())
	starter.Accept(r.Dir())

	released := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, starter.jobPipe) // It ends at Release, or when the starter dies.
		close(released)
	}()
	mode := job.Mode()
	mode.Linger = true
	mode.Keep = released
	if _, err := r.Train(ctx, mode); err != nil {
		return err // It is about to be printed in the log.
	}
	removeEmptyLog()
	return nil
}

// RedirectOutput sends what an environment or a crash prints to the log in a directory, and keeps
// that small for as long as the process lives. private is as for [rundir.OpenLog].
func RedirectOutput(dir func() string, private bool) (removeEmptyLog func()) {
	const trimPeriod = 250 * time.Millisecond
	log, err := rundir.OpenLog(dir(), private)
	if err != nil {
		return func() {}
	}
	for _, output := range []int{syscall.Stdout, syscall.Stderr} {
		_ = unix.Dup2(int(log.Fd()), output) // The run matters more than its log.
	}
	go func() {
		for range time.Tick(trimPeriod) {
			_ = log.Trim() // The next try may do better.
		}
	}()
	return func() {
		path := filepath.Join(dir(), rundir.LogFile) // The run may have been renamed.
		if stat, err := os.Stat(path); err == nil && stat.Size() == 0 {
			_ = os.Remove(path)
		}
	}
}
