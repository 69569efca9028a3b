package run

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
)

// live is a run whose trainer takes commands from a test.
type live struct {
	*Run
	t      *testing.T
	events *protocol.Queue
	status *protocol.Status
	cancel context.CancelFunc
	ended  chan struct{}
	// These are set once ended is closed.
	done *protocol.Done
	err  error
}

// startPaused starts a run's trainer, and makes sure that it ends.
func startPaused(t *testing.T, r *Run) *live {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	l := &live{Run: r, t: t, events: r.Hub.Subscribe(1e6), cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(l.ended)
		defer r.Close()
		l.done, l.err = r.Train(ctx, Mode{Paused: true, Linger: true})
	}()
	t.Cleanup(func() { _ = l.stop() })
	l.Do(ctx, protocol.Command{Op: protocol.Pause}) // Even a refusal shows that it has begun.
	return l
}

func (l *live) stop() error {
	l.cancel()
	<-l.ended
	return l.err
}

// do carries out commands, written as for steer, and returns the last reply.
func (l *live) do(script ...string) (text string) {
	l.t.Helper()
	for _, line := range script {
		command, times := parseCommand(line)
		for range times {
			reply := l.Do(l.t.Context(), command)
			testenv.Must(l.t, reply.Err())
			text = reply.Text
		}
	}
	return text
}

func parseCommand(line string) (command protocol.Command, times int) {
	if strings.Trim(line, ".") == "" {
		return protocol.Command{Op: protocol.Step}, len(line)
	}
	op, rest, _ := strings.Cut(line, " ")
	return protocol.Command{Op: protocol.Op(op), Path: rest, Assignments: testenv.Layer(rest).Values}, 1
}

// settle waits until no evaluation is under way, and returns the status.
func (l *live) settle() *protocol.Status {
	l.t.Helper()
	eventually(l.t, "the evaluations end", func() bool {
		events, _ := l.events.Take()
		for _, event := range events {
			if status, ok := event.(*protocol.Status); ok {
				l.status = status
			}
		}
		return !l.status.Evaluating
	})
	return l.status
}

// crashCopy returns a copy of the directory, as a kill would now leave it.
func crashCopy(t *testing.T, r *Run) string {
	t.Helper()
	crashed := filepath.Join(t.TempDir(), "crashed")
	testenv.Must(t, store{r}.flush())
	testenv.Must(t, os.CopyFS(crashed, os.DirFS(r.Dir())))
	return crashed
}

// blockWrites makes the replacement of some files fail, even for root, by putting a directory
// in the place of each. unblock puts back what was there, unless a new file comes first.
func blockWrites(t *testing.T, paths ...string) (unblock func()) {
	t.Helper()
	aside := t.TempDir()
	for _, path := range paths {
		_ = os.Rename(path, filepath.Join(aside, filepath.Base(path))) // It may not exist yet.
		testenv.Must(t, os.Mkdir(path, 0o700))
	}
	return func() {
		for _, path := range paths {
			testenv.Must(t, os.Remove(path))
			_ = os.Link(filepath.Join(aside, filepath.Base(path)), path)
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("it never came about that", what)
		}
	}
}
