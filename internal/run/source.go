package run

import (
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

// Check returns the error that [New] would for some settings, and creates nothing.
func Check(c settings.Config) error {
	trainer, err := newTrainer(c, nil)
	if err == nil {
		trainer.Close()
	}
	return err
}

// newTrainer returns a trainer at step 0.
func newTrainer(c settings.Config, group *ranks.Group) (*ppo.Trainer, error) {
	if c.InitFrom == "" {
		return ppo.New(c, nil, group)
	}
	found, err := rundir.Load(c.InitFrom)
	if err != nil {
		return nil, usage.Errorf("%s: %w", settings.InitFrom, err)
	}
	return ppo.New(c, found.Checkpoint, group)
}
