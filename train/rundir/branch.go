package rundir

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/logging/tfevents"
	"github.com/ppotui/ppotui/logging/tfevents/pb"
	"github.com/ppotui/ppotui/train/checkpoint"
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
	dir, _ := filepath.Abs(filepath.Dir(file)) // Without it, the checkpoint counts as one of the current line.
	if strings.HasPrefix(filepath.Base(dir), branchPrefix) {
		return filepath.Join(dir, curvesFile), true
	}
	return run, false
}

// newBranch makes a branch that holds the whole of the current line: its checkpoints,
// its curves, its videos, and the present state unless that is nil. The line can then
// be brought back whatever retention, a better policy or another rollback does to it.
func (d *Dir) newBranch(present *checkpoint.Checkpoint) (branch string, err error) {
	for n := 1; ; n++ {
		branch = filepath.Join(d.Path(), checkpointsDir, fmt.Sprint(branchPrefix, n))
		err = os.Mkdir(branch, 0o777)
		if !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	if err != nil {
		return "", err
	}
	if err := d.fillBranch(branch, present); err != nil {
		_ = os.RemoveAll(branch) // It holds only copies.
		return "", err
	}
	return branch, nil
}

func (d *Dir) fillBranch(branch string, present *checkpoint.Checkpoint) error {
	line := filepath.Join(d.Path(), checkpointsDir)
	if err := replaceFile(filepath.Join(branch, curvesFile), d.copyCurves); err != nil {
		return err
	}
	if err := copyVideos(d.Path(), branch, math.MaxInt64); err != nil {
		return err
	}
	if present != nil {
		present.Reason = checkpoint.Left
		if err := writeCheckpoint(filepath.Join(branch, stepName(present.Step)), present); err != nil {
			return err
		}
	}
	for _, sub := range []string{"", unevaluatedDir} {
		for _, e := range list(filepath.Join(line, sub)) {
			// A file that is there stays, so the present supersedes an earlier checkpoint of its own step.
			if err := shareFile(e.Path, filepath.Join(branch, sub, e.name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *Dir) copyCurves(file io.Writer) error {
	out := bufio.NewWriter(file)
	var record []byte
	var failure error
	err := tfevents.Curves(d.Path(), math.MaxInt64-1, func(event *pb.Event) {
		var err error
		record, err = tfevents.AppendRecord(record[:0], event)
		failure = cmp.Or(failure, err)
		_, _ = out.Write(record) // Flush reports it.
	})
	if err := cmp.Or(err, failure); err != nil {
		return err
	}
	return out.Flush()
}
