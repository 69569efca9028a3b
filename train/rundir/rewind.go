package rundir

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/ppotui/ppotui/train/checkpoint"
)

// Rewind makes target the end of the current line. Unless that would lose nothing,
// the line first becomes a new branch, with present as its end if that is not nil.
// It returns the branch, or "" if none was needed.
func (d *Dir) Rewind(target *Found, present *checkpoint.Checkpoint) (branch string, err error) {
	if err := d.Follow(); err != nil {
		return "", err
	}
	line := filepath.Join(d.Path(), checkpointsDir)
	current := list(line)
	wanted := lineTo(target, current)
	isWanted := func(e Entry) bool { return slices.ContainsFunc(wanted, e.isSameAs) }
	leaving := slices.DeleteFunc(slices.Clone(current), isWanted)
	losesPresent := present != nil && !isPresent(present, current, wanted)
	if len(leaving) > 0 || losesPresent {
		branch, err = d.newBranch(present)
		if err != nil {
			return "", err
		}
	}
	err = d.switchLine(target, leaving, wanted, branch != "")
	d.entries = list(line)
	isTarget := func(e Entry) bool { return e.Step == target.Step && e.EditsApplied == target.EditsApplied }
	if err == nil && !slices.ContainsFunc(d.entries, isTarget) { // The user has given its file another name.
		target.Reason = checkpoint.Requested
		_, err = d.Save(target.Checkpoint)
	}
	return branch, err
}

// switchLine takes some checkpoints off the current line, and gives it those that are wanted.
func (d *Dir) switchLine(target *Found, leaving, wanted []Entry, branched bool) error {
	// The newest leave first and the oldest come first, so a crash leaves a line to resume from.
	for _, e := range leaving {
		if err := os.Remove(e.Path); err != nil {
			return err
		}
	}
	for _, e := range list(d.checkpointPath(unevaluatedDir)) {
		if target.inBranch() || e.Step > target.Step {
			_ = os.Remove(e.Path) // The next checkpoint removes it too.
		}
	}
	d.DropVideosAfter(target.Step)
	if !target.inBranch() {
		return nil
	}
	if branched {
		d.DropVideosAfter(-1) // The two lines may have parted at any step.
	}
	return d.bringBack(target, wanted)
}

func (f *Found) inBranch() bool {
	_, inBranch := CurvesOf("", f.Path)
	return inBranch
}

// isSameAs reports whether two entries are one checkpoint under one name, as a branch
// and a line may share it.
func (e Entry) isSameAs(other Entry) bool {
	return e.name() == other.name() && e.Time.Equal(other.Time) && e.Reason == other.Reason
}

// isPresent reports whether a checkpoint that stays on the line holds the present state.
func isPresent(present *checkpoint.Checkpoint, current, wanted []Entry) bool {
	return slices.ContainsFunc(current, func(e Entry) bool {
		return e.Step == present.Step && e.EditsApplied == present.Timeline.Applied && slices.ContainsFunc(wanted, e.isSameAs)
	})
}

// lineTo returns the checkpoints of the line that ends in target, newest first.
func lineTo(target *Found, current []Entry) []Entry {
	if !target.inBranch() {
		return ancestors(target, current)
	}
	// Two lines may have the same edits and yet other weights, so a branch's own
	// checkpoints say what its line is. If it lacks its beginning, that comes from the current line.
	held := list(filepath.Dir(target.Path))
	line := ancestors(target, held)
	beginning := target.Step
	for _, e := range line {
		if e.name() != bestName {
			beginning = min(beginning, e.Step)
		}
	}
	for _, e := range ancestors(target, current) {
		isNamed := func(other Entry) bool { return other.name() == e.name() }
		if e.Step < beginning && !slices.ContainsFunc(held, isNamed) {
			line = append(line, e)
		}
	}
	sortNewestFirst(line)
	return line
}

// ancestors returns those of one line's checkpoints that lead to a target. One that
// is damaged is judged by its step.
func ancestors(target *Found, entries []Entry) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
		c, err := checkpoint.Read(e.Path)
		if err != nil {
			return e.Step > target.Step
		}
		return !c.Timeline.LeadsTo(c.Step, &target.Timeline, target.Step)
	})
}

// bringBack gives the current line what it lacks of a branch's, up to a target.
func (d *Dir) bringBack(target *Found, wanted []Entry) error {
	branch, line := filepath.Dir(target.Path), filepath.Join(d.Path(), checkpointsDir)
	for _, e := range slices.Backward(wanted) {
		if err := shareFile(e.Path, filepath.Join(line, e.name())); err != nil {
			return err
		}
	}
	for _, e := range ancestors(target, list(filepath.Join(branch, unevaluatedDir))) {
		if err := shareFile(e.Path, filepath.Join(line, unevaluatedDir, e.name())); err != nil {
			return err
		}
	}
	return copyVideos(branch, d.Path(), target.Step)
}
