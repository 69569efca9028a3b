package rundir

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/checkpoint"
	"github.com/ppotui/ppotui/internal/tfevents"
	"github.com/ppotui/ppotui/internal/tfevents/pb"
)

const (
	branchPrefix = "branch-"
	// curvesFile holds a branch's curves as an event file does, under a name
	// that TensorBoard passes over.
	curvesFile = "curves.tfrecord"
)

// Branches returns the checkpoints of a run's branches, the newest branch first.
func Branches(run string) (entries []Entry) {
	var numbers []int
	dirs, _ := os.ReadDir(filepath.Join(run, checkpointsDir)) // A directory that is not there holds none.
	for _, dir := range dirs {
		var n int
		if _, err := fmt.Sscanf(dir.Name(), branchPrefix+"%d", &n); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Backward(numbers) {
		entries = append(entries, list(filepath.Join(run, checkpointsDir, fmt.Sprint(branchPrefix, n)))...)
	}
	return entries
}

// CurvesOf returns where the curves that lead to a run's checkpoint are, as a
// source for [tfevents.Curves], and whether that is a branch.
func CurvesOf(run, file string) (source string, branch bool) {
	if dir, _ := filepath.Abs(filepath.Dir(file)); strings.HasPrefix(filepath.Base(dir), branchPrefix) {
		return filepath.Join(dir, curvesFile), true
	}
	return run, false
}

// Rewind makes target the end of the current line. The checkpoints that do not
// lead to it move to a new branch, along with present if that is not nil, and
// with the curves and the videos as they stand.
// It returns the branch, or "" if none was needed.
func (d *Dir) Rewind(target *Found, present *checkpoint.Checkpoint) (branch string, err error) {
	leadsToTarget := func(c *checkpoint.Checkpoint) bool { return c.Timeline.LeadsTo(c.Step, &target.Timeline, target.Step) }
	var leaving []Entry
	for _, e := range d.entries {
		if c, err := checkpoint.Read(e.Path); err == nil && !leadsToTarget(c) || err != nil && e.Step > target.Step {
			leaving = append(leaving, e)
		}
	}
	if present != nil && leadsToTarget(present) {
		present = nil
	}
	if present != nil {
		present.Reason = checkpoint.Left
	}
	if len(leaving) > 0 || present != nil {
		if branch, err = d.newBranch(present); err != nil {
			return "", err
		}
	}
	// Whatever is moved first, what stays is a line that a crash can resume from.
	for _, e := range leaving {
		// The present supersedes an earlier checkpoint of its own step.
		if present != nil && filepath.Base(e.Path) == stepName(present.Step) {
			err = os.Remove(e.Path)
		} else {
			err = os.Rename(e.Path, filepath.Join(branch, filepath.Base(e.Path)))
		}
		if err != nil {
			return branch, err
		}
		d.forget(e.Path)
	}

	d.DropVideosAfter(target.Step)
	if _, inBranch := CurvesOf(d.Path, target.Path); inBranch {
		if branch != "" {
			d.DropVideosAfter(-1) // The two lines may have parted at any step.
		}
		from := filepath.Dir(target.Path)
		if err := cmp.Or(d.bringBack(from, leadsToTarget), copyVideos(from, d.Path, target.Step)); err != nil {
			return branch, err
		}
	}
	if !slices.ContainsFunc(d.entries, func(e Entry) bool { return e.Step == target.Step && e.EditsApplied == target.EditsApplied }) {
		target.Reason = checkpoint.Requested
		_, err = d.Save(target.Checkpoint)
	}
	return branch, err
}

// bringBack copies a branch's wanted checkpoints to the current line, which lacks them.
func (d *Dir) bringBack(branch string, wanted func(*checkpoint.Checkpoint) bool) error {
	for _, e := range slices.Backward(list(branch)) {
		c, err := checkpoint.Read(e.Path)
		if err != nil || !wanted(c) {
			continue
		}
		if have := d.entry(filepath.Base(e.Path)); have == nil || checkpoint.OrNaN(c.EvalReturn) > checkpoint.OrNaN(have.EvalReturn) {
			if _, err := d.Save(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// newBranch makes a branch's directory, with the curves, the videos and any present state.
func (d *Dir) newBranch(present *checkpoint.Checkpoint) (branch string, err error) {
	for n := 1; branch == "" || errors.Is(err, fs.ErrExist); n++ {
		branch = filepath.Join(d.Path, checkpointsDir, fmt.Sprint(branchPrefix, n))
		err = os.Mkdir(branch, 0o777)
	}
	if err != nil {
		return "", err
	}
	err = cmp.Or(replaceFile(filepath.Join(branch, curvesFile), d.copyCurves), copyVideos(d.Path, branch, math.MaxInt64))
	if err == nil && present != nil {
		var data []byte
		if data, err = present.Encode(); err == nil {
			err = WriteFile(filepath.Join(branch, stepName(present.Step)), data)
		}
	}
	if err != nil {
		_ = os.RemoveAll(branch) // It holds only copies so far.
		return "", err
	}
	return branch, nil
}

func (d *Dir) copyCurves(file *os.File) error {
	out := bufio.NewWriter(file)
	var record []byte
	var failure error
	err := tfevents.Curves(d.Path, math.MaxInt64-1, func(event *pb.Event) {
		var err error
		record, err = tfevents.AppendRecord(record[:0], event)
		failure = cmp.Or(failure, err)
		_, _ = out.Write(record) // Flush reports it.
	})
	return cmp.Or(err, failure, out.Flush())
}
