package history

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/tfevents"
)

const (
	mostRuns = 32
	// deepest is how many directories below a log directory a run may lie.
	deepest = 6
)

// Watcher follows every run under some log directories, new ones included.
type Watcher struct {
	roots []string
	tails []*Tail
	runs  []*Run
}

// NewWatcher returns a watcher, or an error if the directories hold no run yet.
func NewWatcher(roots []string) (*Watcher, error) {
	w := new(Watcher)
	for _, root := range roots {
		stat, err := os.Stat(root)
		switch {
		case err != nil:
			return nil, usage.Errorf("reading the logs: %w", err)
		case !stat.IsDir() && tfevents.IsEventFile(root):
			root = filepath.Dir(root)
		case !stat.IsDir():
			return nil, usage.Errorf("%s is not a directory of event files", root)
		}
		if len(runDirs(root)) == 0 {
			return nil, usage.Errorf("%s holds no TensorBoard event files (names with tfevents in them)", root)
		}
		w.roots = append(w.roots, filepath.Clean(root))
	}
	return w, nil
}

func runDirs(root string) (dirs []string) {
	_ = fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil: // What cannot be read holds no run to show.
		case entry.IsDir() && strings.Count(path, "/") >= deepest:
			return fs.SkipDir
		case !entry.IsDir() && tfevents.IsEventFile(path):
			dirs = append(dirs, filepath.Join(root, filepath.Dir(path)))
		}
		return nil
	})
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// Poll reads what is new. It returns every run, and what could not be read.
func (w *Watcher) Poll() (runs []*Run, changed bool, problems []string) {
	leftOut := 0
	for _, root := range w.roots {
		for _, dir := range runDirs(root) {
			switch {
			case slices.ContainsFunc(w.tails, func(t *Tail) bool { return t.dir == dir }):
			case len(w.tails) == mostRuns:
				leftOut++
			default:
				w.tails = append(w.tails, NewTail(dir, w.name(root, dir)))
				w.runs = append(w.runs, nil)
			}
		}
	}
	if leftOut > 0 {
		problem := fmt.Sprintf("showing %d runs and leaving out %d; name the ones you want", mostRuns, leftOut)
		problems = append(problems, problem)
	}
	for i, tail := range w.tails {
		grew, more := tail.Poll()
		problems = append(problems, more...)
		if grew || w.runs[i] == nil {
			w.runs[i] = tail.Run()
			changed = true
		}
	}
	return slices.Clone(w.runs), changed, problems
}

// name returns a run's path from its log directory, or from higher up if that
// is needed to tell it apart.
func (w *Watcher) name(root, dir string) string {
	if len(w.roots) == 1 && dir != root {
		return strings.TrimPrefix(dir, root+string(filepath.Separator))
	}
	absolute, _ := filepath.Abs(root) // Without it, the name is the path.
	base := filepath.Base(cmp.Or(absolute, root))
	if slices.ContainsFunc(w.roots, func(other string) bool { return other != root && filepath.Base(other) == base }) {
		return dir
	}
	below, _ := filepath.Rel(root, dir)
	return filepath.Join(base, below)
}
