package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
)

// withAbsolutePaths returns the layers with the paths in them made absolute, so that a
// run opens from any directory. env is the environment unless a layer names another.
func withAbsolutePaths(env string, layers []Layer) []Layer {
	traits := task.Lookup(lastEnv(env, layers))
	layers = slices.Clone(layers)
	for i := range layers {
		l := &layers[i]
		l.Values = slices.Clone(l.Values)
		for j, a := range l.Values {
			if Find(a.Name) == Find(Env) {
				l.Values[j].Value = AbsoluteEnv(a.Value)
			}
			if Find(a.Name) == Find(Wrapper) {
				l.Values[j].Value = withAbsoluteFiles(a.Value)
			}
			// A bare name is for PATH to find.
			if canonical(a.Name) == Python && strings.ContainsRune(a.Value, filepath.Separator) {
				l.Values[j].Value = absolute(ExpandHome(a.Value))
			}
		}
		l.EnvArgs = slices.Clone(l.EnvArgs)
		for j, arg := range l.EnvArgs {
			if isPath(traits, arg) {
				l.EnvArgs[j].Value = absolute(ExpandHome(arg.Value))
			}
		}
	}
	return layers
}

// AbsoluteEnv returns an environment's id with the path in it, if any, made absolute.
func AbsoluteEnv(id string) string {
	path := task.Lookup(strings.TrimSpace(id)).PathInID
	if path == "" {
		return id
	}
	return strings.Replace(id, path, absolute(ExpandHome(path)), 1)
}

// ShortEnv returns the environment's id with the path in it, if any, cut down to the file's name.
func (c *Config) ShortEnv() string {
	path := task.Lookup(c.Env).PathInID
	if path == "" {
		return c.Env
	}
	return strings.Replace(c.Env, path, filepath.Base(path), 1)
}

// NamedEnv returns the last environment that the layers name, as it was typed, or "".
func NamedEnv(layers ...Layer) string { return lastEnv("", layers) }

// lastEnv returns the last environment that the layers name, or else the fallback.
func lastEnv(fallback string, layers []Layer) string {
	env := fallback
	for _, l := range layers {
		for _, a := range l.Values {
			if Find(a.Name) == Find(Env) {
				env = strings.TrimSpace(a.Value)
			}
		}
	}
	return env
}

// isPath reports whether an argument is known to be a path. The name of a file that
// does not exist is not, since the environment may bring that file along.
func isPath(traits task.Traits, arg envs.Arg) bool {
	name := ArgName(arg.Key)
	if traits.DirArg != "" && name == traits.DirArg {
		return true
	}
	return traits.Files[name] != "" && isFile(ExpandHome(arg.Value))
}

// pinWorkingDir stores the working directory if the environment needs something in
// it, such as a Python module, so that the run opens from any other.
func (c *Config) pinWorkingDir() {
	traits := task.Lookup(c.Env)
	if traits.UsesWorkingDir != nil && traits.UsesWorkingDir(c.EnvArg(traits.DirArg)) {
		c.SetEnvArg(envs.Arg{Key: traits.DirArg, Value: absolute(".")})
	}
}

// ExpandHome does what a shell would, had the path not come after "=" or in a file.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

func isFile(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && !stat.IsDir()
}

func isDir(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && stat.IsDir()
}

// absolute leaves a path as it is if a config could not hold the result.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && !filepath.IsAbs(path) && checkText(full) == nil {
		return full
	}
	return path
}
