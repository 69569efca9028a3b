package report

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/train/rundir"
)

// deepest is how many directories below a source a run may lie.
const deepest = 8

// location is a directory with event files.
type location struct {
	// dir starts as the user typed it, and realDir has no links.
	dir, realDir string
	// givenName is the NAME of NAME=DIR, or "".
	givenName string
	planned
}

// planned is what a sweep or a tuning says of one of its runs.
type planned struct {
	// label is the name of a tuning's trial or finalist, or "".
	label string
	// swept holds the values of a sweep's variables.
	swept map[sweep.Variable]string
}

// findRuns returns the runs under some sources. One that is reached twice counts once, and under
// its given name if it has one.
func findRuns(sources []string, notes *notes) ([]location, error) {
	var all []location
	for _, source := range sources {
		name, dirs, err := parseSource(source)
		if err != nil {
			return nil, err
		}
		f := finder{name: name, visited: map[string]bool{}, notes: notes}
		for _, dir := range dirs {
			f.walk(dir, deepest, planned{})
		}
		if len(f.found) == 0 {
			return nil, usage.Errorf("%s holds no runs and no TensorBoard event files (names with tfevents in them)", source)
		}
		all = append(all, f.found...)
	}

	isNamed := map[string]bool{}
	for _, l := range all {
		isNamed[l.realDir] = isNamed[l.realDir] || l.givenName != ""
	}
	var unique []location
	for _, same := range groupBy(all, func(l location) string { return l.realDir + "\x00" + l.givenName }) {
		if l := same[0]; l.givenName != "" || !isNamed[l.realDir] {
			unique = append(unique, l)
		}
	}
	return unique, nil
}

// parseSource reads DIR or NAME=DIR. Since both may hold "=", it goes by what exists.
func parseSource(source string) (name string, dirs []string, err error) {
	dirs = matching(source)
	for i := 0; dirs == nil && i < len(source); i++ {
		if source[i] == '=' {
			name = clean(source[:i])
			dirs = matching(source[i+1:])
		}
	}
	if dirs == nil {
		return "", nil, usage.Errorf("%s is not a directory, nor NAME=DIR with one; check the path", source)
	}
	if err := checkName(name); err != nil {
		return "", nil, usage.Errorf("%w", err)
	}
	return name, dirs, nil
}

// matching returns the directories that a path stands for. It expands what a shell does not after
// "=". An event file stands for its directory, and a run under runs/ may go by its name.
func matching(typed string) (dirs []string) {
	if typed == "" {
		return nil
	}
	typed = settings.ExpandHome(typed)
	expanded, _ := filepath.Glob(typed) // A malformed pattern matches nothing.
	for _, paths := range [][]string{{typed}, expanded, {filepath.Join(rundir.Root, typed)}} {
		for _, path := range paths {
			stat, err := os.Stat(path)
			switch {
			case err != nil:
			case stat.IsDir():
				dirs = append(dirs, filepath.Clean(path))
			case tfevents.IsEventFile(path):
				dirs = append(dirs, filepath.Dir(path))
			}
		}
		if dirs != nil {
			break
		}
	}
	return dirs
}

// finder walks the directories of one source. It follows links, with which people gather runs.
type finder struct {
	name    string
	visited map[string]bool
	notes   *notes
	found   []location
}

func (f *finder) walk(dir string, depth int, plan planned) {
	absolute, _ := filepath.Abs(dir) // Without it, the next call fails.
	realDir, err := filepath.EvalSymlinks(absolute)
	if err != nil || f.visited[realDir] {
		return
	}
	f.visited[realDir] = true
	if rundir.IsTuning(dir) && f.walkConfirmation(dir) {
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		f.notes.add("Could not be read", fmt.Sprintf("%s (%v)", dir, usage.Cause(err)))
	}
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return !e.IsDir() && tfevents.IsEventFile(e.Name()) }) {
		plan.label = cmp.Or(plan.label, tune.TrialName(realDir))
		f.found = append(f.found, location{dir: dir, realDir: realDir, givenName: f.name, planned: plan})
	}
	if rundir.IsSweep(dir) {
		f.walkSweep(dir)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if depth > 0 && !strings.HasPrefix(entry.Name(), ".") && !entry.Type().IsRegular() && isDir(path) {
			f.walk(path, depth-1, plan)
		}
	}
}

// walkConfirmation finds the runs of a tuning's finalists, and reports whether it has any. Its
// trials are no further seeds of those, since the finalists were chosen for their scores.
func (f *finder) walkConfirmation(dir string) bool {
	tuning, err := tune.Read(dir)
	if err != nil {
		f.notes.add("Read without its plan", err.Error())
		return false
	}
	before := len(f.found)
	f.walk(tuning.ConfirmationDir(), 0, planned{})
	if len(f.found) == before {
		return false
	}
	f.notes.add("Only a tuning's finalists are taken; for its search, name its trials folder", dir)
	return true
}

// walkSweep finds the runs of a sweep's plan.
func (f *finder) walkSweep(dir string) {
	plan, err := sweep.ReadPlan(dir)
	if err != nil {
		f.notes.add("Read without its plan", err.Error())
		return
	}
	before := len(f.found)
	for _, c := range plan.Combinations {
		swept := map[sweep.Variable]string{}
		for i, v := range plan.Variables {
			swept[v] = c.Values[i]
		}
		f.walk(filepath.Join(dir, c.Name), 1, planned{label: c.Label, swept: swept})
	}
	if begun := len(f.found) - before; begun < plan.Runs() {
		f.notes.add("Some planned runs are not there", fmt.Sprintf("%s has %d of %d", dir, begun, plan.Runs()))
	}
}

func isDir(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && stat.IsDir()
}
