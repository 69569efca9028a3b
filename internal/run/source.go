package run

import (
	"path/filepath"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/ppo"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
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

// withoutRepeatedSource drops an init-from that names what a run started from. The
// run stores a checkpoint's full path, which is seldom what the user typed.
func withoutRepeatedSource(changes settings.Layer, source string) settings.Layer {
	return changes.WithoutSource(func(typed string) bool { return typed != "" && source != "" && names(typed, source) })
}

// names reports whether what a user typed is a checkpoint or the run that has it,
// even if that run has since gone on or been deleted.
func names(typed, checkpoint string) bool {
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

// heldSource returns a run's own copy of the checkpoint that it started from, or nil.
func heldSource(c *settings.Config) *checkpoint.Checkpoint {
	source, _ := checkpoint.Read(c.Local.Copies[c.InitFrom]) // A fork needs it only to be repeated.
	return source
}
