package rundir

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/train/checkpoint"
)

// unevaluatedDir is beside a line's checkpoints. It holds the states whose evaluations
// had not ended when a later checkpoint was written, so that a resume can make them.
const unevaluatedDir = "unevaluated"

// KeepUnevaluated makes some states the only ones that the run holds as unevaluated.
func (d *Dir) KeepUnevaluated(states []*checkpoint.Checkpoint) error {
	return d.write(func(run string) error {
		dir := filepath.Join(run, checkpointsDir, unevaluatedDir)
		var wanted []string
		for _, state := range states {
			path := filepath.Join(dir, stepName(state.Step))
			wanted = append(wanted, path)
			if exists(path) {
				continue
			}
			if err := os.MkdirAll(dir, 0o777); err != nil {
				return err
			}
			if err := writeCheckpoint(path, state); err != nil {
				return err
			}
		}
		for _, e := range list(dir) {
			if !slices.Contains(wanted, e.Path) {
				_ = os.Remove(e.Path) // The journal shows a resume that it has been evaluated.
			}
		}
		_ = os.Remove(dir) // It goes only if it is empty.
		return nil
	})
}

// Unevaluated returns the states up to a step whose evaluations may not have ended,
// oldest first. The best checkpoint is one, since it is saved before its evaluation is logged.
func (d *Dir) Unevaluated(last int64) (states []*checkpoint.Checkpoint) {
	entries := list(filepath.Join(d.Path(), checkpointsDir, unevaluatedDir))
	for _, e := range Checkpoints(d.Path()) {
		if e.name() == bestName {
			entries = append(entries, e)
		}
	}
	sortNewestFirst(entries)
	entries = slices.CompactFunc(entries, func(a, b Entry) bool { return a.Step == b.Step })
	for _, e := range slices.Backward(entries) {
		if state, err := read(d.Path(), e.Path); err == nil && state.Step <= last {
			states = append(states, state)
		}
	}
	return states
}
