package wandb

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ppotui/ppotui/internal/protocol"
)

// An offline log never shares its id with another trainer's. `wandb sync` writes
// a log's rows from the start of its run, over any that are there. With --append
// it keeps them, but adds the rows again at every sync, and their _step restarts at 0.
const (
	// idFile, in the run directory, holds the id of the latest trainer's W&B run.
	idFile = "wandb-id"
	// offlineFile, beside it, holds the latest id that was written offline.
	offlineFile = "wandb-offline-id"
)

var validID = regexp.MustCompile(`^[\w-]{1,64}$`)

// identify returns the W&B runs that a trainer may write. dir is absolute.
func identify(dir string, inSweep bool, start *protocol.Started) (*identity, error) {
	ids := &identity{
		NewID: strings.ToLower(rand.Text()[:12]), Name: filepath.Base(dir), Group: filepath.Base(dir),
		Project: start.Settings.WandBProject, Entity: start.Settings.WandBEntity,
	}
	if inSweep { // Its own name tells only its seed.
		combination := filepath.Dir(dir)
		ids.Name = filepath.Base(combination) + "/" + ids.Name
		ids.Group = filepath.Base(filepath.Dir(combination))
	}
	if start.Fresh {
		return ids, removeID(dir)
	}
	stored := readID(dir, idFile)
	if validID.MatchString(stored) && !wasOffline(dir, stored) {
		ids.OnlineID = stored
	}
	return ids, nil
}

// readID returns "" for a run that has no such file.
func readID(dir, file string) string {
	data, _ := os.ReadFile(filepath.Join(dir, file))
	return strings.TrimSpace(string(data))
}

// wasOffline reports whether an offline log has the id. A run that was stored
// without an offlineFile has only the log itself to tell.
func wasOffline(dir, id string) bool {
	if readID(dir, offlineFile) == id {
		return true
	}
	for _, root := range []string{dir, cmp.Or(os.Getenv("WANDB_DIR"), dir)} {
		logs, _ := fs.Glob(os.DirFS(root), "*wandb/offline-run-*-"+id) // A valid id makes a valid pattern.
		if len(logs) > 0 {
			return true
		}
	}
	return false
}

// removeID keeps a new run from continuing the W&B run of one that was in its directory.
func removeID(dir string) error {
	err := os.Remove(filepath.Join(dir, idFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// storeID stores which W&B run a trainer has opened.
func storeID(dir string, location report) error {
	line := []byte(location.ID + "\n")
	if location.Offline != "" {
		// This comes first, so that no crash leaves an offline id that seems to be online.
		if err := os.WriteFile(filepath.Join(dir, offlineFile), line, 0o666); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, idFile), line, 0o666)
}
