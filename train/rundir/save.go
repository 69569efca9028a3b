package rundir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/train/checkpoint"
)

// Best returns the run's best checkpoint, or nil if it has none that is whole.
func (d *Dir) Best() *checkpoint.Checkpoint {
	best, err := read(d.Path(), d.checkpointPath(bestName))
	if err != nil || best.EvalReturn == nil {
		return nil
	}
	return best
}

// CheckNewest returns an error if the newest checkpoint has been deleted.
func (d *Dir) CheckNewest() error {
	if len(d.entries) == 0 {
		return nil
	}
	_, err := os.Stat(d.checkpointPath(d.entries[0].name()))
	return err
}

func (d *Dir) checkpointPath(name string) string {
	return filepath.Join(d.Path(), checkpointsDir, name)
}

func (d *Dir) entry(name string) *Entry {
	for i := range d.entries {
		if d.entries[i].name() == name {
			return &d.entries[i]
		}
	}
	return nil
}

func (d *Dir) forget(name string) {
	d.entries = slices.DeleteFunc(d.entries, func(e Entry) bool { return e.name() == name })
}

// SetAside renames damaged checkpoints, so that they are neither taken again nor overwritten.
func (d *Dir) SetAside(damaged []Entry) {
	for _, e := range damaged {
		if err := os.Rename(e.Path, e.Path+".corrupt"); err == nil {
			d.forget(e.name())
		}
	}
}

// Save writes a checkpoint, and then removes those that retention lets go.
func (d *Dir) Save(c *checkpoint.Checkpoint) (path string, err error) {
	name := stepName(c.Step)
	old := d.entry(name)
	switch {
	case c.Reason == checkpoint.Best:
		name = bestName
	case c.Reason == checkpoint.Final:
		name = finalName
	case old != nil && Kept(old.Reason):
		c.Reason = old.Reason
	}
	err = d.write(func(run string) error {
		path = filepath.Join(run, checkpointsDir, name)
		err := os.Mkdir(filepath.Dir(path), 0o777)
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		if err := d.renameOldFinal(c.Step); err != nil {
			return err
		}
		return writeCheckpoint(path, c)
	})
	if err != nil {
		return "", err
	}
	d.forget(name)
	d.entries = append(d.entries, Entry{Path: path, Info: c.Info})
	sortNewestFirst(d.entries)
	if !Kept(c.Reason) { // One that is kept may be an old one, with old settings.
		d.prune(c.Timeline.Now.KeepLast, int64(c.Timeline.Now.KeepInterval))
	}
	return path, nil
}

// renameOldFinal renames the final checkpoint to its step, once the run has gone past it.
func (d *Dir) renameOldFinal(step int64) error {
	final := d.entry(finalName)
	if final == nil || final.Err != nil || final.Step >= step {
		return nil
	}
	renamed := Entry{Path: d.checkpointPath(stepName(final.Step)), Info: final.Info}
	err := os.Rename(d.checkpointPath(finalName), renamed.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d.forget(finalName)
	d.forget(renamed.name())
	d.entries = append(d.entries, renamed)
	return nil
}

// Kept reports whether retention leaves a checkpoint alone.
func Kept(reason checkpoint.Reason) bool {
	return reason != checkpoint.Scheduled && reason != checkpoint.Stopped
}

// prune removes the routine checkpoints but the newest keepLast, and the first in each span of keepInterval updates.
func (d *Dir) prune(keepLast int, keepInterval int64) {
	routine := slices.DeleteFunc(slices.Clone(d.entries), func(e Entry) bool { return Kept(e.Reason) })
	for i, e := range routine {
		isOldest := i == len(routine)-1
		firstOfSpan := keepInterval > 0 && (isOldest || routine[i+1].Update/keepInterval < e.Update/keepInterval)
		if keepLast == 0 || i < keepLast || firstOfSpan {
			continue
		}
		err := os.Remove(d.checkpointPath(e.name()))
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			d.forget(e.name())
		}
	}
}
