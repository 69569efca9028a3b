package rundir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/checkpoint"
)

const (
	extension = ".safetensors"
	bestName  = "best" + extension
	finalName = "final" + extension
)

// ErrNoCheckpoint is the cause when a run has no checkpoint at all.
var ErrNoCheckpoint = errors.New("has no checkpoint")

// Entry is a checkpoint on disk, as its header describes it.
type Entry struct {
	Path string
	checkpoint.Info
	// Err says why the header could not be read. Step then comes from the name.
	Err error
}

func (e Entry) name() string { return filepath.Base(e.Path) }

func stepName(step int64) string { return fmt.Sprintf("step-%d%s", step, extension) }

// IsFinal reports whether a path is that of a run's end.
func IsFinal(path string) bool { return filepath.Base(path) == finalName }

// Checkpoints returns the checkpoints of a run's current line, newest first.
func Checkpoints(run string) []Entry { return list(filepath.Join(run, checkpointsDir)) }

func list(dir string) (entries []Entry) {
	files, _ := os.ReadDir(dir) // A directory that is not there holds none.
	for _, file := range files {
		step, isCheckpoint := stepFromName(file.Name())
		if !isCheckpoint {
			continue
		}
		e := Entry{Path: filepath.Join(dir, file.Name())}
		e.Info, e.Err = checkpoint.ReadInfo(e.Path)
		if e.Err != nil {
			e.Step = step
			e.EditsApplied = math.MaxInt32 // It sorts first among those of its step.
		}
		entries = append(entries, e)
	}
	sortNewestFirst(entries)
	return entries
}

// stepFromName returns the step that a file's name gives, if it is a checkpoint's name.
func stepFromName(name string) (step int64, isCheckpoint bool) {
	if name == bestName || name == finalName {
		return unknownStep, true
	}
	_, err := fmt.Sscanf(name, "step-%d", &step)
	return step, err == nil && name == stepName(step)
}

// unknownStep sorts a checkpoint first, since it may have been the newest.
const unknownStep = 1 << 62

func sortNewestFirst(entries []Entry) {
	rank := func(e Entry) int { // among those of one step
		switch e.name() {
		case finalName:
			return 0
		case bestName:
			return 2
		}
		return 1
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(b.Step, a.Step), b.EditsApplied-a.EditsApplied, rank(a)-rank(b))
	})
}

// Found is a checkpoint that has been read and verified.
type Found struct {
	*checkpoint.Checkpoint
	Path string
	// Damaged lists the checkpoints that would have been taken instead.
	Damaged []Entry
}

// Warnings says which checkpoints were passed over and why, and whether the run's Python is gone.
func (f *Found) Warnings() (lines []string) {
	for _, e := range f.Damaged {
		lines = append(lines, fmt.Sprintf("%v; using %s instead", e.Err, filepath.Base(f.Path)))
	}
	return append(lines, f.Timeline.Now.PythonWarnings()...)
}

// Newest returns the newest checkpoint of a run that is whole.
func Newest(run string) (*Found, error) {
	var damaged []Entry
	for _, e := range Checkpoints(run) {
		c, err := read(run, e.Path)
		switch {
		case err == nil:
			return &Found{c, e.Path, damaged}, nil
		case errors.Is(err, checkpoint.ErrNewer) || errors.Is(err, fs.ErrPermission):
			return nil, err
		case !errors.Is(err, fs.ErrNotExist): // A live run's retention may have taken it.
			e.Err = err
			damaged = append(damaged, e)
		}
	}
	if len(damaged) > 0 {
		return nil, usage.Errorf("no checkpoint of %s is whole: %w", run, damaged[0].Err)
	}
	return nil, usage.Errorf("%s %w", run, ErrNoCheckpoint)
}

