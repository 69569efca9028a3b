package session

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

// Locate returns the directory of the run that a user typed.
func Locate(typed string) (string, error) {
	dir, file, err := rundir.Locate(typed)
	if err != nil {
		return "", err
	}
	if file != "" {
		return "", usage.Errorf("%s is a file; name a run's directory", typed)
	}
	return dir, nil
}

// Latest returns the run to attach to when the user names none. It prefers one that is live,
// then one below the working directory, and then the one that changed last.
func Latest() (string, error) {
	runs := rundir.Known()
	if len(runs) == 0 {
		return "", usage.Errorf("there is no run to attach to; start one with ppotui --env ID, or name its directory")
	}
	return slices.MaxFunc(runs, func(a, b string) int {
		return cmp.Or(preference(a)-preference(b), rundir.Modified(a).Compare(rundir.Modified(b)))
	}), nil
}

func preference(run string) int {
	score := 0
	if held, _ := rundir.Held(run); held {
		score += 2
	}
	if filepath.IsLocal(run) {
		score++
	}
	return score
}
