package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/usage"
)

// Code is the Python file or module of an environment, or of one of its wrappers.
type Code struct {
	gym.Reference
	// Role is "env", or "wrapper-N" counting from 1. It names the directory of a run's
	// record of the file, so stored runs depend on its value.
	Role string
	// Path is where the file is now. It is "" if the file is gone, and for an installed module.
	Path string
}

// Code returns the environment's code and then each wrapper's, or nil if it is not in Python.
func (c *Config) Code() (all []Code) {
	if !gym.Runs(c.Env) {
		return nil
	}
	dirs := c.moduleDirs()
	for i, reference := range c.references() {
		role := Env
		if i > 0 {
			role = fmt.Sprint(Wrapper, "-", i)
		}
		all = append(all, Code{Reference: reference, Role: role, Path: locate(reference, dirs)})
	}
	return all
}

// references returns what the environment's id names, and then each wrapper.
func (c *Config) references() []gym.Reference {
	references := []gym.Reference{gym.ReferenceOf(c.Env)}
	for _, wrapper := range c.Wrappers {
		reference, _ := gym.ReferenceOfWrapper(wrapper) // It has been checked.
		references = append(references, reference)
	}
	return references
}

// moduleDirs returns where Python looks for a module before the installed packages, in order.
func (c *Config) moduleDirs() (dirs []string) {
	file := gym.ReferenceOf(c.Env).File
	pinned := c.EnvArg(gym.ModuleDirArg)
	if file != "" {
		dirs = append(dirs, filepath.Dir(file))
	}
	if file == "" || pinned == "" {
		dirs = append(dirs, absolute("."))
	}
	if pinned != "" {
		dirs = append(dirs, pinned)
	}
	return append(dirs, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
}

// locate returns the file that a reference names, or "".
func locate(reference gym.Reference, moduleDirs []string) string {
	candidates := []string{reference.File}
	if reference.Module != "" {
		for _, dir := range moduleDirs {
			stem := filepath.Join(dir, strings.ReplaceAll(reference.Module, ".", "/"))
			candidates = append(candidates, filepath.Join(stem, "__init__.py"), stem+".py")
		}
	}
	if i := slices.IndexFunc(candidates, isFile); i >= 0 {
		return absolute(candidates[i])
	}
	return ""
}

// LostCode returns the code that is no longer where it was, and that the run has a record of.
func (c *Config) LostCode() []Code {
	return slices.DeleteFunc(c.Code(), func(code Code) bool {
		return code.Path != "" || c.Local.Records[code.Place()] == ""
	})
}

// RestoreCommand returns the shell command that puts the run's copy of a lost file back,
// and reports whether the file's directory is there for it.
func (c *Config) RestoreCommand(lost Code) (command string, works bool) {
	command = "cp " + format.ShellPath(c.Local.Records[lost.File]) + " " + format.ShellPath(lost.File)
	return command, lost.File != "" && isDir(filepath.Dir(lost.File))
}

// checkCodeIsThere refuses a stored run whose Python file is gone, and says how to get it back.
func (c *Config) checkCodeIsThere() error {
	for _, code := range c.LostCode() {
		if code.File == "" {
			continue // A module may have been installed since.
		}
		restore, inPlace := c.RestoreCommand(code)
		if !inPlace {
			restore = "mkdir -p " + format.ShellPath(filepath.Dir(code.File)) + " && " + restore
		}
		return usage.Errorf("%s is gone; put the run's copy back with `%s`, "+
			"or if it has moved, give resume its new place with --%s", code.File, restore, code.Flag())
	}
	return nil
}

// Flag returns the setting that names the code.
func (c Code) Flag() string {
	flag, _, _ := strings.Cut(c.Role, "-")
	return flag
}
