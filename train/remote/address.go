package remote

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/ppotui/ppotui/train/rundir"
)

const (
	socketDirPrefix = "ppotui-"
	socketName      = "socket"
)

// listen makes a socket in a new directory that only its owner can enter, and announces
// it. That is under /tmp because a socket's path must be short, and because
// XDG_RUNTIME_DIR and a job's TMPDIR go away at logout.
func listen(run *rundir.Dir) (net.Listener, error) {
	removeStaleSocket(run.Path())
	dir, err := os.MkdirTemp("/tmp", socketDirPrefix)
	if err != nil {
		dir, err = os.MkdirTemp("", socketDirPrefix)
	}
	if err != nil {
		return nil, err
	}
	socket := filepath.Join(dir, socketName)
	listener, err := net.Listen("unix", socket)
	if err != nil {
		_ = os.Remove(dir)
		return nil, err
	}
	err = os.Chmod(socket, 0o600)
	if err == nil {
		err = run.Announce(socket)
	}
	if err != nil {
		unlisten(run, listener)
		return nil, err
	}
	return listener, nil
}

// unlisten undoes listen.
func unlisten(run *rundir.Dir, listener net.Listener) {
	_ = listener.Close() // Nothing is buffered in it.
	_ = os.Remove(filepath.Dir(listener.Addr().String()))
	run.Withdraw()
}

// removeStaleSocket removes the socket that a crash has left behind. One that answers
// is not the run's, since a copy of a live run has the original's address.
func removeStaleSocket(run string) {
	a, err := rundir.ReadAddress(run)
	dir := filepath.Dir(a.Socket)
	if err != nil || filepath.Base(a.Socket) != socketName || !strings.HasPrefix(filepath.Base(dir), socketDirPrefix) {
		return
	}
	if conn, err := net.DialTimeout("unix", a.Socket, greetingTimeout); err == nil {
		_ = conn.Close()
		return
	}
	_ = os.Remove(a.Socket) // It may be gone already.
	_ = os.Remove(dir)
}

// ErrElsewhere is the cause when a run's trainer is on another host, where its socket is.
var ErrElsewhere = errors.New("is training on another host")

func elsewhere(run string, a rundir.Address) error {
	return fmt.Errorf("%s %w, %s; steer it from there", run, ErrElsewhere, a.Host)
}

// explain says what a failure to reach a trainer means, and the way out.
func explain(run string, a rundir.Address, err error) error {
	var other versionError
	switch {
	case !a.IsHere():
		return elsewhere(run, a)
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("the trainer of %s belongs to another user; ppotui watch shows its curves", run)
	case a.Socket == "":
		return fmt.Errorf("the trainer of %s has no socket; ppotui watch shows its curves", run)
	case errors.As(err, &other):
		return fmt.Errorf("cannot talk to the trainer of %s: %w; "+
			"use the ppotui that started it, or `kill %d`, which saves, and resume", run, err, a.PID)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the trainer of %s (process %d) does not answer; it may be suspended", run, a.PID)
	}
	return fmt.Errorf("cannot talk to the trainer of %s: %w; `kill %d` saves and stops it", run, err, a.PID)
}
