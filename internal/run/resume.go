package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/internal/logging"
	"github.com/ppotui/ppotui/internal/ppo"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/settings"
)

// Resume prepares to go on from a run or a checkpoint, with some settings
// changed. It forks a new run if forkDir names another directory, or if the
// checkpoint belongs to no run. Bad input changes nothing on disk. The group is as
// for [New], and need not be of the size that it was.
func Resume(target string, changes settings.Layer, forkDir string, group *ranks.Group) (*Run, error) {
	path, file, err := rundir.Locate(target)
	if err != nil {
		return nil, err
	}
	if path == "" || forkDir != "" && !sameFile(path, forkDir) {
		return fork(target, path, file != "", changes, forkDir, group)
	}
	dir, err := rundir.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Run{dir: dir}
	if err := r.resume(target, file != "", changes, group); err != nil {
		if r.trainer != nil {
			r.trainer.Close()
		}
		dir.Close()
		return nil, err
	}
	return r, nil
}

func sameFile(a, b string) bool {
	statA, errA := os.Stat(a)
	statB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(statA, statB)
}

func fork(target, source string, named bool, changes settings.Layer, dir string, group *ranks.Group) (*Run, error) {
	found, err := rundir.Load(target)
	if err != nil {
		return nil, err
	}
	if !named {
		adoptEdits(found, readJournal(source), changes)
	}
	trainer, applied, err := restore(found, changes, group)
	if err != nil {
		return nil, err
	}
	r, err := create(trainer, dir)
	if err != nil {
		return nil, err
	}
	r.options.Changes, r.options.Warnings = applied, found.Warnings()
	if source != "" {
		r.options.Curves, _ = rundir.CurvesOf(source, found.Path)
	}
	return r, nil
}

func (r *Run) resume(target string, named bool, changes settings.Layer, group *ranks.Group) error {
	found, err := rundir.Load(target)
	if errors.Is(err, rundir.ErrNoCheckpoint) {
		return r.restart(changes, group)
	}
	if err != nil {
		return err
	}
	notes, err := logging.ReadJournal(filepath.Join(r.dir.Path, rundir.JournalFile))
	if err != nil {
		return fmt.Errorf("reading the journal: %w", err)
	}

	// From the newest checkpoint the run goes on as it was going, edits and
	// all. From another, it takes a new path.
	rewinding := false
	if named {
		newest, err := rundir.Newest(r.dir.Path)
		rewinding = err != nil || !sameFile(newest.Path, found.Path)
	}
	if !rewinding {
		adoptEdits(found, notes, changes)
	}
	// config.yaml has what an earlier resume changed, which no checkpoint may have yet.
	if config, err := rundir.ReadConfig(r.dir.Path); err == nil {
		if inherited := found.Timeline; inherited.Inherit(&settings.Timeline{Start: config}) == nil {
			found.Timeline = inherited
		}
	}
	if r.trainer, r.options.Changes, err = restore(found, changes, group); err != nil {
		return err
	}

	r.options.Warnings, r.options.LastEvaluation = found.Warnings(), lastEvaluation(notes, found.Step)
	if r.trainer.Complete() && len(r.options.Changes) > 0 {
		r.options.Warnings = append(r.options.Warnings, "the run has no steps left; raise total-timesteps to train for longer")
	}
	r.dir.SetAside(found.Damaged)
	if rewinding {
		r.options.Rewound, err = store{r}.Rewind(found.Checkpoint, found.Path, nil)
	} else {
		r.dir.DropVideosAfter(found.Step)
	}
	return err
}

// adoptEdits schedules the live edits that came after a checkpoint again, but not
// those of a setting that the user has now given a value.
func adoptEdits(found *rundir.Found, notes []protocol.Note, given settings.Layer) {
	overridden := func(edit settings.Edit) bool {
		return !slices.Contains(found.Timeline.Start.Schedule, edit) && given.Sets(edit.Name)
	}
	found.Timeline.Adopt(found.Step, slices.DeleteFunc(logging.Schedule(notes), overridden))
}

// restart begins a run again that was killed before its first checkpoint.
func (r *Run) restart(changes settings.Layer, group *ranks.Group) error {
	c, err := rundir.ReadConfig(r.dir.Path)
	if err != nil {
		return err
	}
	timeline, err := settings.NewTimeline(c, 0)
	if err != nil {
		return err
	}
	if _, err = timeline.Advance(0); err == nil {
		_, err = timeline.Resume(0, withoutRepeatedSource(changes, c.InitFrom))
	}
	if err != nil {
		return err
	}
	r.options = ppo.Options{Fresh: true, Warnings: []string{r.dir.Path + " has no checkpoint, so it starts again from step 0"}}
	r.trainer, err = newTrainer(timeline.Start, group)
	return err
}

// restore makes a trainer from a checkpoint and the changes to its settings.
func restore(found *rundir.Found, changes settings.Layer, group *ranks.Group) (*ppo.Trainer, []settings.Change, error) {
	amended := *found.Checkpoint
	due, err := amended.Timeline.Advance(found.Step)
	if err != nil {
		return nil, nil, err
	}
	given, err := amended.Timeline.Resume(found.Step, withoutRepeatedSource(changes, amended.Timeline.Now.InitFrom))
	if err != nil {
		return nil, nil, err
	}
	trainer, err := ppo.Restore(&amended, group)
	return trainer, append(due, given...), err
}

// lastEvaluation returns the latest evaluation of the run up to a step, or nil.
func lastEvaluation(notes []protocol.Note, step int64) *protocol.Note {
	for _, note := range slices.Backward(notes) {
		if note.Kind == protocol.NoteStart {
			step = min(step, note.Step)
		}
		if note.Kind == protocol.NoteEval && note.Path == "" && note.Step <= step {
			return &note
		}
	}
	return nil
}