// Locate takes what a user typed for a run or a checkpoint. It returns the run
// directory, if there is one, and the checkpoint, if a particular one was named.
// A run under [Root] may go by its name alone.
func Locate(target string) (run, file string, err error) {
	stat, err := os.Stat(target)
	if inRoot := filepath.Join(Root, target); err != nil && target != "" && IsRun(inRoot) {
		return inRoot, "", nil
	}
	target = filepath.Clean(target)
	model, isModel := stableBaselinesModel(target)
	switch {
	case isModel:
		return "", "", usage.Errorf("%s is a Stable-Baselines3 model; first make a run of it, with "+
			"`ppotui import %s --env ID --run-dir DIR`", model, format.ShellPath(model))
	case errors.Is(err, fs.ErrNotExist):
		others, _ := filepath.Glob(filepath.Join(filepath.Dir(target), "*"))
		hint := usage.Hint(target, others, "check the path")
		return "", "", usage.Errorf("there is no run or checkpoint at %s; %s", target, hint)
	case err != nil:
		return "", "", usage.Errorf("opening a run: %w", err)
	case !stat.IsDir():
		return owningRun(filepath.Dir(target)), target, nil
	case IsRun(target):
		return target, "", nil
	case filepath.Base(target) == checkpointsDir && owningRun(target) != "":
		return owningRun(target), "", nil
	case IsSweep(target):
		return "", "", usage.Errorf("%s is a sweep; name one of the runs in it, or go on with it by ppotui sweep %s",
			target, format.ShellPath(target))
	case IsTuning(target):
		return "", "", usage.Errorf("%s is a tuning; name one of the runs in it, or go on with it by ppotui tune %s",
			target, format.ShellPath(target))
	}
	return "", "", usage.Errorf("%s is not a run directory: it has no %s and no %s", target, ConfigFile, checkpointsDir)
}

// owningRun returns the run that keeps checkpoints in dir, or "".
func owningRun(dir string) string {
	name := func() string {
		absolute, _ := filepath.Abs(dir) // Without it, the checkpoint counts as a stray one.
		return filepath.Base(absolute)
	}
	if strings.HasPrefix(name(), branchPrefix) {
		dir = filepath.Join(dir, "..")
	}
	if run := filepath.Join(dir, ".."); name() == checkpointsDir && IsRun(run) {
		return run
	}
	return ""
}

// Load reads the checkpoint that a user named, or the newest of the run.
func Load(target string) (*Found, error) {
	run, file, err := Locate(target)
	if err != nil {
		return nil, err
	}
	if file == "" {
		return Newest(run)
	}
	c, err := read(run, file)
	if err != nil {
		return nil, err
	}
	return &Found{Checkpoint: c, Path: file}, nil
}

// Name returns a checkpoint's path within the run's checkpoints directory.
func Name(run, path string) string {
	return strings.TrimPrefix(path, filepath.Join(run, checkpointsDir)+string(filepath.Separator))
}

// ShortName is [Name] as people type it, without the extension.
func ShortName(run, path string) string { return strings.TrimSuffix(Name(run, path), extension) }

// Find returns the run's checkpoint that a user means by a path, by a name such
// as best or branch-1/step-4096, or by a step.
func Find(run, typed string) (*Found, error) {
	wanted, _ := os.Stat(typed) // It need not be a path.
	short := strings.TrimSuffix(strings.TrimPrefix(typed, checkpointsDir+"/"), extension)
	step, notStep := literal.Int(short)
	var names []string
	for _, e := range slices.Concat(Checkpoints(run), Branches(run)) {
		name := ShortName(run, e.Path)
		names = append(names, name)
		byName := name == short || strings.HasPrefix(name, short+"/")
		byStep := notStep == nil && e.Step == step
		stat, err := os.Stat(e.Path)
		byPath := err == nil && wanted != nil && os.SameFile(stat, wanted)
		if byName || byStep || byPath {
			c, err := read(run, e.Path)
			return &Found{Checkpoint: c, Path: e.Path}, err
		}
	}
	hint := usage.Hint(filepath.Base(short), names, "they are in "+filepath.Join(run, checkpointsDir))
	return nil, usage.Errorf("%s is not one of this run's checkpoints; %s", typed, hint)
}
