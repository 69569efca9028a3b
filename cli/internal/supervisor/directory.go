package supervisor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9.,=+_-]+`)

// SafeName makes text fit for part of a file's name, and for a shell.
func SafeName(text string, longest int) string {
	text = strings.NewReplacer("[", "", "]", "", "<", "", ">", "", " ", "_").Replace(text)
	text = unsafeInName.ReplaceAllString(text, "-")
	return text[:min(len(text), longest)]
}

// NewDirectory makes a directory under runs/, named for the time and for those of some parts that are not empty.
func NewDirectory(parts ...string) string {
	const longestPart = 40
	name := ""
	for _, part := range parts {
		if part != "" {
			name += SafeName(part, longestPart) + "__"
		}
	}
	base := filepath.Join(rundir.Root, name+time.Now().Format("20060102-150405"))
	_ = os.MkdirAll(rundir.Root, 0o777) // Whoever locks the directory reports the failure.
	// Making it claims it, for studies that start in the same second.
	path := base
	for n := 2; ; n++ {
		if err := os.Mkdir(path, 0o777); !errors.Is(err, os.ErrExist) {
			return path
		}
		path = fmt.Sprintf("%s-%d", base, n)
	}
}

// Create makes and locks a study's directory. It refuses one that holds a study, or any of some names.
func Create(dir string, names []string) (*rundir.Dir, error) {
	names = append([]string{rundir.SweepFile, rundir.TuningFile}, names...)
	if err := checkVacant(dir, names); err != nil {
		return nil, err
	}
	locked, err := rundir.Create(dir)
	if err != nil {
		return nil, explainLock(dir, err)
	}
	if err := checkVacant(dir, names); err != nil { // Another study has come and gone.
		locked.Close()
		return nil, err
	}
	return locked, nil
}

// Open locks the directory of a study, and says at once which process has it.
func Open(dir string) (*rundir.Dir, error) {
	locked, err := rundir.Open(dir)
	if err != nil {
		return nil, explainLock(dir, err)
	}
	locked.Beat(false)
	return locked, nil
}

func checkVacant(dir string, names []string) error {
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return usage.Errorf("%s already holds %s, which would be overwritten or mixed with; choose another --run-dir",
				dir, name)
		}
	}
	return nil
}

// Locate returns the directory of the study that a user typed, which may go by its name under runs/.
func Locate(typed string) (dir string, found bool) {
	if typed == "" {
		return "", false
	}
	if _, err := os.Stat(typed); err != nil {
		typed = filepath.Join(rundir.Root, typed)
	}
	return filepath.Clean(typed), rundir.IsStudy(typed)
}

// Owner returns the outermost study that a run belongs to.
func Owner(run string) (dir string, found bool) {
	dir = filepath.Join(run, "..", "..")
	if !rundir.IsStudy(dir) {
		return "", false
	}
	if outer := filepath.Join(dir, ".."); rundir.IsTuning(outer) { // A tuning ends with a sweep.
		return outer, true
	}
	return dir, true
}

// CheckFree refuses a directory in which a study is training. It comes before any planning,
// since that makes instances of an environment that may allow only one.
func CheckFree(dir string) error {
	if rundir.IsStudy(dir) && IsLive(dir) {
		return explainLock(dir, rundir.ErrInUse)
	}
	return nil
}

// explainLock adds the way out to the error from locking a study's directory.
func explainLock(dir string, err error) error {
	if !errors.Is(err, rundir.ErrInUse) {
		return err
	}
	return usage.Errorf("%[1]s is in use by another process; see it with `ppotui attach %[2]s`, "+
		"or stop it with `ppotui ctl %[2]s stop`", dir, format.ShellPath(dir))
}
