package ppo

import (
	"context"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/ranks"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// Trainer trains one run. It drives the algorithm, and has its parts report, save and
// evaluate it.
type Trainer struct {
	algorithm *algorithm
	// leader runs operations on the algorithm, on all ranks at once.
	leader *leader
	inbox  inbox

	// These are set by Run.
	reporter  *reporter
	saver     *saver
	evaluator *evaluator
	progress  *progressReporter
	store     Store
	linger    bool
	stop      context.CancelFunc

	paused, announcedWarmUp bool
	// finishedAt is the update that has had the final checkpoint and evaluation, or −1.
	finishedAt int64
	// These are the commands that are answered after the next update, and at the end.
	awaitingStep, awaitingStop []chan<- protocol.Reply
	// refusesPlayback says that the environment has one instance. It never changes.
	refusesPlayback bool
	// fatal ends the run, if a command has found that it cannot go on.
	fatal error
}

// New returns a trainer at step 0. source is the checkpoint that init-from names,
// or nil without one. It writes nothing, and must be closed. The group's other
// ranks must be in [Follow].
func New(c settings.Config, source *checkpoint.Checkpoint, group *ranks.Group) (*Trainer, error) {
	timeline, err := settings.NewTimeline(c, 0)
	if err != nil {
		return nil, err
	}
	return open(timeline, group, func(t *Trainer) error {
		if err := t.algorithm.initialize(source); err != nil {
			return err
		}
		return t.leader.start()
	})
}

// Restore is [New] for a trainer that goes on from a checkpoint, as its timeline says.
func Restore(saved *checkpoint.Checkpoint, group *ranks.Group) (*Trainer, error) {
	return open(saved.Timeline, group, func(t *Trainer) error { return t.leader.load(saved) })
}

// Check returns the bad input that [New] would refuse. It skips drawing the weights and
// warming up, which take the time and refuse nothing.
func Check(c settings.Config, source *checkpoint.Checkpoint) error {
	timeline, err := settings.NewTimeline(c, 0)
	if err != nil {
		return err
	}
	t, err := open(timeline, nil, func(t *Trainer) error { return t.algorithm.inherit(source) })
	if err != nil {
		return err
	}
	t.Close()
	return nil
}

// open builds a trainer, and has fill give it its weights.
func open(timeline settings.Timeline, group *ranks.Group, fill func(*Trainer) error) (*Trainer, error) {
	a := &algorithm{timeline: timeline, peers: rankSync{group: group}}
	t := &Trainer{algorithm: a, leader: newLeader(a), inbox: newInbox(), refusesPlayback: timeline.Now.OneInstance}
	err := t.leader.build()
	if err == nil {
		err = fill(t)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the environments, their workers and the device.
func (t *Trainer) Close() { t.algorithm.close() }

// Config returns the settings at step 0 and the schedule, which repeat the run.
// It must not be called while the trainer runs.
func (t *Trainer) Config() settings.Config { return t.algorithm.timeline.Start }

// Complete reports whether the run has taken all of its steps. It must not be called
// while the trainer runs.
func (t *Trainer) Complete() bool { return t.algorithm.complete() }

// state returns what the run is doing.
func (t *Trainer) state() protocol.State {
	complete := t.algorithm.complete()
	switch {
	case complete && (t.evaluator.isBusy() || t.finishedAt != t.algorithm.updates):
		return protocol.Finishing
	case complete:
		return protocol.Finished
	case t.paused:
		return protocol.Paused
	}
	return protocol.Training
}

// publishStatus tells the subscribers how the run stands, and returns what it told them.
func (t *Trainer) publishStatus(state protocol.State) *protocol.Status {
	status := t.reporter.status(state)
	status.BestEval = t.saver.bestReturn()
	status.Evaluating = t.evaluator.isBusy()
	if latest := t.evaluator.latest; latest != nil {
		status.Evaluation = latest.Metrics
	}
	t.progress.publishStatus(status)
	return status
}

// report publishes the update that has just ended. A paused run's single steps are all logged.
func (t *Trainer) report() { t.reporter.reportUpdate(t.paused) }

// reclaimEnv takes the training environment back, if an evaluation has borrowed it.
func (t *Trainer) reclaimEnv() error {
	if !t.evaluator.hasBorrowed {
		return nil
	}
	t.evaluator.hasBorrowed = false
	if _, err := t.algorithm.rollout.RestoreEnvs(t.algorithm.updates); err != nil {
		return &collectionError{err}
	}
	return nil
}

func (t *Trainer) evaluateAndSaveIfDue() {
	// The end of the run has its own checkpoint and evaluation, and a run that
	// is diverging must not push out its good checkpoints.
	if t.algorithm.complete() || t.algorithm.divergedUpdates > 0 {
		return
	}
	// The evaluation comes first, so that whoever resumes from the checkpoint knows of it.
	if t.evaluator.isDue() {
		t.evaluator.evaluate(nil)
	}
	if t.saver.isDue() {
		_, _ = t.saver.save(checkpoint.Scheduled) // It has warned, and training goes on.
	}
}
