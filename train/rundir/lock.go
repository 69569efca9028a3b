package rundir

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
)

// ErrInUse is the cause when another trainer holds a run.
var ErrInUse = errors.New("is in use by another trainer")

func lock(path string) (*Dir, error) {
	// The wait outlasts a probe by Held, and the death of a trainer just killed.
	const timeout = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	d := &Dir{path: path}
	d.lock = flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	locked, err := d.lock.TryLockContext(ctx, timeout/20)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, usage.Errorf("%s %w; see it with `ppotui attach %s`", path, ErrInUse, format.ShellPath(path))
	case err != nil && !lacksLocks(err):
		return nil, usage.Errorf("cannot write the run directory: %w", err)
	}

	err = refuseIfBeating(path, locked)
	if err == nil {
		d.handle, err = os.Open(path)
	}
	if err == nil {
		d.identity, err = d.handle.Stat()
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	removeLeftovers(path)
	return d, nil
}

// Held reports whether a trainer holds a run, on this host or on another. It is
// not sure on a file system without locks.
func Held(path string) (held, sure bool) {
	if _, elsewhere := Elsewhere(path); elsewhere {
		return true, true
	}
	probe := flock.New(filepath.Join(path, lockFile), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free, !lacksLocks(err)
}

func lacksLocks(err error) bool {
	return errors.Is(err, syscall.ENOSYS) || errors.Is(err, syscall.ENOLCK) || errors.Is(err, syscall.ENOTSUP)
}

// Claim writes this trainer's token in the lock file. Should two trainers get past
// the lock and the heartbeat, as when one was suspended, the earlier then gives way.
func (d *Dir) Claim() {
	token := rand.Text()
	err := d.write(func(path string) error { return os.WriteFile(filepath.Join(path, lockFile), []byte(token), 0o666) })
	if err == nil { // On a full disk the lock and the heartbeat still guard the run.
		d.token.Store(&token)
	}
}

func (d *Dir) claimedByAnother() bool {
	own := d.token.Load()
	if own == nil {
		return false
	}
	token, _ := os.ReadFile(filepath.Join(d.Path(), lockFile)) // One that cannot be read is nobody's.
	return len(token) > 0 && string(token) != *own
}

// Close lets another trainer take the run.
func (d *Dir) Close() {
	d.Withdraw()
	_ = d.handle.Close() // It was only read.
	_ = d.lock.Close()   // The process's end would release it too.
}
