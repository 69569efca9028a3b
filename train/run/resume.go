package run

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/rundir"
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
	if r.source == nil {
		start := r.trainer.Config()
		r.source = originalSource(r.Dir(), &start)
	}
	r.storeInputs()
	return r, nil
}

// resumeCommand returns the command line that resumes a target, in forkDir unless that is "".
func resumeCommand(target, forkDir string) string {
	command := "ppotui resume " + format.ShellPath(target)
	if forkDir != "" {
		command += " --run-dir " + format.ShellPath(forkDir)
	}
	return command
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
	c := continuation{found: found, given: changes, apply: (*settings.Timeline).Fork}
	c.command = resumeCommand(target, dir)
	if source != "" {
		newest := found
		if named {
			newest, _ = rundir.Newest(source) // It is nil if no checkpoint of the current line is whole.
		}
		if err := c.followRun(source, readJournal(source), newest); err != nil {
			return nil, err
		}
	}
	trainer, options, err := c.restore(group)
	if err != nil {
		return nil, err
	}
	options.Fresh = true
	if source != "" {
		options.Curves, _ = rundir.CurvesOf(source, found.Path)
		config := trainer.Config()
		options.Warnings = append(options.Warnings, changeWarnings(rundir.NewVersions(source, &config))...)
	}
	return create(trainer, options, originalSource(source, &found.Timeline.Start), dir)
}

func (r *Run) resume(target string, named bool, changes settings.Layer, group *ranks.Group) error {
	rescueWarnings, err := takeBackRescued(r.dir)
	if err != nil {
		return err
	}
	found, err := rundir.Load(target)
	if errors.Is(err, rundir.ErrNoCheckpoint) {
		return r.restart(changes, group)
	}
	if err != nil {
		return err
	}
	notes, err := logging.ReadJournal(filepath.Join(r.Dir(), rundir.JournalFile))
	if err != nil {
		return fmt.Errorf("reading the journal: %w", err)
	}

	// From the newest checkpoint the run goes on as it was going, edits and
	// all. From another, it takes a new path.
	newest := found
	if named {
		newest, _ = rundir.Newest(r.Dir()) // It is nil if no checkpoint of the current line is whole.
	}
	rewinding := newest == nil || !sameFile(newest.Path, found.Path)
	if !rewinding {
		newest = found
	}
	c := continuation{found: found, given: changes, apply: (*settings.Timeline).Resume, warnings: rescueWarnings}
	c.command = resumeCommand(target, "")
	if err := c.followRun(r.Dir(), notes, newest); err != nil {
		return err
	}
	r.trainer, r.options, err = c.restore(group)
	if err != nil {
		return err
	}

	if r.trainer.Complete() && len(r.options.Changes) > 0 {
		r.warn("the run has no steps left; raise total-timesteps to train for longer")
	}
	r.dir.SetAside(found.Damaged)
	if !rewinding {
		r.dir.DropVideosAfter(found.Step)
		r.options.Past = pastEvaluations(r.dir, notes, found.Step, lastCharted(r.Dir(), found.Step))
		return nil
	}
	r.options.Rewound, err = store{r}.Rewind(found.Checkpoint, found.Path, nil)
	if err != nil {
		return err
	}
	r.options.Past = r.options.Rewound.Past
	return nil
}

// restart begins a run again that was killed before its first checkpoint.
func (r *Run) restart(changes settings.Layer, group *ranks.Group) error {
	c, err := rundir.ReadConfig(r.Dir())
	if err != nil {
		return err
	}
	timeline, err := settings.NewTimeline(c, 0)
	if err != nil {
		return err
	}
	if _, err := timeline.Advance(0); err != nil {
		return err
	}
	if _, err := timeline.Resume(0, withoutRepeatedSource(changes, c.InitFrom)); err != nil {
		return err
	}
	r.options = ppo.Options{Fresh: true, Warnings: timeline.Start.PythonWarnings()}
	r.warn(r.Dir() + " has no checkpoint, so it starts again from step 0")
	r.trainer, r.source, err = newTrainer(timeline.Start, group)
	return explainLostCode(err, &timeline.Start, resumeCommand(r.Dir(), ""))
}
