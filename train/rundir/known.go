package rundir

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// rememberFor is how long a run from another directory is still listed after
// its journal was last written.
const rememberFor = 7 * 24 * time.Hour

// stateDir holds what ppotui keeps for a user outside any run. It is "" without a home.
func stateDir() string {
	state := os.Getenv("XDG_STATE_HOME")
	if home, err := os.UserHomeDir(); !filepath.IsAbs(state) && err == nil {
		state = filepath.Join(home, ".local", "state")
	}
	if !filepath.IsAbs(state) {
		return ""
	}
	return filepath.Join(state, "ppotui")
}

// knownDir holds a link to each run that this user has started lately, so that
// a new login finds them from any directory. It is "" without a home.
func knownDir() string {
	if state := stateDir(); state != "" {
		return filepath.Join(state, "runs")
	}
	return ""
}

// Remember adds a run to those that [Known] returns, if it can.
func Remember(run string) {
	absolute, err := filepath.Abs(run)
	dir := knownDir()
	if err != nil || dir == "" {
		return
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return
	}
	sum := sha256.Sum256([]byte(absolute))
	_ = os.Symlink(absolute, filepath.Join(dir, hex.EncodeToString(sum[:12]))) // It may be there already.
}

// Known returns the runs under [Root], and those started lately anywhere else.
func Known() []string {
	runs := Under(Root)
	var local []os.FileInfo
	for _, run := range runs {
		if stat, err := os.Stat(run); err == nil {
			local = append(local, stat)
		}
	}
	links, _ := os.ReadDir(knownDir()) // There may be none.
	for _, link := range links {
		path := filepath.Join(knownDir(), link.Name())
		run, _ := os.Readlink(path)
		stat, err := os.Stat(run)
		held, _ := Held(run)
		switch {
		case err != nil || !IsRun(run) || !held && time.Since(Modified(run)) > rememberFor:
			_ = os.Remove(path) // Another ls may be at it too.
		case !slices.ContainsFunc(local, func(other os.FileInfo) bool { return os.SameFile(stat, other) }):
			runs = append(runs, nearby(run))
			local = append(local, stat)
		}
	}
	return runs
}

// nearby shortens a path that lies below the working directory.
func nearby(path string) string {
	here, _ := os.Getwd() // Without it, the path stays whole.
	if short, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(short) {
		return short
	}
	return path
}

// Under returns a directory if it is a run, and otherwise the runs up to three
// levels below it.
func Under(dir string) []string { return under(filepath.Clean(dir), 3) }

func under(dir string, depth int) (runs []string) {
	if IsRun(dir) {
		return []string{dir}
	}
	if depth == 0 {
		return nil
	}
	entries, _ := os.ReadDir(dir) // What is not a readable directory holds no run.
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			runs = append(runs, under(filepath.Join(dir, entry.Name()), depth-1)...)
		}
	}
	return runs
}

// Modified returns when something last happened in a run.
func Modified(run string) time.Time {
	for _, name := range []string{JournalFile, ConfigFile, checkpointsDir} {
		if stat, err := os.Stat(filepath.Join(run, name)); err == nil {
			return stat.ModTime()
		}
	}
	return time.Time{}
}
