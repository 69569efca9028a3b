package rundir

import (
	"archive/zip"
	"io/fs"
	"os"
)

// stableBaselinesModel returns the Stable-Baselines3 model that a user has named in place of
// a checkpoint, if that is so. As in Stable-Baselines3, the name may lack its .zip.
func stableBaselinesModel(typed string) (path string, isModel bool) {
	path = typed
	if !exists(path) {
		path += ".zip"
	}
	if stat, err := os.Stat(path); err != nil || !stat.Mode().IsRegular() {
		return "", false
	}
	archive, err := zip.OpenReader(path)
	if err != nil {
		return "", false
	}
	defer archive.Close()
	_, err = fs.Stat(archive, "policy.pth")
	return path, err == nil
}
