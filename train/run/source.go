package run

import (
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/rundir"
)

// Resolve returns a new run's settings. It opens the run or checkpoint that
// init-from names, if any, for those that carry over.
func Resolve(layers ...settings.Layer) (settings.Config, error) {
	return settings.ResolveFrom(func(typed string) (string, settings.Config, error) {
		found, err := rundir.Load(typed)
		if err != nil {
			return "", settings.Config{}, err
		}
		return found.Path, found.Timeline.Now, nil
	}, layers...)
}

// Reapply is [settings.Config.Reapply] for a file and flags that may have init-from.
func Reapply(stored settings.Config, file, flags settings.Layer) (settings.Config, error) {
	if flags.Sets(settings.InitFrom) { // It overrides the file's, even if it is dropped below.
		file = file.WithoutSource(func(string) bool { return true })
	}
	return stored.Reapply(withoutRepeatedSource(file, stored.InitFrom), withoutRepeatedSource(flags, stored.InitFrom))
}

// withoutRepeatedSource drops an init-from that names what a run started from. The
// run stores a checkpoint's full path, which is seldom what the user typed.
func withoutRepeatedSource(changes settings.Layer, source string) settings.Layer {
	isSource := func(typed string) bool { return typed != "" && source != "" && refersTo(typed, source) }
	return changes.WithoutSource(isSource)
}

// refersTo reports whether what a user typed is a checkpoint or the run that has it,
// even if that run has since gone on or been deleted.
func refersTo(typed, checkpoint string) bool {
	if run, file, err := rundir.Locate(typed); err == nil && file == "" {
		typed = run
	}
	full, _ := filepath.Abs(typed) // Without it, only files that exist can match.
	is := func(path string) bool { return full == path || sameFile(typed, path) }
	run := filepath.Dir(filepath.Dir(checkpoint))
	return is(checkpoint) || is(run) && rundir.Name(run, checkpoint) != checkpoint
}

// Check returns the bad input that [New] would refuse in some settings, and creates nothing.
func Check(c settings.Config) error {
	source, err := loadSource(&c)
	if err != nil {
		return err
	}
	return ppo.Check(c, source)
}

// newTrainer returns a trainer at step 0, and the checkpoint that it starts from, if any.
func newTrainer(c settings.Config, group *ranks.Group) (*ppo.Trainer, *checkpoint.Checkpoint, error) {
	source, err := loadSource(&c)
	if err != nil {
		return nil, nil, err
	}
	trainer, err := ppo.New(c, source, group)
	return trainer, source, err
}

// loadSource returns the checkpoint that init-from names, or nil if it names none.
func loadSource(c *settings.Config) (*checkpoint.Checkpoint, error) {
	if c.InitFrom == "" {
		return nil, nil
	}
	found, err := rundir.Load(c.Local.Path(c.InitFrom))
	if err != nil {
		return nil, usage.Errorf("%s: %w", settings.InitFrom, err)
	}
	return found.Checkpoint, nil
}

// originalSource returns the checkpoint that a run was fine-tuned from, or nil if it
// was not, or if that is gone.
func originalSource(dir string, c *settings.Config) *checkpoint.Checkpoint {
	if c.InitFrom == "" {
		return nil
	}
	path, held := c.Local.Copies[c.InitFrom]
	if !held {
		path = findSource(dir, c.InitFrom)
	}
	source, _ := checkpoint.Read(path) // A run needs it only to be repeated.
	return source
}

// findSource returns where the checkpoint is that a path named when a run began, or "".
// If it was a run's final one and that run has trained on since, it has been renamed to its step.
func findSource(dir, path string) string {
	notes := readJournal(dir)
	if len(notes) == 0 {
		return ""
	}
	began := notes[0].Time
	if info, err := checkpoint.ReadInfo(path); err == nil && info.Time.Before(began) {
		return path
	}
	if !rundir.IsFinal(path) {
		return ""
	}
	var end rundir.Entry
	sourceRun := filepath.Dir(filepath.Dir(path))
	for _, e := range slices.Concat(rundir.Checkpoints(sourceRun), rundir.Branches(sourceRun)) {
		if e.Reason == checkpoint.Final && e.Time.Before(began) && e.Time.After(end.Time) {
			end = e
		}
	}
	return end.Path
}

// ReadConfig reads a config file for a new run. If it is that of a fine-tuned run
// with no copy of its source, it leads to the source as that was, or to an error.
func ReadConfig(path string) (settings.Layer, error) {
	layer, err := rundir.ReadLayer(path)
	dir := filepath.Dir(path)
	if err != nil || !rundir.IsRun(dir) {
		return layer, err
	}
	newest, err := rundir.Newest(dir)
	if err != nil {
		return layer, nil // A run that never began has nothing to repeat.
	}
	source := newest.Timeline.Start.InitFrom
	if _, held := layer.Local.Copies[source]; source != "" && !held {
		layer.Local = layer.Local.With(settings.Local{Copies: map[string]string{source: findSource(dir, source)}})
	}
	return layer, nil
}
