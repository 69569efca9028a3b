package rundir

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/train/checkpoint"
)

// rescuedInfix follows the first run's name in a rescued run's.
const rescuedInfix = "-rescued-"

// Rescued returns the runs that [Rescue] has made for this user lately.
func Rescued() (runs []string) {
	links, _ := os.ReadDir(knownDir()) // There may be none.
	for _, link := range links {
		run, _ := os.Readlink(filepath.Join(knownDir(), link.Name()))
		if strings.Contains(filepath.Base(run), rescuedInfix) {
			runs = append(runs, run)
		}
	}
	return runs
}

// Rescue saves the checkpoints of a run whose own directory cannot take them, as a new
// run in the first place that has room. The first is the newest, and source is as for
// [Dir.StoreFiles]. It returns that run.
func Rescue(run string, source *checkpoint.Checkpoint, checkpoints []*checkpoint.Checkpoint) (string, error) {
	var places []string
	if state := stateDir(); state != "" {
		places = append(places, filepath.Join(state, "rescued"))
	}
	// These go from the most lasting to the least. The last is in memory, which has room when no disk does.
	for _, shared := range []string{"/var/tmp", os.TempDir(), "/dev/shm"} {
		if exists(shared) {
			places = append(places, shared)
		}
	}

	var firstErr error
	for _, place := range slices.Compact(places) {
		rescued, err := rescueInto(place, filepath.Base(run), source, checkpoints)
		if err == nil {
			Remember(rescued)
			return rescued, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return "", firstErr
}

func rescueInto(
	place, name string, source *checkpoint.Checkpoint, checkpoints []*checkpoint.Checkpoint,
) (string, error) {
	if err := os.MkdirAll(place, 0o700); err != nil {
		return "", err
	}
	path, err := os.MkdirTemp(place, name+rescuedInfix) // Only its owner can enter it.
	if err != nil {
		return "", err
	}
	if err := fillRescued(path, source, checkpoints); err != nil {
		return "", errors.Join(err, os.RemoveAll(path))
	}
	return path, nil
}

func fillRescued(path string, source *checkpoint.Checkpoint, checkpoints []*checkpoint.Checkpoint) error {
	d, err := Create(path)
	if err != nil {
		return err
	}
	defer d.Close()
	for _, c := range checkpoints {
		if _, err := d.Save(c); err != nil {
			return err
		}
	}
	// The weights are what cannot be had again, so the rest may fail.
	start := &checkpoints[0].Timeline.Start
	_ = d.StoreSecrets(start)
	_ = d.StoreFiles(start, source)
	_, err = d.WriteConfig(start)
	return err
}
