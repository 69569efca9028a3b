package wandb

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/rundir"
)

// idFile, in the run directory, holds the id of the W&B run that a resume continues.
const idFile = "wandb-id"

var validID = regexp.MustCompile(`^[\w-]{1,64}$`)

// identify returns the W&B run of a run directory's absolute path. One that is
// new, or has none on record, gets a new one.
func identify(dir string, start *protocol.Started) (*identity, error) {
	path := filepath.Join(dir, idFile)
	stored, _ := os.ReadFile(path) // A run that has never been tracked has none.
	who := &identity{
		ID: strings.TrimSpace(string(stored)), Name: filepath.Base(dir),
		Project: start.Settings.WandBProject, Entity: start.Settings.WandBEntity,
	}
	combination := filepath.Dir(dir)
	sweep := filepath.Dir(combination)
	if rundir.IsSweep(sweep) { // Its own name tells only its seed.
		who.Name, who.Group = filepath.Base(combination)+"/"+who.Name, filepath.Base(sweep)
	}
	if !start.Fresh && validID.MatchString(who.ID) {
		return who, nil
	}
	who.ID = strings.ToLower(rand.Text()[:12])
	return who, os.WriteFile(path, []byte(who.ID+"\n"), 0o666)
}
