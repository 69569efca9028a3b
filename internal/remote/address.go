package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/ppotui/ppotui/internal/rundir"
)

const (
	socketDirPrefix = "ppotui-"
	socketName      = "socket"
)

// address says where a run's trainer listens.
type address struct {
	PID    int    `json:"pid"`
	Host   string `json:"host"`
	Socket string `json:"socket"`
}

func readAddress(run string) (a address, err error) {
	data, err := os.ReadFile(filepath.Join(run, rundir.AddressFile))
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	return a, err
}

func hostname() string {
	host, _ := os.Hostname() // Both sides then agree on "".
	return host
}

// listen makes a socket in a new directory that only its owner can enter. That is
// under /tmp because a socket's path must be short, and because XDG_RUNTIME_DIR
// and a job's TMPDIR go away at logout.
func listen(run string) (net.Listener, error) {
	unlisten(run) // A crash leaves its socket behind.
	dir, err := os.MkdirTemp("/tmp", socketDirPrefix)
	if err != nil {
		if dir, err = os.MkdirTemp("", socketDirPrefix); err != nil {
			return nil, err
		}
	}
	a := address{os.Getpid(), hostname(), filepath.Join(dir, socketName)}
	listener, err := net.Listen("unix", a.Socket)
	if err == nil {
		data, _ := json.Marshal(a) // Strings and a number cannot fail.
		if err = cmp.Or(os.Chmod(a.Socket, 0o600), rundir.WriteFile(filepath.Join(run, rundir.AddressFile), data)); err != nil {
			_ = listener.Close()
		}
	}
	if err != nil {
		_ = os.Remove(dir)
		return nil, err
	}
	return listener, nil
}

// unlisten removes a run's address, and its socket if nothing answers there. A
// copy of a live run has the original's address.
func unlisten(run string) {
	a, err := readAddress(run)
	if dir := filepath.Dir(a.Socket); err == nil && filepath.Base(a.Socket) == socketName && strings.HasPrefix(filepath.Base(dir), socketDirPrefix) {
		if conn, err := net.DialTimeout("unix", a.Socket, greetingTimeout); err == nil {
			_ = conn.Close()
		} else {
			_, _ = os.Remove(a.Socket), os.Remove(dir) // Either may be gone already.
		}
	}
	_ = os.Remove(filepath.Join(run, rundir.AddressFile))
}

// explain says what a failure to reach a trainer means, and the way out.
func (a address) explain(run string, err error) error {
	var other versionError
	switch {
	case a.Host != "" && a.Host != hostname():
		return fmt.Errorf("%s is training on the host %s; connect from there, or use ppotui watch", run, a.Host)
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("the trainer of %s belongs to another user; ppotui watch shows its curves", run)
	case a.PID == 0:
		return fmt.Errorf("the trainer of %s has no socket; ppotui watch shows its curves", run)
	case errors.As(err, &other):
		return fmt.Errorf("cannot talk to the trainer of %s: %w; use the ppotui that started it, or `kill %d`, which saves, and resume", run, err, a.PID)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fmt.Errorf("the trainer of %s (process %d) does not answer; it may be suspended", run, a.PID)
	}
	return fmt.Errorf("cannot talk to the trainer of %s: %w; `kill %d` saves and stops it", run, err, a.PID)
}
