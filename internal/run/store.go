package run

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/ppo"
	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/settings"
)

// store is the run as a [ppo.Store] and a [ppo.VideoStore].
type store struct{ *Run }

func (s store) flush() (err error) {
	for _, pump := range s.pumps {
		err = cmp.Or(err, pump.Flush(flushTimeout))
	}
	return err
}

func (s store) Save(c *checkpoint.Checkpoint) (string, error) {
	_ = s.flush() // The pumps warn of their own failures, and the checkpoint matters more.
	return s.dir.Save(c)
}

func (s store) SaveVideo(step int64, gif []byte) (string, error) { return s.dir.SaveVideo(step, gif) }

func (s store) Record(start settings.Config) error {
	return cmp.Or(s.flush(), s.dir.WriteConfig(&start))
}

func (s store) Load(name string) (*checkpoint.Checkpoint, string, error) {
	found, err := rundir.Find(s.dir.Path, name)
	if err := cmp.Or(s.dir.Verify(), err); err != nil {
		return nil, "", err
	}
	return found.Checkpoint, found.Path, nil
}

func (s store) Rewind(target *checkpoint.Checkpoint, path string, present *checkpoint.Checkpoint) (*ppo.Rewound, error) {
	_ = s.flush() // The branch gets whatever curves could be written.
	branch, err := s.dir.Rewind(&rundir.Found{Checkpoint: target, Path: path}, present)
	if err != nil {
		return nil, fmt.Errorf("rolling back: %w", err)
	}
	rewound := &ppo.Rewound{Branch: branch, BestReturn: s.dir.BestReturn()}
	if curves, inBranch := rundir.CurvesOf(s.dir.Path, path); inBranch {
		rewound.Curves, rewound.Restored = curves, filepath.Dir(curves)
	}
	return rewound, nil
}
