package run

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/rundir"
)

// store is the run as a [ppo.Store] and a [ppo.VideoStore].
type store struct{ *Run }

func (s store) flush() (err error) {
	for _, pump := range s.pumps {
		flushErr := pump.Flush(flushTimeout)
		err = cmp.Or(err, flushErr)
	}
	return err
}

func (s store) Path() string { return s.dir.Path() }

func (s store) Check() error {
	if err := lost(s.dir.Follow()); err != nil {
		return err
	}
	return s.dir.CheckNewest()
}

// lost returns an error that says that a run directory is gone for good, and nil for any other.
func lost(err error) error {
	if errors.Is(err, rundir.ErrDeleted) || errors.Is(err, rundir.ErrTaken) {
		return err
	}
	return nil
}

func (s store) Copies(c *settings.Config) map[string]string {
	if len(c.Files()) == 0 {
		return nil
	}
	_ = s.dir.Follow() // Without the directory, the originals are read.
	return rundir.CopiesOf(s.dir.Path(), c)
}

func (s store) Save(c *checkpoint.Checkpoint) (string, error) {
	_ = s.flush() // The pumps warn of their own failures, and the checkpoint matters more.
	return s.dir.Save(c)
}

func (s store) KeepUnevaluated(states []*checkpoint.Checkpoint) error {
	_ = s.flush() // An evaluation is logged before its state is let go.
	return s.dir.KeepUnevaluated(states)
}

func (s store) SaveVideo(step int64, gif []byte) (string, error) { return s.dir.SaveVideo(step, gif) }

func (s store) Record(start settings.Config) error {
	var journalErr error
	if s.journal != nil {
		journalErr = s.journal.Flush(flushTimeout)
	}
	s.config.set(start)
	configErr := s.writeConfig()
	return cmp.Or(journalErr, configErr)
}

func (s store) Load(name string) (*checkpoint.Checkpoint, string, error) {
	if err := s.dir.Follow(); err != nil {
		return nil, "", err
	}
	found, err := rundir.Find(s.dir.Path(), name)
	if err != nil {
		return nil, "", err
	}
	return found.Checkpoint, found.Path, nil
}

func (s store) Rewind(
	target *checkpoint.Checkpoint, path string, present *checkpoint.Checkpoint,
) (*ppo.Rewound, error) {
	_ = s.flush() // The branch gets whatever curves could be written.
	branch, err := s.dir.Rewind(&rundir.Found{Checkpoint: target, Path: path}, present)
	if err != nil {
		return nil, fmt.Errorf("rolling back: %w", err)
	}
	rewound := &ppo.Rewound{Branch: branch}
	start := protocol.Note{Kind: protocol.NoteStart, Step: target.Step}
	curves, inBranch := rundir.CurvesOf(s.dir.Path(), path)
	if inBranch {
		rewound.Curves = curves
		rewound.Restored = filepath.Dir(curves)
		start.Restored = filepath.Base(rewound.Restored)
	}
	// The trainer is about to add such a start to the journal.
	notes := append(readJournal(s.dir.Path()), start)
	rewound.Past = pastEvaluations(s.dir, notes, target.Step, lastCharted(curves, target.Step))
	return rewound, nil
}
