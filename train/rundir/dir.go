// Package rundir keeps a run on disk: its lock, its config and its checkpoints.
//
// A run's current line is the sequence of checkpoints that leads to its present. A rollback
// moves the line that it leaves into a branch, from which it can be brought back.
//
// This package is not part of ppotui's stable API, and may change.
package rundir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
)

// The names within a run directory.
const (
	ConfigFile  = "config.yaml"
	JournalFile = "journal.jsonl"
	HistoryFile = "history.gob"
	// AddressFile is there while the run has a trainer.
	AddressFile = "trainer.json"
	// LogFile takes whatever a detached trainer prints.
	LogFile        = "trainer.log"
	checkpointsDir = "checkpoints"
	lockFile       = ".lock"
)

// Root is where runs go unless the user names a directory.
const Root = "runs"

// These mark the directory of a sweep, and of a tuning. Each has its runs two levels down.
const (
	SweepFile  = "sweep.json"
	TuningFile = "tune.json"
)

// IsSweep reports whether a directory is a sweep's.
func IsSweep(dir string) bool { return exists(filepath.Join(dir, SweepFile)) }

// IsTuning reports whether a directory is a tuning's.
func IsTuning(dir string) bool { return exists(filepath.Join(dir, TuningFile)) }

// IsStudy reports whether a directory is a study's: a sweep's or a tuning's.
func IsStudy(dir string) bool { return IsSweep(dir) || IsTuning(dir) }

// Dir is a run directory that this process alone may write.
type Dir struct {
	pathMu sync.Mutex
	path   string

	lock *flock.Flock
	// handle and identity are the directory that was locked, wherever it is now.
	handle   *os.File
	identity fs.FileInfo
	// token is what this trainer wrote in the lock file, if anything.
	token atomic.Pointer[string]

	addressMu sync.Mutex
	address   Address // as last written

	// config is the config file as it was last read or written.
	config []byte
	// entries are the checkpoints of the current line. After a rename of the run, only
	// the base names of their paths are right.
	entries []Entry
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN._-]+`)

// CreateNamed makes a new directory under [Root], named for the run and the time.
func CreateNamed(c *settings.Config, now time.Time) (*Dir, error) {
	const longestPart = 40
	name := ""
	for _, part := range []string{gym.Abbreviate(c.ShortEnv()), c.ExpName} {
		if safe := []rune(unsafeInName.ReplaceAllString(part, "-")); len(safe) > 0 {
			name += string(safe[:min(len(safe), longestPart)]) + "__"
		}
	}
	base := filepath.Join(Root, fmt.Sprintf("%s%d__%s", name, c.Seed, now.Format("20060102-150405")))
	if err := os.MkdirAll(Root, 0o777); err != nil {
		return nil, creating(err)
	}
	path := base
	for n := 2; ; n++ {
		err := os.Mkdir(path, 0o777)
		if err == nil {
			return Create(path)
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, creating(err)
		}
		path = fmt.Sprintf("%s-%d", base, n)
	}
}

func creating(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return fmt.Errorf("creating the run directory: %w", err)
	}
	return usage.Errorf("creating the run directory: %w; choose another place with --run-dir", err)
}

// Create makes a run directory, or takes one that holds no run.
func Create(path string) (*Dir, error) {
	if err := checkVacant(path); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, creating(err)
	}
	d, err := lock(path)
	if err == nil && len(ownNames(path)) > 0 { // Another trainer came and went.
		d.Close()
		return nil, checkVacant(path)
	}
	return d, err
}

// checkVacant refuses a directory that has any of the files that a run writes.
func checkVacant(path string) error {
	held, _ := Held(path)
	names := ownNames(path)
	switch {
	case len(names) == 0:
		return nil
	case held:
		return usage.Errorf("%s %w; choose another --run-dir", path, ErrInUse)
	case IsRun(path):
		return usage.Errorf("%s already holds a run; go on with `ppotui resume %s`, or choose another --run-dir",
			path, format.ShellPath(path))
	}
	return usage.Errorf("%s already holds %s, which a run would overwrite or mix with; choose another --run-dir",
		path, names[0])
}

// ownNames returns the names in a directory that a run would write.
func ownNames(path string) (names []string) {
	entries, _ := os.ReadDir(path) // A directory that is not there holds nothing.
	own := []string{ConfigFile, JournalFile, checkpointsDir, HistoryFile, AddressFile, LogFile, secret.File}
	for _, entry := range entries {
		if name := entry.Name(); slices.Contains(own, name) || tfevents.IsEventFile(name) {
			names = append(names, name)
		}
	}
	for _, kind := range []settings.FileKind{settings.MapFile, settings.ModelFile, settings.SourceFile, recordsDir} {
		if name := filepath.Join(filesDir, string(kind)); exists(filepath.Join(path, name)) {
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
	has := func(name string) bool { return exists(filepath.Join(path, name)) }
	if has(ConfigFile) {
		return has(lockFile) || has(checkpointsDir)
	}
	return has(checkpointsDir) && (has(JournalFile) || len(Checkpoints(path)) > 0)
}

// Open takes an existing run directory.
func Open(path string) (*Dir, error) {
	d, err := lock(path)
	if err == nil {
		d.entries = Checkpoints(path)
		d.config, _ = os.ReadFile(filepath.Join(path, ConfigFile)) // A run may have lost it.
	}
	return d, err
}
