package run

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/rundir"
)

// continuation works out the settings with which a run goes on from a checkpoint. In
// rising order they come from the checkpoint, from what the run did after it, from the
// user's edits of its config, and from the command line.
type continuation struct {
	found *rundir.Found
	given settings.Layer
	// command is how the user asks for this continuation, less any settings.
	command string
	// apply is the timeline's Resume or its Fork.
	apply    func(t *settings.Timeline, step int64, layer settings.Layer) ([]settings.Change, error)
	warnings []string
}

// followRun takes up what a run directory knows beyond the checkpoint. newest is the
// end of its current line, if it has one.
func (c *continuation) followRun(dir string, notes []protocol.Note, newest *rundir.Found) error {
	edited, isEdited, err := rundir.ReadEditedConfig(dir)
	if err != nil {
		return fmt.Errorf("%w; mend the run's config, or delete it to go on without your edits", err)
	}
	var revision settings.Revision
	if isEdited {
		revision, err = revise(c.found, newest, notes, edited)
	}
	if err == nil {
		err = c.applyRevision(revision, notes, newest == c.found)
	}
	if err != nil {
		config := filepath.Join(dir, rundir.ConfigFile)
		return fmt.Errorf("%s has been edited, but %w; undo that edit, or start a new run with `ppotui --config %s`",
			config, err, format.ShellPath(config))
	}
	if !isEdited {
		inheritFromConfig(c.found, dir)
	}
	return nil
}

// revise returns what the user has changed in a config, which describes the current line.
func revise(found, newest *rundir.Found, notes []protocol.Note, edited settings.Layer) (settings.Revision, error) {
	if newest == nil {
		newest = found
	}
	line := newest.Timeline
	line.Adopt(newest.Step, logging.Schedule(notes))
	revision, err := line.Revision(edited)

	// The checkpoint may be from before a resume that changed one of these.
	for _, a := range edited.Values {
		setting := settings.Find(a.Name)
		if setting != nil && setting.Change == settings.OnResume && newest != found && !revision.Sets(a.Name) {
			revision.Values = append(revision.Values, a)
		}
	}
	return revision, err
}

// applyRevision puts a revision beneath the given settings. fromNewest says that the run goes on
// from its newest checkpoint, so that the edits in its journal are made again.
func (c *continuation) applyRevision(revision settings.Revision, notes []protocol.Note, fromNewest bool) error {
	c.given.Values = slices.Concat(revision.Values, c.given.Values)
	c.given.Local = revision.Local
	if fromNewest {
		adoptEdits(c.found, notes, c.given)
	}
	made, err := c.found.Timeline.Reschedule(c.found.Step, revision)
	if err != nil {
		return err
	}
	trial := c.found.Timeline
	if _, err := trial.Advance(c.found.Step); err != nil {
		return err
	}
	if _, err := c.apply(&trial, c.found.Step, revision.Layer); err != nil {
		return err
	}

	var edits []string
	for _, edit := range made {
		edits = append(edits, fmt.Sprintf("%s at step %s", edit.Name, format.Count(edit.Step)))
	}
	if len(edits) > 0 {
		warning := fmt.Sprintf("%s lacked edits that the run has made, and has them again (%s); a rollback undoes an edit",
			rundir.ConfigFile, strings.Join(edits, ", "))
		c.warnings = append(c.warnings, warning)
	}
	return nil
}

// inheritFromConfig takes what an earlier resume changed, which no checkpoint may have yet.
func inheritFromConfig(found *rundir.Found, dir string) {
	config, err := rundir.ReadConfig(dir)
	inherited := found.Timeline
	if err == nil && inherited.Inherit(&settings.Timeline{Start: config}) == nil {
		found.Timeline = inherited
	}
}

// adoptEdits schedules the live edits that came after a checkpoint again, but not
// those of a setting that the user has now given a value.
func adoptEdits(found *rundir.Found, notes []protocol.Note, given settings.Layer) {
	overridden := func(edit settings.Edit) bool {
		return !slices.Contains(found.Timeline.Start.Schedule, edit) && given.Sets(edit.Name)
	}
	found.Timeline.Adopt(found.Step, slices.DeleteFunc(logging.Schedule(notes), overridden))
}

// checkFiles warns if a file that the run holds a copy of has changed. Asking for
// that file by name is refused, like any other change of the environment.
func (c *continuation) checkFiles() error {
	start := &c.found.Timeline.Start
	for _, file := range start.Files() {
		if !rundir.Changed(file, start.Local.Copies[file.Path]) {
			continue
		}
		wayOut := fmt.Sprintf("to train on it as it is now, start a run with --init-from RUN --env-arg %s=%s",
			file.Kind, format.ShellPath(file.Path))
		if c.given.SetsEnvArg(string(file.Kind)) {
			return usage.Errorf("%s has changed, and a run keeps its environment; "+
				"leave out that env-arg to go on with the run's copy, or %s", file.Path, wayOut)
		}
		warning := fmt.Sprintf("%s has changed, and the run goes on with its own copy; %s", file.Path, wayOut)
		c.warnings = append(c.warnings, warning)
	}
	return nil
}

// HasPendingEdits reports whether a run's config has edits that no trainer has taken up.
func HasPendingEdits(dir string) bool {
	edited, isEdited, err := rundir.ReadEditedConfig(dir)
	if err != nil || !isEdited {
		return false // A trainer refuses a config that cannot be read.
	}
	newest, err := rundir.Newest(dir)
	if err != nil {
		return false
	}
	revision, _ := revise(newest, newest, readJournal(dir), edited)
	isLive := func(a settings.Assignment) bool { return settings.Find(a.Name).Change == settings.Live }
	return slices.ContainsFunc(revision.Values, isLive) || len(revision.Added) > 0
}

// restore makes the trainer, and the options that announce its changes.
func (c *continuation) restore(group *ranks.Group) (*ppo.Trainer, ppo.Options, error) {
	amended := *c.found.Checkpoint
	due, err := amended.Timeline.Advance(amended.Step)
	if err != nil {
		return nil, ppo.Options{}, err
	}
	layer := withoutRepeatedSource(c.given, amended.Timeline.Now.InitFrom)
	given, err := c.apply(&amended.Timeline, amended.Step, layer)
	if err != nil {
		return nil, ppo.Options{}, err
	}
	if err := c.checkFiles(); err != nil {
		return nil, ppo.Options{}, err
	}
	trainer, err := ppo.Restore(&amended, group)
	if err != nil {
		return nil, ppo.Options{}, explainLostCode(err, &amended.Timeline.Now, c.command)
	}
	found := *c.found
	found.Checkpoint = &amended // Its Python may have been named since.
	options := ppo.Options{Changes: slices.Concat(due, given), Warnings: slices.Concat(found.Warnings(), c.warnings)}
	return trainer, options, nil
}
