package gym

import (
	"bufio"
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

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
)

const (
	// guardScript kills its process group when its input ends, as it does however
	// ppotui ends. Python could not be left to notice: it may be stuck in C.
	guardScript = "trap '' HUP INT TERM; read _; kill -s KILL 0"
	// grace is how long a process has to end by itself, and its output to arrive.
	grace = 2 * time.Second
)

// ErrDied is the cause when a Python process has ended unasked.
var ErrDied = errors.New("the Python process died")

// process is a running Python. It shares a process group with its guard and its
// own children, so a terminal's signals reach none of them, and none outlives it.
type process struct {
	cmd *exec.Cmd
	// ended is closed when the whole group is gone, and waitErr is set.
	ended   chan struct{}
	waitErr error
	// lastWords is what boot.py or Python's fault handler had to say.
	lastWords atomic.Pointer[string]
}

// start starts a command, whose extra files follow descriptor 3. What it prints
// is passed on under a name, apart from the outputs that the command has.
func start(cmd *exec.Cmd, name string) (*process, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	_, guardErr := guard.StdinPipe() // Wait closes it.
	printed, printedEnd, printedErr := os.Pipe()
	words, wordsEnd, wordsErr := os.Pipe()
	defer closeAll(printedEnd, wordsEnd)
	err := errors.Join(guardErr, printedErr, wordsErr)
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		closeAll(printed, words)
		return nil, fmt.Errorf("starting Python: %w", err)
	}
	endGroup := func() {
		_ = syscall.Kill(-guard.Process.Pid, syscall.SIGKILL) // The guard holds the id until it is waited for.
		_ = guard.Wait()
	}

	if cmd.Stdout == nil {
		cmd.Stdout = printedEnd
	}
	if cmd.Stderr == nil {
		cmd.Stderr = printedEnd
	}
	cmd.ExtraFiles = append([]*os.File{wordsEnd}, cmd.ExtraFiles...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	cmd.WaitDelay = grace
	if err := cmd.Start(); err != nil {
		closeAll(printed, words)
		endGroup()
		return nil, usage.Errorf("starting Python: %w; %s", err, otherPython)
	}

	p := &process{cmd: cmd, ended: make(chan struct{})}
	p.lastWords.Store(new(string))
	var readers sync.WaitGroup
	readers.Go(func() { relay(printed, name) })
	readers.Go(func() {
		const longest = 64 << 10
		text, _ := io.ReadAll(io.LimitReader(words, longest)) // What came will do.
		p.lastWords.Store(new(string(text)))
	})
	drained := make(chan struct{})
	go func() {
		readers.Wait()
		close(drained)
	}()
	go func() {
		p.waitErr = cmd.Wait()
		endGroup()
		await(drained)
		closeAll(printed, words)
		close(p.ended)
	}()
	return p, nil
}

// closeAll closes pipes, which have nothing to lose. Any may be nil.
func closeAll(pipes ...*os.File) {
	for _, pipe := range pipes {
		_ = pipe.Close()
	}
}

// await waits for done, but only for the grace period.
func await(done <-chan struct{}) {
	select {
	case <-done:
	case <-time.After(grace):
	}
}

func (p *process) kill() { _ = p.cmd.Process.Kill() } // It may have ended already.

// end lets a process that has reason to end do so, and otherwise kills it.
func (p *process) end() {
	await(p.ended)
	p.kill()
	<-p.ended
}

// obituary says why a process has ended.
func (p *process) obituary() error {
	state, words := p.cmd.ProcessState, *p.lastWords.Load()
	status, _ := state.Sys().(syscall.WaitStatus)
	var err error
	switch {
	case state.ExitCode() == unfit && words != "":
		return usage.Errorf("%s %s, or %s", p.cmd.Path, words, otherPython)
	case status.Signaled() && status.Signal() == syscall.SIGKILL:
		err = fmt.Errorf("%w (%v), as happens when memory runs out", ErrDied, state)
	case !status.Signaled() && words != "":
		err = fmt.Errorf("%w of %s", ErrDied, lastLine(words))
	default:
		err = fmt.Errorf("%w (%v)", ErrDied, state)
	}
	return traceback.Attach(err, userFrames(words))
}

var ownFrames = regexp.MustCompile(`(?m)^(  File "<(ppotui .*|string)>", line \d+ in .*|Extension modules: .*)$\n?`)

// userFrames drops what is not the user's from a report of Python's fault handler.
func userFrames(report string) string { return ownFrames.ReplaceAllString(report, "") }

var muted atomic.Bool

// Mute drops what Python prints from now on, for a process that draws a screen.
func Mute() { muted.Store(true) }

var colours = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// relay copies lines to standard error, since standard output may be for a program.
func relay(printed io.Reader, name string) {
	for lines := bufio.NewReader(printed); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		if text := format.Printable(colours.ReplaceAllString(string(line), "")); strings.TrimSpace(text) != "" && !muted.Load() {
			fmt.Fprintf(os.Stderr, "%s printed: %s\n", format.Printable(name), text)
		}
	}
}
