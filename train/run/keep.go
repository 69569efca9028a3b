package run

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/rundir"
)

// KeepNewest is the checkpoint command for a run that has no trainer. It has retention
// leave the newest checkpoint alone, and returns a line that says so.
func KeepNewest(path string) (string, error) {
	found, err := rundir.Newest(path)
	if err != nil {
		return "", err
	}
	if isLasting(found) { // A run that can only be read may be asked too.
		return "the run is not training, and is already saved for good in " + rundir.Name(path, found.Path), nil
	}

	dir, err := rundir.Open(path)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	found, err = rundir.Newest(path) // A trainer may have come and gone.
	if err != nil {
		return "", err
	}
	found.Reason = checkpoint.Requested
	found.EvalReturn = nil
	found.EvalEpisodes = checkpoint.Episodes{}
	saved, err := dir.Save(found.Checkpoint)
	if err != nil {
		return "", err
	}
	note := &protocol.Note{
		Kind: protocol.NoteCheckpoint, Step: found.Step, Time: time.Now(), Trained: found.Trained, Path: saved,
		Text: "saved " + filepath.Join("checkpoints", rundir.Name(path, saved)) + " for good",
	}
	return note.Text, addToJournal(path, note)
}

// isLasting reports whether a checkpoint outlasts both retention and a better policy.
func isLasting(found *rundir.Found) bool {
	return rundir.Kept(found.Reason) && found.Reason != checkpoint.Best
}

func addToJournal(dir string, note *protocol.Note) error {
	journal, err := logging.OpenJournal(filepath.Join(dir, rundir.JournalFile))
	if err != nil {
		return err
	}
	journal.Handle(note)
	_, err = journal.Flush(true)
	return errors.Join(err, journal.Close())
}
