package gym

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/usage"
)

const (
	// Prefix starts the id of an environment that runs in Python.
	Prefix = "gym:"
	// ModuleDirArg is the one env-arg that is not the environment's. It names a
	// directory in which to look for modules, after the working directory.
	ModuleDirArg = "module_dir"
)

// Runs reports whether an id is that of an environment in Python.
func Runs(id string) bool { return strings.HasPrefix(id, Prefix) }

// known matches the ids of Gymnasium 0.29 to 1.3, and those that have a namespace
// or a module, as Atari's and other packages' do.
var known = regexp.MustCompile(`^(` + strings.Join([]string{
	`CartPole-v[01]`, `(Acrobot|Pendulum|FrozenLake(8x8)?|Blackjack)-v1`, `MountainCar(Continuous)?-v0`,
	`CliffWalking(Slippery)?-v[01]`, `Taxi-v[34]`,
	`(LunarLander(Continuous)?|CarRacing)-v[23]`, `BipedalWalker(Hardcore)?-v3`,
	`(Ant|HalfCheetah|Hopper|Humanoid|Swimmer|Walker2d)-v[2-5]`,
	`(HumanoidStandup|Inverted(Double)?Pendulum|Pusher|Reacher)-v[245]`,
	`\w+(-ram)?(NoFrameskip|Deterministic)-v[04]`, `\w+-ram-v[04]`, `[\w.]+[/:][\w/.-]+-v\d+`,
}, "|") + `)$`)

// Knows reports whether an id without [Prefix] looks like one of Gymnasium's.
func Knows(id string) bool { return known.MatchString(id) }

// fileID matches FILE.py:NAME, also without the name. Its group is the path, which may hold colons.
var fileID = regexp.MustCompile(`^(.+\.py)(?::[^:]*)?$`)

// fileOf returns the path in an id of the form FILE.py:NAME, without [Prefix], or else "".
func fileOf(id string) string {
	if match := fileID.FindStringSubmatch(id); match != nil {
		return match[1]
	}
	return ""
}

// NamesFile reports whether an id, with or without [Prefix], names a Python file.
func NamesFile(id string) bool { return fileOf(strings.TrimPrefix(id, Prefix)) != "" }

// checkID refuses an id, without [Prefix], that is malformed or whose file is missing.
// It returns the id as Python takes it.
func checkID(id string) (string, error) {
	file := fileOf(id)
	if file == id && file != "" {
		id += ":" // Python then lists the names to choose from.
	}
	if file != "" {
		return id, checkFile(file)
	}
	parts := strings.Split(id, ":")
	if len(parts) > 2 || slices.Contains(parts, "") {
		return "", usage.Errorf("write %[1]sID, %[1]sMODULE:NAME or %[1]sFILE.py:NAME", Prefix)
	}
	if len(parts) == 2 && strings.Contains(parts[0], "/") {
		return "", usage.Errorf("a path must end in .py, as in %sFILE.py:NAME", Prefix)
	}
	return id, nil
}

// checkFile refuses a Python file that is not there, and names those that are.
func checkFile(path string) error {
	stat, err := os.Stat(path)
	switch {
	case err == nil && stat.IsDir():
		return usage.Errorf("%s is a directory; name a Python file", path)
	case err == nil:
		return nil
	case !errors.Is(err, fs.ErrNotExist):
		return usage.Errorf("%w", err)
	}
	directory := os.DirFS(filepath.Dir(path))
	others, _ := fs.Glob(directory, "*.py") // The pattern is valid.
	if len(others) == 0 {
		return usage.Errorf("there is no such file, and no other Python file in %s", filepath.Dir(path))
	}
	const mostListed = 20
	list := "its directory has " + strings.Join(others[:min(len(others), mostListed)], ", ")
	if len(others) > mostListed {
		list += " and more"
	}
	return usage.Errorf("there is no such file; %s", usage.Hint(filepath.Base(path), others, list))
}

// traits returns the presets and the path arguments of an id that starts with [Prefix].
func traits(id string) task.Traits {
	reference := ReferenceOf(id)
	t := task.Traits{
		Concurrent:     reference.File == "" && reference.Module == "",
		Files:          map[string]task.FileKind{"xml_file": task.MJCF},
		PathInID:       reference.File,
		DirArg:         ModuleDirArg,
		UsesWorkingDir: reference.UsesWorkingDir,

		TunedForVariants: tunedForGames,
	}
	if id == Prefix+"LunarLander-v3" {
		t.Tuned.Settings = `
			total-timesteps=1M num-envs=16 num-minibatches=16 gamma=0.999 gae-lambda=0.98
			optimizer=adamw adam-beta2=0.999 lr=1e-3 desired-kl=off update-epochs=8`
	}
	return t
}
