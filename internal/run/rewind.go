package run

import (
	"fmt"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/ppo"
	"github.com/ppotui/ppotui/internal/rundir"
)

// rewind makes target the end of the run's current line.
func (r *Run) rewind(target *rundir.Found, present *checkpoint.Checkpoint) (*ppo.Rewound, error) {
	branch, err := r.dir.Rewind(target, present)
	if err != nil {
		return nil, fmt.Errorf("rolling back: %w", err)
	}
	rewound := &ppo.Rewound{Branch: branch, BestReturn: r.dir.BestReturn()}
	if curves, inBranch := rundir.CurvesOf(r.dir.Path, target.Path); inBranch {
		rewound.Curves = curves
	}
	return rewound, nil
}
