package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
)

// anchored returns the layers with the paths of the files that they name made
// absolute, so that a run opens from any directory. They start from an environment.
func anchored(env string, layers []Layer) []Layer {
	for _, l := range layers {
		for _, a := range l.Values {
			if Find(a.Name) == Find(Env) {
				env = strings.TrimSpace(a.Value)
			}
		}
	}
	dirArg := task.Lookup(env).DirArg
	layers = slices.Clone(layers)
	for i := range layers {
		l := &layers[i]
		l.Values, l.EnvArgs = slices.Clone(l.Values), slices.Clone(l.EnvArgs)
		for j, a := range l.Values {
			// A bare name is for PATH to find.
			if canonical(a.Name) == "python" && strings.ContainsRune(a.Value, filepath.Separator) {
				l.Values[j].Value = absolute(expandHome(a.Value))
			}
		}
		for j, arg := range l.EnvArgs {
			// Only the arguments that are known to be paths may be touched.
			path := expandHome(arg.Value)
			namesFile := fileKind(env, arg.Key) != "" && isFile(path)
			namesDir := dirArg != "" && argName(arg.Key) == dirArg
			if namesFile || namesDir {
				l.EnvArgs[j].Value = absolute(path)
			}
		}
	}
	return layers
}

// pinWorkingDir stores the working directory if the environment needs something in
// it, such as a Python module, so that the run opens from any other.
func (c *Config) pinWorkingDir() {
	traits := task.Lookup(c.Env)
	if traits.UsesWorkingDir != nil && traits.UsesWorkingDir() {
		c.SetEnvArg(envs.Arg{Key: traits.DirArg, Value: absolute(".")})
	}
}

// expandHome does what a shell would, had the path not come after "=" or in a file.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	return path
}

func isFile(path string) bool {
	stat, err := os.Stat(path)
	return err == nil && !stat.IsDir()
}

// absolute leaves a path as it is if a config could not hold the result.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && !filepath.IsAbs(path) && checkText(full) == nil {
		return full
	}
	return path
}
