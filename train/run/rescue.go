package run

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/rundir"
)

// Rescue implements [ppo.Store]. The new run's journal names the run that it comes from.
func (s store) Rescue(states []*checkpoint.Checkpoint) (string, error) {
	rescued, err := rundir.Rescue(s.Dir(), s.source, states)
	if err != nil {
		return "", err
	}
	origin, _ := filepath.Abs(s.Dir()) // Without it, only the user can join the two again.
	end := &protocol.Note{
		Kind: protocol.NoteEnd, State: protocol.Stopped, Step: states[0].Step, Time: time.Now(), Path: origin,
		Text: "saved here, since " + origin + " could not take it",
	}
	_ = addToJournal(rescued, end) // Without it the run counts as crashed, and resumes all the same.
	return rescued, nil
}

// takeBackRescued gives a run the checkpoints that its last trainer had to save
// elsewhere, and returns warnings that say so.
func takeBackRescued(dir *rundir.Dir) (warnings []string, err error) {
	var lastStart time.Time
	for _, note := range readJournal(dir.Path()) {
		if note.Kind == protocol.NoteStart {
			lastStart = note.Time
		}
	}
	for _, rescued := range rundir.Rescued() {
		notes := readJournal(rescued)
		if len(notes) == 0 || !sameFile(notes[0].Path, dir.Path()) || notes[0].Time.Before(lastStart) {
			continue
		}
		step := format.Count(notes[0].Step)
		if len(notes) > 1 {
			warning := fmt.Sprintf("step %s of this run was saved in %s, which has since gone on by itself", step, rescued)
			warnings = append(warnings, warning)
			continue
		}
		if err := copyCheckpoints(rescued, dir); err != nil {
			return nil, fmt.Errorf("taking back step %s from %s: %w", step, rescued, err)
		}
		warning := fmt.Sprintf("step %s was saved in %s, and is now back in this run; you can delete that copy",
			step, rescued)
		warnings = append(warnings, warning)
	}
	return warnings, nil
}

func copyCheckpoints(from string, to *rundir.Dir) error {
	for _, e := range slices.Backward(rundir.Checkpoints(from)) {
		c, err := checkpoint.Read(e.Path)
		if err != nil {
			return err
		}
		if _, err := to.Save(c); err != nil {
			return err
		}
	}
	return nil
}
