package ppo

import (
	"github.com/ppotui/ppotui/train/checkpoint"
)

// Rewound is what became of the store when the run was rolled back.
type Rewound struct {
	// Branch is where the abandoned line went, if there was one.
	Branch string
	// Restored is the branch that the target came from, if it did.
	Restored string
	// Curves is passed on in the event that starts the run again.
	Curves string
	// Past is that of the line that the run is now on.
	Past Evaluations
}

// rollBack returns to a checkpoint, or fails and leaves the run as it was.
func (t *Trainer) rollBack(name string, thenPause bool) (string, error) {
	t.awaitEvaluations() // They belong to the line that is being left.
	if err := t.saveBest(); err != nil {
		return "", err
	}
	target, path, err := t.Store.Load(name)
	if err != nil {
		return "", err
	}
	if err := target.Timeline.Inherit(&t.timeline); err != nil {
		return "", err
	}
	present, err := t.snapshot(checkpoint.Stopped)
	if err != nil {
		return "", err
	}

	wasComplete, saver, reporter := t.Complete(), t.saver, t.reporter
	var rewound *Rewound
	if err = t.command(order{Task: loadTask, saved: target}); err == nil {
		rewound, err = t.Store.Rewind(target, path, present)
	}
	if err != nil {
		t.broken = t.command(order{Task: loadTask, saved: present}) // Only a device that has failed can refuse it.
		// The present's checkpoint may already have moved to a branch.
		t.saver, t.reporter, t.savedUpdate = saver, reporter, -1
		return "", err
	}

	t.paused = (t.paused || thenPause || wasComplete) && !t.Complete()
	t.Options = Options{Store: t.Store, Publish: t.Publish, Ending: t.Ending, Linger: t.Linger, Rewound: rewound, Past: rewound.Past}
	return t.begin(), nil
}
