package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/rundir"
)

// echo is a trainer whose state becomes each command's op.
type echo struct{ protocol.Hub }

func (e *echo) Do(_ context.Context, command protocol.Command) protocol.Reply {
	e.Publish(&protocol.Status{State: protocol.State(command.Op)})
	return protocol.Reply{Text: "did " + string(command.Op)}
}

func (*echo) Play(_ context.Context, _ *protocol.Joystick, show func(*protocol.Frame)) {
	show(&protocol.Frame{Problem: "no policy"})
}

func heldRun(t *testing.T) *rundir.Dir {
	t.Helper()
	dir, err := rundir.Create(t.TempDir())
	testenv.Must(t, err)
	t.Cleanup(dir.Close)
	return dir
}

func serve(t *testing.T) (string, *echo, *Server) {
	t.Helper()
	run := heldRun(t)
	trainer := new(echo)
	server, err := Serve(run, trainer, history.NewFeed(new(history.Run), &trainer.Hub))
	testenv.Must(t, err)
	trainer.Publish(&protocol.Status{State: protocol.Training})
	return run.Path(), trainer, server
}

// follower is a client that keeps a copy of the run.
type follower struct {
	*Client
	run   *history.Run
	ended chan error
}

func connect(t *testing.T, run string, role Role) *follower {
	t.Helper()
	client, err := Dial(run, role)
	testenv.Must(t, err)
	t.Cleanup(client.Close)
	return &follower{client, client.First, make(chan error, 1)}
}

func (f *follower) listen() *follower {
	go func() {
		f.ended <- f.Listen(func(delta history.Delta) {
			if delta.Reset != nil {
				f.run = delta.Reset
			}
			for _, event := range delta.Events {
				f.run.Apply(event)
			}
		})
	}()
	return f
}

func publishUpdates(trainer *echo, from, to int64) {
	for step := from; step <= to; step++ {
		trainer.Publish(&protocol.Update{Step: step, Metrics: protocol.Metrics{{Tag: strings.Repeat("a", 200), Value: 1}}})
	}
}

func points(run *history.Run) (n int64) {
	for _, series := range run.Curves {
		for _, b := range series.Buckets {
			n += b.Count
		}
	}
	return n
}

func TestViewersSeeAllOfARunAndAFrozenOneHoldsNobodyUp(t *testing.T) {
	run, trainer, server := serve(t)
	early, frozen := connect(t, run, Role{Watch: true}).listen(), connect(t, run, Role{Watch: true})
	for batch := range int64(20) { // Each reply follows a batch, which soon fills the frozen one's socket.
		publishUpdates(trainer, 1500*batch+1, 1500*batch+1500)
		reply := <-early.Send(protocol.Command{Op: protocol.Pause})
		if reply.Text != "did pause" || early.run.Status.State != "pause" {
			t.Fatalf("got %+v in the state %s", reply, early.run.Status.State)
		}
		frozen.Send(protocol.Command{Op: protocol.StopPlaying})
	}
	late := connect(t, run, Role{Watch: true, ReadOnly: true}).listen()
	if reply := <-late.Send(protocol.Command{Op: protocol.Stop}); !reply.BadInput {
		t.Errorf("a read-only viewer's command gives %+v", reply)
	}
	if stopped := server.StopAcceptingIf(func() bool { return true }); stopped {
		t.Error("the server stopped accepting with viewers attached")
	}

	<-frozen.listen().Send(protocol.Command{Op: protocol.StopPlaying})
	trainer.Publish(&protocol.Done{State: protocol.Finished})
	server.Close()
	for i, f := range []*follower{early, frozen, late} {
		if err := <-f.ended; err != nil || points(f.run) != 30_000 || f.run.Done == nil {
			t.Errorf("viewer %d ended with %v and %d points", i, err, points(f.run))
		}
	}
	if _, err := os.Stat(filepath.Join(run, rundir.AddressFile)); err == nil {
		t.Error("the address is left behind")
	}
}

func TestOnlyTheOwnerCanReachTheSocket(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), strings.Repeat("long", 30)))
	run, _, server := serve(t)
	a, err := rundir.ReadAddress(run)
	testenv.Must(t, err)
	if stat, err := os.Stat(filepath.Dir(a.Socket)); err != nil || stat.Mode().Perm() != 0o700 || len(a.Socket) > 100 {
		t.Errorf("%s is in a directory of mode %v; %v", a.Socket, stat.Mode(), err)
	}
	server.Close()
	if _, err := os.Stat(filepath.Dir(a.Socket)); err == nil {
		t.Error("the socket's directory is left behind")
	}
}

func TestGarbageCostsTheServerOnlyThatConnection(t *testing.T) {
	run, _, server := serve(t)
	defer server.Close()
	a, err := rundir.ReadAddress(run)
	testenv.Must(t, err)
	noise := make([]byte, 10_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, opening := range []string{
		"",
		"GET / HTTP/1.0\n",
		"ppotui protocol 999\n",
		fmt.Sprintf("ppotui protocol %d\n", version),
	} {
		conn, err := net.Dial("unix", a.Socket)
		testenv.Must(t, err)
		_, _ = conn.Write(append([]byte(opening), noise...))
		if answer, _ := io.ReadAll(conn); len(answer) > len("ppotui protocol 999\n") {
			t.Errorf("after %q it said %q", opening, answer)
		}
		_ = conn.Close()
	}
	if reply := <-connect(t, run, Role{}).listen().Send(protocol.Command{Op: protocol.Pause}); reply.Failed {
		t.Errorf("afterwards a command gives %+v", reply)
	}
}

func TestAClientSaysWhatIsWrong(t *testing.T) {
	for answer, want := range map[string]string{
		"ppotui protocol 999\n": "another version of ppotui (protocol 999",
		"\x00\x01 nonsense\n":   "not ppotui",
		fmt.Sprintf("ppotui protocol %d\n\x03\x01\x02\x03", version): "cannot talk to the trainer",
	} {
		run := heldRun(t)
		listener, err := listen(run)
		testenv.Must(t, err)
		go func() {
			if conn, err := listener.Accept(); err == nil {
				_, _ = io.WriteString(conn, answer)
				_, _ = io.Copy(io.Discard, conn)
			}
		}()
		if _, err := Dial(run.Path(), Role{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", answer, err)
		}
		unlisten(run, listener)
	}
}

func TestAStaleAddressMeansNotRunning(t *testing.T) {
	run := t.TempDir()
	host, _ := os.Hostname()
	stale, _ := json.Marshal(rundir.Address{PID: 1, Host: host, Socket: filepath.Join(run, "socket")})
	testenv.Must(t, os.WriteFile(filepath.Join(run, rundir.AddressFile), stale, 0o600))
	if _, err := Dial(run, Role{}); !errors.Is(err, ErrNotRunning) {
		t.Errorf("got %v", err)
	}
}

func TestAConnectionThatEndsEarlyIsACrash(t *testing.T) {
	run, _, server := serve(t)
	f := connect(t, run, Role{Watch: true}).listen()
	server.Close()
	err := <-f.ended
	reply := <-f.Send(protocol.Command{Op: protocol.Pause})
	if !errors.Is(err, ErrLost) || !reply.Failed {
		t.Errorf("got %v", err)
	}
}
