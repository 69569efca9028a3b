package ppo

import (
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// Imported is a policy from another trainer.
type Imported struct {
	// Config is the settings of its run, and Updates how many of their updates it counts as having had.
	Config  settings.Config
	Updates int64
	// Tensors has the weights and the normalisers, and nothing else of a checkpoint.
	Tensors *checkpoint.Checkpoint
	// Notes say where it comes from, for the run's journal.
	Notes []string
}

// Import is [New] for a trainer that goes on from an imported policy, with a new optimiser and new episodes.
func Import(imported Imported) (*Trainer, error) {
	timeline, err := settings.NewTimeline(imported.Config, 0)
	if err != nil {
		return nil, err
	}
	return open(timeline, nil, func(t *Trainer) error {
		a := t.algorithm
		if err := a.policy.LoadWeights(imported.Tensors); err != nil {
			return err
		}
		if err := a.rollout.ImportRewardScale(imported.Tensors); err != nil {
			return err
		}
		a.updates = imported.Updates
		a.importedSteps = a.step()
		a.notes = append(a.notes, imported.Notes...)
		return t.leader.start()
	})
}
