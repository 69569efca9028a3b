package python

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
)

const (
	// gracePeriod is how long a process has to end by itself, and its output to arrive.
	gracePeriod = 2 * time.Second
	// maxReportBytes is the most of an exit report that is kept.
	maxReportBytes = 64 << 10
)

// ErrDied is the cause when a Python process has ended unasked.
var ErrDied = errors.New("the Python process died")

// Process is a running Python. It shares a process group with its guard and its
// own children, so a terminal's signals reach none of them, and none outlives it.
type Process struct {
	cmd *exec.Cmd
	// exited is closed when the whole group is gone, and waitErr is set.
	exited  chan struct{}
	waitErr error
	// exitReport is what boot.py or Python's fault handler wrote to descriptor 3.
	exitReport atomic.Pointer[string]
}

// Start starts a program with the Python at path, which [Find] gives.
func Start(path string, program Program) (*Process, error) {
	printed, printedWriter, printedErr := os.Pipe()
	report, reportWriter, reportErr := os.Pipe()
	defer ClosePipes(printedWriter, reportWriter)
	if err := errors.Join(printedErr, reportErr); err != nil {
		ClosePipes(printed, report)
		return nil, fmt.Errorf("starting Python: %w", err)
	}

	cmd := program.command(path)
	if cmd.Stdout == nil {
		cmd.Stdout = printedWriter
	}
	if cmd.Stderr == nil {
		cmd.Stderr = printedWriter
	}
	cmd.ExtraFiles = append([]*os.File{reportWriter}, cmd.ExtraFiles...)
	cmd.WaitDelay = gracePeriod
	guard, err := startGuarded(cmd)
	if err != nil {
		ClosePipes(printed, report)
		return nil, err
	}

	p := &Process{cmd: cmd, exited: make(chan struct{})}
	p.exitReport.Store(new(""))
	drained := p.readOutput(printed, report, cmp.Or(program.Label, "Python"))
	go func() {
		p.waitErr = cmd.Wait()
		guard.killGroup()
		waitBriefly(drained)
		ClosePipes(printed, report)
		close(p.exited)
	}()
	return p, nil
}

// startGuarded starts a command in the process group of a new guard.
func startGuarded(cmd *exec.Cmd) (guard, error) {
	g, err := startGuard()
	if err != nil {
		return guard{}, fmt.Errorf("starting Python: %w", err)
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.group()}
	if err := cmd.Start(); err != nil {
		g.killGroup()
		return guard{}, usage.Errorf("starting Python: %w; %s", err, ChooseAnother)
	}
	return g, nil
}

// readOutput relays what is printed and keeps the exit report, in the background.
// The channel that it returns is closed when both pipes have ended.
func (p *Process) readOutput(printed, report io.Reader, label string) <-chan struct{} {
	var readers sync.WaitGroup
	readers.Go(func() { relay(printed, label) })
	readers.Go(func() {
		text, _ := io.ReadAll(io.LimitReader(report, maxReportBytes)) // Part of a report will do.
		p.exitReport.Store(new(string(text)))
	})
	drained := make(chan struct{})
	go func() {
		readers.Wait()
		close(drained)
	}()
	return drained
}

// ClosePipes closes ends of pipes, which have no buffered data to lose. Any may be
// nil or closed already.
func ClosePipes(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}

// waitBriefly waits for done, but only for the grace period.
func waitBriefly(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(gracePeriod):
	}
}

// Kill kills the process, and does not wait for it.
func (p *Process) Kill() { _ = p.cmd.Process.Kill() } // It may have ended already.

// Stop gives the process a moment to end by itself, kills it if it has not, and
// waits until it is gone.
func (p *Process) Stop() {
	waitBriefly(p.exited)
	p.Kill()
	<-p.exited
}

// StopHung stops a process that has hung, and returns the traceback of where it
// was, or "" if it could not say.
func (p *Process) StopHung() string {
	_ = p.cmd.Process.Signal(syscall.SIGUSR1) // It may have ended already.
	p.Stop()
	return userFrames(*p.exitReport.Load())
}

// Exited reports whether the process is gone.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// ExitError says why a process that is gone has ended.
func (p *Process) ExitError() error {
	state := p.cmd.ProcessState
	status, _ := state.Sys().(syscall.WaitStatus)
	report := *p.exitReport.Load()

	var err error
	switch {
	case state.ExitCode() == statusUnsuitable && report != "":
		return usage.Errorf("%s %s, or %s", p.cmd.Path, report, ChooseAnother)
	case status.Signaled() && status.Signal() == syscall.SIGKILL:
		err = fmt.Errorf("%w (%v), as happens when memory runs out", ErrDied, state)
	case !status.Signaled() && report != "":
		err = fmt.Errorf("%w of %s", ErrDied, LastLine(report))
	default:
		err = fmt.Errorf("%w (%v)", ErrDied, state)
	}
	return traceback.Attach(err, userFrames(report))
}

var ownFrames = regexp.MustCompile(`(?m)^(  File "<(ppotui .*|string)>", line \d+ in .*|Extension modules: .*)$\n?`)

// userFrames drops what is not the user's from a report of Python's fault handler.
func userFrames(report string) string { return ownFrames.ReplaceAllString(report, "") }

// LastLine returns the last line of a program's output that is not blank.
func LastLine(output string) string {
	output = strings.TrimSpace(output)
	return output[strings.LastIndexByte(output, '\n')+1:]
}
