package rundir

import (
	"os"
	"path/filepath"
)

// Discard removes a run that [Create] has just made room for, as far as it can. Create takes only a
// directory with none of a run's files, so whatever else was there stays, and so does the directory.
func Discard(path string) {
	for _, name := range append(ownNames(path), lockFile) {
		_ = os.RemoveAll(filepath.Join(path, name))
	}
	_ = os.Remove(filepath.Join(path, filesDir)) // It goes only if it is empty.
}
