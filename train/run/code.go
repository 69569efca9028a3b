package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

// changeWarnings says which Python files are no longer as a run has them on record.
func changeWarnings(versions []rundir.Version) (warnings []string) {
	var told []string // An environment and its wrapper may share a file.
	for _, v := range versions {
		if v.Earlier == "" || slices.Contains(told, v.Path) {
			continue
		}
		told = append(told, v.Path)
		warnings = append(warnings, fmt.Sprintf("%s has changed, and the run goes on with it as it is now; "+
			"`diff %s %s` shows how", v.Path, format.ShellPath(v.Earlier), format.ShellPath(v.Path)))
	}
	return warnings
}

// recordCode stores the versions of the Python files that the run was opened with, if that is still to be done.
func (r *Run) recordCode() {
	for _, version := range r.unrecorded {
		if err := r.dir.StoreVersion(version); err != nil {
			r.publish(protocol.NoteWarning, err.Error())
		}
	}
	r.unrecorded = nil
}

// explainLostCode turns a failure to make the environment into advice, if some of its Python code
// is gone. command is the resume that failed.
func explainLostCode(failure error, c *settings.Config, command string) error {
	lost := c.LostCode()
	if len(lost) == 0 || !usage.Is(failure) {
		return failure
	}
	first := lost[0]
	moved := first.InFile("NEW/PATH.py")
	if first.Flag() == settings.Env {
		moved = envPrefix(c) + moved
	}
	advice := fmt.Sprintf("if it has moved, add --%s %s; to go on with the run's copy, use `%s`",
		first.Flag(), format.ShellPath(moved), withRecords(command, c))
	if first.File == "" {
		return fmt.Errorf("%w; the module %s is no longer where it was; %s", failure, first.Module, advice)
	}
	return usage.Errorf("%s is gone; %s", first.File, advice)
}

func envPrefix(c *settings.Config) string {
	prefix, _ := gym.SplitPrefix(c.Env)
	return prefix
}

// withRecords returns a resume that uses the run's copies of the code that is gone. They
// go back where they were if they can, since they may import the files beside them.
func withRecords(resume string, c *settings.Config) string {
	var commands []string
	for _, code := range c.LostCode() {
		restore, works := c.RestoreCommand(code)
		if !works {
			return resume + " " + flagsForRecords(c)
		}
		if !slices.Contains(commands, restore) {
			commands = append(commands, restore)
		}
	}
	return strings.Join(append(commands, resume), " && ")
}

// flagsForRecords returns the flags that put the run's copies in place of the code that is gone.
func flagsForRecords(c *settings.Config) string {
	var flags []string
	lost := c.LostCode()
	lostWrapper := slices.ContainsFunc(lost, func(code settings.Code) bool { return code.Flag() == settings.Wrapper })
	for i, code := range c.Code() {
		inRecord := code.InFile(c.Local.Records[code.Place()])
		isLost := slices.Contains(lost, code)
		switch {
		case i == 0 && isLost:
			flags = append(flags, "--"+settings.Env, format.ShellPath(envPrefix(c)+inRecord))
		case isLost:
			flags = append(flags, "--"+settings.Wrapper, format.ShellPath(inRecord))
		case i > 0 && lostWrapper: // The wrappers are given all together.
			flags = append(flags, "--"+settings.Wrapper, format.ShellPath(c.Wrappers[i-1]))
		}
	}
	return strings.Join(flags, " ")
}
