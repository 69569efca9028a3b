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
	// Prefix starts the id of a Gymnasium environment.
	Prefix = "gym:"
	// ZooPrefix starts the id of a PettingZoo environment.
	ZooPrefix = "pettingzoo:"
	// ModuleDirArg is the one env-arg that is not the environment's. It names a
	// directory in which to look for modules, after the working directory.
	ModuleDirArg = "module_dir"
)

// Runs reports whether an id is that of an environment in Python.
func Runs(id string) bool {
	prefix, _ := SplitPrefix(id)
	return prefix != ""
}

// SplitPrefix returns the [Prefix] or [ZooPrefix] that an id starts with, or "", and the rest of it.
func SplitPrefix(id string) (prefix, rest string) {
	for _, prefix := range []string{Prefix, ZooPrefix} {
		if rest, found := strings.CutPrefix(id, prefix); found {
			return prefix, rest
		}
	}
	return "", id
}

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

// PettingZoo has a module for each game, such as pettingzoo.classic.tictactoe_v3, and its
// registry calls the same game classic/tictactoe-v3.
var (
	zooModule     = regexp.MustCompile(`^[a-z][a-z\d_.]*_v\d+$`)
	zooRegistryID = regexp.MustCompile(`^(atari|butterfly|classic|mpe|sisl)/[a-z\d_]+[-_]v\d+$`)
)

// ZooKnows reports whether an id without [ZooPrefix] looks like one of PettingZoo's.
func ZooKnows(id string) bool { return zooModule.MatchString(id) || zooRegistryID.MatchString(id) }

// fileID matches FILE.py:NAME, also without the name. Its group is the path, which may hold colons.
var fileID = regexp.MustCompile(`^(.+\.py)(?::[^:]*)?$`)

// fileOf returns the path in an id of the form FILE.py:NAME, without its prefix, or else "".
func fileOf(id string) string {
	if match := fileID.FindStringSubmatch(id); match != nil {
		return match[1]
	}
	return ""
}

// NamesFile reports whether an id, with or without its prefix, names a Python file.
func NamesFile(id string) bool {
	_, rest := SplitPrefix(id)
	return fileOf(rest) != ""
}

// Abbreviate drops the packages from a PettingZoo module's id, which leaves the game's name.
// It returns any other id as it is.
func Abbreviate(id string) string {
	module := ReferenceOf(id).Module
	packages := module[:strings.LastIndex(module, ".")+1]
	if rest, found := strings.CutPrefix(id, ZooPrefix+packages); found {
		return ZooPrefix + rest
	}
	return id
}

// checkID refuses what follows an id's prefix, if it is malformed or its file is missing.
// It returns the id as Python takes it.
func checkID(prefix, id string) (string, error) {
	file := fileOf(id)
	if file == id && file != "" {
		id += ":" // Python then takes a game's usual name, or lists the names to choose from.
	}
	if file != "" {
		return id, checkFile(file)
	}
	parts := strings.Split(id, ":")
	if len(parts) > 2 || slices.Contains(parts, "") {
		shortest := "ID"
		if prefix == ZooPrefix {
			shortest = "MODULE"
		}
		return "", usage.Errorf("write %[1]s%[2]s, %[1]sMODULE:NAME or %[1]sFILE.py:NAME", prefix, shortest)
	}
	if len(parts) == 2 && strings.Contains(parts[0], "/") {
		return "", usage.Errorf("a path must end in .py, as in %sFILE.py:NAME", prefix)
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

// traits returns the presets and the path arguments of an id in Python.
func traits(id string) task.Traits {
	reference := ReferenceOf(id)
	t := task.Traits{
		Concurrent:     reference.Place() == "" || strings.HasPrefix(reference.Module, "pettingzoo."),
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
