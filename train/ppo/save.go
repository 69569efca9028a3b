package ppo

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/checkpoint"
)

// Store keeps a run on disk.
type Store interface {
	// Path returns the run directory, which may be renamed while the run trains.
	Path() string
	// Check returns an error if the newest checkpoint is gone, or the whole directory.
	Check() error
	// Copies returns where the run's copies of some settings' files are, by their originals.
	Copies(c *settings.Config) map[string]string
	// Save writes a checkpoint, after the events published so far.
	Save(c *checkpoint.Checkpoint) (path string, err error)
	// KeepUnevaluated holds some states, and no others, for [Evaluations.Unevaluated].
	KeepUnevaluated(states []*checkpoint.Checkpoint) error
	// Rescue writes checkpoints that Save has refused as a new run elsewhere, and returns that.
	Rescue(states []*checkpoint.Checkpoint) (run string, err error)
	// Load reads one of the run's checkpoints, by its path or its name.
	Load(name string) (c *checkpoint.Checkpoint, path string, err error)
	// Rewind makes a loaded checkpoint the end of the run, and keeps the present.
	Rewind(target *checkpoint.Checkpoint, path string, present *checkpoint.Checkpoint) (*Rewound, error)
	// Record writes the journal so far, and the config that repeats the run.
	// After an error it keeps trying.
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
	// rescued is the run that the last checkpoint went to, if not to this one.
	rescued string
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
	return t.savePresent(c)
}

func (t *Trainer) savePresent(c *checkpoint.Checkpoint) (string, error) {
	t.keepUnevaluated()
	text, err := t.write(c)
	if err != nil {
		return "", err
	}
	t.savedUpdate = t.updates
	_ = t.saveBest() // It has warned, and the present is saved all the same.
	return text, nil
}

// keepUnevaluated lets a resume make the evaluations that have not ended.
func (t *Trainer) keepUnevaluated() {
	// A disk that refuses them refuses the next checkpoint too, which warns.
	_ = t.Store.KeepUnevaluated(t.unevaluated)
}

// write stores a checkpoint, and tells the subscribers how that went.
func (t *Trainer) write(c *checkpoint.Checkpoint) (string, error) {
	path, err := t.Store.Save(c)
	if err != nil {
		err = fmt.Errorf("could not save a checkpoint at step %d: %w", c.Step, err)
		t.warn(err.Error())
		return "", err
	}
	return t.announceSaved(c, path), nil
}

func (t *Trainer) announceSaved(c *checkpoint.Checkpoint, path string) string {
	note := &protocol.Note{Kind: protocol.NoteCheckpoint, Step: c.Step, Trained: c.Trained, Path: path, Text: "saved " + t.shortPath(path)}
	t.publishNote(note)
	return note.Text
}

// unsaved reports whether the weights have moved since the last checkpoint. Edits
// alone do not count: the journal has them, and the checkpoint stays a way back.
func (t *Trainer) unsaved() bool { return t.savedUpdate != t.updates }
