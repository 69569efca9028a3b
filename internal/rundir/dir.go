// Package rundir keeps a run on disk: its lock, its config and its checkpoints.
package rundir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/tfevents"
	"github.com/ppotui/ppotui/internal/usage"
)

// The names within a run directory.
const (
	ConfigFile  = "config.yaml"
	JournalFile = "journal.jsonl"
	HistoryFile = "history.gob"
	// AddressFile is there while a trainer serves the run.
	AddressFile = "trainer.json"
	// LogFile takes whatever a detached trainer prints.
	LogFile        = "trainer.log"
	checkpointsDir = "checkpoints"
	lockFile       = ".lock"
	tempPrefix     = ".tmp-"
)

// Root is where runs go unless the user names a directory.
const Root = "runs"

// SweepFile marks a sweep's directory, which has its runs two levels down.
const SweepFile = "sweep.json"

// IsSweep reports whether a directory is a sweep's.
func IsSweep(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, SweepFile))
	return err == nil
}

// ErrInUse is the cause when another trainer holds a run.
var ErrInUse = errors.New("is in use by another trainer")

// Dir is a run directory that this process alone may write.
type Dir struct {
	Path string
	lock *flock.Flock
	// identity is the directory that was locked.
	identity fs.FileInfo
	// entries are the checkpoints of the current line.
	entries []Entry
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN._-]+`)

// CreateNamed makes a new directory under [Root], named for the run and the time.
func CreateNamed(c *settings.Config, now time.Time) (*Dir, error) {
	const longestPart = 40
	name := ""
	for _, part := range []string{c.Env, c.ExpName} {
		if safe := []rune(unsafeInName.ReplaceAllString(part, "-")); len(safe) > 0 {
			name += string(safe[:min(len(safe), longestPart)]) + "__"
		}
	}
	base := filepath.Join(Root, fmt.Sprintf("%s%d__%s", name, c.Seed, now.Format("20060102-150405")))
	err := os.MkdirAll(Root, 0o777)
	for n := 1; err == nil; n++ {
		path := base
		if n > 1 {
			path = fmt.Sprintf("%s-%d", base, n)
		}
		if err = os.Mkdir(path, 0o777); err == nil {
			return Create(path)
		}
		if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return nil, creating(err)
}

func creating(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("creating the run directory: %w", err)
	}
	return usage.Errorf("creating the run directory: %w; choose another place with --run-dir", err)
}

// Create makes a run directory, or takes one that holds no run.
func Create(path string) (*Dir, error) {
	vacant := func() error {
		held, _ := Held(path)
		switch names := ownNames(path); {
		case len(names) == 0:
			return nil
		case held:
			return usage.Errorf("%s %w; choose another --run-dir", path, ErrInUse)
		case IsRun(path):
			return usage.Errorf("%s already holds a run; go on with `ppotui resume %s`, or choose another --run-dir", path, format.ShellPath(path))
		default:
			return usage.Errorf("%s already holds %s, which a run would overwrite or mix with; choose another --run-dir", path, names[0])
		}
	}
	if err := vacant(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, creating(err)
	}
	d, err := lock(path)
	if err == nil && len(ownNames(path)) > 0 { // Another trainer came and went.
		d.Close()
		return nil, vacant()
	}
	return d, err
}

// ownNames returns the names in a directory that a run would write.
func ownNames(path string) (names []string) {
	entries, _ := os.ReadDir(path) // A directory that is not there holds nothing.
	for _, entry := range entries {
		if name := entry.Name(); slices.Contains([]string{ConfigFile, JournalFile, checkpointsDir, HistoryFile, AddressFile, LogFile}, name) || tfevents.IsEventFile(name) {
			names = append(names, name)
		}
	}
	if len(videoSteps(path)) > 0 {
		names = append(names, videosDir)
	}
	return names
}

// IsRun reports whether a path is a run directory.
func IsRun(path string) bool {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(path, name))
		return err == nil
	}
	return exists(lockFile) && exists(ConfigFile) || exists(checkpointsDir) && (exists(ConfigFile) || exists(JournalFile) || len(Checkpoints(path)) > 0)
}

// Open takes an existing run directory.
func Open(path string) (*Dir, error) {
	d, err := lock(path)
	if err == nil {
		d.entries = Checkpoints(path)
	}
	return d, err
}

func lock(path string) (*Dir, error) {
	// The wait outlasts a look by Held, and the death of a trainer just killed.
	const patience = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	d := &Dir{Path: path, lock: flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o666), flock.SetFlag(os.O_CREATE|os.O_RDWR))}
	switch _, err := d.lock.TryLockContext(ctx, patience/20); {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, usage.Errorf("%s %w; see it with `ppotui attach %s`", path, ErrInUse, format.ShellPath(path))
	case lacksLocks(err):
		// Some cluster file systems have no locks. The run goes on unguarded.
	case err != nil:
		return nil, usage.Errorf("cannot write the run directory: %w", err)
	}
	d.identity, _ = os.Stat(path) // Without it, Verify fails.
	return d, nil
}

// Verify returns an error if the path no longer leads to the directory that was
// locked. Writing there could then spoil another run.
func (d *Dir) Verify() error {
	if now, err := os.Stat(d.Path); err != nil || !os.SameFile(now, d.identity) {
		return fmt.Errorf("the run directory %s has been moved or removed; put it back", d.Path)
	}
	return nil
}

// Held reports whether a trainer holds a run. It is not sure on a file system
// without locks.
func Held(path string) (held, sure bool) {
	probe := flock.New(filepath.Join(path, lockFile), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free, !lacksLocks(err)
}

func lacksLocks(err error) bool {
	return errors.Is(err, syscall.ENOSYS) || errors.Is(err, syscall.ENOLCK) || errors.Is(err, syscall.ENOTSUP)
}

// Close lets another trainer take the run.
func (d *Dir) Close() { _ = d.lock.Close() } // The process's end would release it too.

// WriteConfig writes the config that repeats the run.
func (d *Dir) WriteConfig(c *settings.Config) error {
	const heading = "# `ppotui --config FILE` on this file repeats the run.\n\n"
	if err := d.Verify(); err != nil {
		return err
	}
	path, data := filepath.Join(d.Path, ConfigFile), append([]byte(heading), c.YAML()...)
	if old, err := os.ReadFile(path); err == nil && slices.Equal(old, data) {
		return nil
	}
	return WriteFile(path, data)
}

// ReadConfig reads a run's config.
func ReadConfig(path string) (settings.Config, error) {
	layer, err := settings.ReadFile(filepath.Join(path, ConfigFile))
	if err != nil {
		return settings.Config{}, err
	}
	return settings.Restore(layer)
}

// WriteFile replaces a file so that a crash or a full disk leaves the old one
// or the new one, whole. Only the holder of the run's lock may call it.
func WriteFile(path string, data []byte) error {
	return replaceFile(path, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

func replaceFile(path string, fill func(*os.File) error) error {
	dir := filepath.Dir(path)
	temp := filepath.Join(dir, tempPrefix+filepath.Ext(path)[1:]) // What a crash leaves, the next write replaces.
	file, err := os.Create(temp)
	if err == nil {
		if err = cmp.Or(fill(file), file.Sync(), file.Close()); err == nil {
			err = os.Rename(temp, path)
		}
	}
	if err != nil {
		_ = os.Remove(temp) // The write's error is the one to report.
		return fmt.Errorf("writing %s: %w", path, usage.Cause(err))
	}
	if parent, err := os.Open(dir); err == nil {
		_ = parent.Sync() // Not every file system can sync a directory.
		_ = parent.Close()
	}
	return nil
}
