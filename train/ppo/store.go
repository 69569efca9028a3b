package ppo

import (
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

// VideoStore is a [Store] that keeps videos too.
type VideoStore interface {
	// SaveVideo writes the GIF of a step, in place of any that it had.
	SaveVideo(step int64, gif []byte) (path string, err error)
}

// Evaluations is what a store knows of a run's evaluations so far.
type Evaluations struct {
	// Best is the best checkpoint, and Latest the newest evaluation's note. Either may be nil.
	Best   *checkpoint.Checkpoint
	Latest *protocol.Note
	// Unevaluated are the states whose evaluations a kill or a stop cut short, oldest first.
	Unevaluated []*checkpoint.Checkpoint
	// Charted is the step of the last evaluation in the event files.
	Charted int64
}

// late describes the evaluations that are to be made again, for the event that starts a run.
func (e *Evaluations) late() (late []protocol.LateEvaluation) {
	for _, state := range e.Unevaluated {
		late = append(late, protocol.LateEvaluation{Step: state.Step, Charted: state.Step <= e.Charted})
	}
	return late
}
