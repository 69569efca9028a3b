package ppo

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
)

const (
	savesPerRun       = 20
	longestUnsaved    = 5 * time.Minute
	evaluationsPerRun = 10
)

// Store keeps a run on disk.
type Store interface {
	// Save writes a checkpoint, after the events published so far.
	Save(c *checkpoint.Checkpoint) (path string, err error)
	// Load reads one of the run's checkpoints, by its path or its name.
	Load(name string) (c *checkpoint.Checkpoint, path string, err error)
	// Rewind makes a loaded checkpoint the end of the run, and keeps the present.
	Rewind(target *checkpoint.Checkpoint, path string, present *checkpoint.Checkpoint) (*Rewound, error)
	// Record writes the events published so far, and the config that repeats the run.
	Record(start settings.Config) error
}

// saver knows what the newest checkpoint holds.
type saver struct {
	savedUpdate int64
	savedAt     time.Duration // of training time
	// origin is the checkpoint that the trainer came from, if any, and exact
	// says that the environments came back with it.
	origin *checkpoint.Info
	exact  bool
}

// state lists the run's tensors, for saving or for loading.
func (t *Trainer) state(tape *checkpoint.Tape) {
	t.policy.State(tape)
	for _, l := range t.learners {
		for _, tensor := range l.Net.Tensors {
			checkpoint.Tensor(tape, l.Prefix+"adam.m."+tensor.Name, tensor.Of(l.M.Host), tensor.Shape...)
			checkpoint.Tensor(tape, l.Prefix+"adam.v."+tensor.Name, tensor.Of(l.V.Host), tensor.Shape...)
		}
		checkpoint.Scalar(tape, l.Prefix+"adam.steps", &l.Steps)
	}
	t.rollout.State(tape)
}

// snapshot returns the present as a checkpoint.
func (t *Trainer) snapshot(reason checkpoint.Reason) (*checkpoint.Checkpoint, error) {
	if err := t.command(order{Task: poolTask}); err != nil {
		return nil, err
	}
	return t.describe(reason)
}

// describe is snapshot for what this rank knows.
func (t *Trainer) describe(reason checkpoint.Reason) (*checkpoint.Checkpoint, error) {
	c := &checkpoint.Checkpoint{
		Info:     checkpoint.Info{Step: t.step(), Update: t.updates, Reason: reason, Time: time.Now(), Trained: t.clock.trained},
		Timeline: t.timeline,
	}
	if recent := t.rollout.Episodes.RecentReturn(); !math.IsNaN(recent) {
		c.Return = &recent
	}
	tape := c.Saving()
	t.state(tape)
	return c, tape.Err()
}

func (t *Trainer) load(saved *checkpoint.Checkpoint) (err error) {
	tape := saved.Loading()
	if t.state(tape); tape.Err() != nil {
		return tape.Err()
	}
	t.timeline, t.updates = saved.Timeline, saved.Update
	t.reporter, t.barren = reporter{clock: clock{trained: saved.Trained}}, 0
	t.health.Begin(checkpoint.OrNaN(saved.Return))
	t.saver = saver{savedUpdate: saved.Update, savedAt: saved.Trained, origin: &saved.Info}
	t.exact, err = t.rollout.Resume(saved.Update)
	return cmp.Or(err, t.upload())
}

// save checkpoints the present, and returns a line that says so.
func (t *Trainer) save(reason checkpoint.Reason) (string, error) {
	t.savedAt = t.clock.trained // A failure waits for the next interval too.
	c, err := t.snapshot(reason)
	if err != nil {
		return "", err
	}
	text, err := t.write(c)
	if err == nil {
		t.savedUpdate = t.updates
	}
	return text, err
}

// write stores a checkpoint, and tells the subscribers how that went.
func (t *Trainer) write(c *checkpoint.Checkpoint) (string, error) {
	path, err := t.Store.Save(c)
	if err != nil {
		err = fmt.Errorf("could not save a checkpoint at step %d: %w", c.Step, err)
		t.warn(err.Error() + "; the earlier ones are whole")
		return "", err
	}
	note := &protocol.Note{Kind: protocol.NoteCheckpoint, Step: c.Step, Trained: c.Trained, Path: path, Text: "saved " + t.shortPath(path)}
	t.publishNote(note)
	return note.Text, nil
}

// unsaved reports whether the weights have moved since the last checkpoint. Edits
// alone do not count: the journal has them, and the checkpoint stays a way back.
func (t *Trainer) unsaved() bool { return t.savedUpdate != t.updates }

func (t *Trainer) saveAndEvaluateIfDue() {
	// The end of the run has its own checkpoint and evaluation, and a run that
	// is diverging must not push out its good checkpoints.
	if t.Complete() || t.barren > 0 {
		return
	}
	c := &t.timeline.Now
	waited := t.clock.trained - t.savedAt
	if t.due(c.SaveInterval, savesPerRun, waited) || c.SaveInterval == (settings.Interval{}) && waited >= longestUnsaved {
		_, _ = t.save(checkpoint.Scheduled) // It has warned, and training goes on.
	}
	if t.due(c.EvalInterval, evaluationsPerRun, t.clock.trained-t.evaluatedAt) {
		t.evaluate(nil)
	}
}

// due reports whether an interval ends with this update. Left to the trainer,
// it ends perRun times in a run.
func (t *Trainer) due(every settings.Interval, perRun int64, waited time.Duration) bool {
	switch {
	case every.Off:
		return false
	case every.Time > 0:
		return waited >= every.Time
	case every.Updates > 0:
		return t.updates%every.Updates == 0
	}
	total := t.timeline.Now.Updates()
	return t.updates*perRun/total > (t.updates-1)*perRun/total
}
