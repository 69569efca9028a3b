package ppo

import "github.com/ppotui/ppotui/train/checkpoint"

// Rewound is what became of the store when the run was rolled back.
type Rewound struct {
	// Branch is where the run's abandoned part went, if there was one.
	Branch string
	// Restored is the branch that the target came from, if it did.
	Restored string
	// Curves is passed on in the event that starts the run again.
	Curves string
	// Past holds the evaluations up to the target.
	Past Evaluations
}

// rollBack returns to a checkpoint, or fails and leaves the run as it was.
func (t *Trainer) rollBack(name string, thenPause bool) (string, error) {
	t.evaluator.endWithin(evaluationGrace) // They may belong to the part that is being abandoned.
	t.saver.keepUnevaluated()
	text, err := t.rollBackWhileIdle(name, thenPause)
	if err != nil {
		cutShort := t.saver.unevaluated
		t.saver.unevaluated = nil
		t.evaluator.evaluateAgain(cutShort)
	}
	return text, err
}

func (t *Trainer) rollBackWhileIdle(name string, thenPause bool) (string, error) {
	if err := t.saver.saveBest(); err != nil {
		return "", err
	}
	target, path, err := t.store.Load(name)
	if err != nil {
		return "", err
	}
	if err := target.Timeline.Inherit(&t.algorithm.timeline); err != nil {
		return "", err
	}
	present, err := t.leader.checkpoint(checkpoint.Stopped)
	if err != nil {
		return "", err
	}

	wasComplete := t.algorithm.complete()
	rewound, err := t.switchTo(target, present, path)
	if err != nil {
		t.fatal = t.leader.load(present) // Only a device that has failed can refuse it.
		t.saver.markUnsaved()            // The present's checkpoint may already have moved to a branch.
		return "", err
	}
	t.paused = (t.paused || thenPause || wasComplete) && !t.algorithm.complete()
	return t.begin(Options{Rewound: rewound, Past: rewound.Past}), nil
}

// switchTo makes a checkpoint the present, in memory and then on disk.
func (t *Trainer) switchTo(target, present *checkpoint.Checkpoint, path string) (*Rewound, error) {
	if err := t.leader.load(target); err != nil {
		return nil, err
	}
	return t.store.Rewind(target, path, present)
}
