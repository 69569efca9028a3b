package settings

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
)

// A run's environment and wrappers are fixed, but their Python files may move. Older
// checkpoints then name the old places, and the run's config the new ones.

// mayBecome reports whether a reference is another, or is the same name in another file.
func mayBecome(old, now gym.Reference) bool {
	sameName := old.Name == now.Name && old.Arguments == now.Arguments
	return old == now || sameName && old.Place() != "" && filepath.IsAbs(now.File)
}

// differsOnlyInPlaces reports whether another config has the same Python environment and wrappers, wherever they are.
func (c *Config) differsOnlyInPlaces(other *Config) bool {
	return c.hasSameAPI(other.Env) && slices.EqualFunc(c.references(), other.references(), mayBecome)
}

// hasSameAPI reports whether the environment and another are both Gymnasium's, or both PettingZoo's.
func (c *Config) hasSameAPI(id string) bool {
	prefix, _ := gym.SplitPrefix(c.Env)
	return prefix != "" && strings.HasPrefix(id, prefix)
}

// takePlaces has the config look for its code where another does.
func (c *Config) takePlaces(from *Config) {
	c.Env = from.Env
	c.Wrappers = from.Wrappers
	dir := from.EnvArg(gym.ModuleDirArg)
	switch dir {
	case c.EnvArg(gym.ModuleDirArg):
	case "":
		c.EnvArgs = without(c.EnvArgs, gym.ModuleDirArg)
	default:
		c.SetEnvArg(envs.Arg{Key: gym.ModuleDirArg, Value: dir})
	}
}

// Relocate has the timeline find its Python code, and its Python, where a later config of
// the same run does. It leaves the timeline of another environment as it is.
func (t *Timeline) Relocate(later *Config) {
	if !t.Start.differsOnlyInPlaces(later) {
		return
	}
	for _, c := range []*Config{&t.Start, &t.Now} {
		c.takePlaces(later)
		if later.Python != "" {
			c.Python = later.Python
			c.Local.LostPython = later.Local.LostPython
		}
	}
}

// hasMovedTo reports whether the settings that a user wants are these with their code moved.
// A file that is still there, and is not the same, is another environment.
func (c *Config) hasMovedTo(wanted *Config) bool {
	if !c.differsOnlyInPlaces(wanted) {
		return false
	}
	references := wanted.references()
	for i, code := range c.Code() {
		record := c.Local.Records[code.Place()]
		isGone := code.Path == "" && (code.File != "" || record != "")
		isRecord := record != "" && code.Path == record
		if code.Reference != references[i] && !isGone && !isRecord && !haveSameContents(code.Path, references[i].File) {
			return false
		}
	}
	return true
}

func haveSameContents(a, b string) bool {
	contentsA, errA := os.ReadFile(a)
	contentsB, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(contentsA, contentsB)
}

// followEnvFile moves what goes with the environment's file, which has moved from oldFile: the
// wrappers in it or beside it, and the directory that it imports from.
func (c *Config) followEnvFile(oldFile string) {
	newFile := gym.ReferenceOf(c.Env).File
	if oldFile == "" || oldFile == newFile {
		return
	}
	c.Wrappers = slices.Clone(c.Wrappers)
	for i, wrapper := range c.references()[1:] {
		relative, err := filepath.Rel(filepath.Dir(oldFile), wrapper.File)
		beside := filepath.Join(filepath.Dir(newFile), relative)
		switch {
		case wrapper.File == oldFile:
			c.Wrappers[i] = wrapper.InFile(newFile)
		case err == nil && !isFile(wrapper.File) && isFile(beside):
			c.Wrappers[i] = wrapper.InFile(beside)
		}
	}

	switch {
	case isDir(c.EnvArg(gym.ModuleDirArg)):
	case isDir(filepath.Dir(oldFile)): // What it imports may have stayed behind.
		c.SetEnvArg(envs.Arg{Key: gym.ModuleDirArg, Value: filepath.Dir(oldFile)})
	default:
		c.EnvArgs = without(c.EnvArgs, gym.ModuleDirArg)
		c.pinWorkingDir()
	}
}

// moveEnv takes an id that a user gives for a stored run's Python environment, whose file has
// moved. For any other id it changes nothing.
func (c *Config) moveEnv(id string) {
	moved := *c
	moved.Env = AbsoluteEnv(id)
	if c.hasMovedTo(&moved) {
		moved.followEnvFile(gym.ReferenceOf(c.Env).File)
		*c = moved
	}
}

// SwitchEnv has a stored run's policy play in the environment that a user names. Its own, even
// in a file that has moved, keeps its arguments. Another with its API keeps only the wrappers,
// since they shape what the policy sees, and so does an Atari game's preprocessing.
func (c *Config) SwitchEnv(id string) {
	c.moveEnv(id)
	id = AbsoluteEnv(id)
	if id == c.Env {
		return
	}
	areGames := gym.MayNameGame(c.Env) && gym.MayNameGame(id)
	if !c.hasSameAPI(id) {
		c.Wrappers = nil
	}
	c.Env = id
	c.RewardWeights = nil
	c.EnvArgs = slices.DeleteFunc(slices.Clone(c.EnvArgs), func(arg envs.Arg) bool {
		name := ArgName(arg.Key)
		findsWrappers := len(c.Wrappers) > 0 && name == gym.ModuleDirArg
		preprocesses := areGames && slices.Contains(gym.GameOptions, name)
		return !findsWrappers && !preprocesses
	})
}
