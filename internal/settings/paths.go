package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/gym"
)

// fileArgs are the env-args that name files.
var fileArgs = []string{"map", "xml-file"}

// anchored returns the layers with the paths of the files that they name made
// absolute, so that a run opens from any directory.
func anchored(layers []Layer) []Layer {
	layers = slices.Clone(layers)
	for i := range layers {
		l := &layers[i]
		l.Values, l.EnvArgs = slices.Clone(l.Values), slices.Clone(l.EnvArgs)
		for j, a := range l.Values {
			// A bare name is for PATH to find.
			if canonical(a.Name) == "python" && strings.ContainsRune(a.Value, filepath.Separator) {
				l.Values[j].Value = absolute(a.Value)
			}
		}
		for j, arg := range l.EnvArgs {
			if key := canonical(arg.Key); slices.Contains(fileArgs, key) && isFile(arg.Value) || key == canonical(gym.ModuleDirArg) {
				l.EnvArgs[j].Value = absolute(arg.Value)
			}
		}
	}
	return layers
}

// anchorModule notes where the Python module that the id names is, if it is in
// the working directory.
func (c *Config) anchorModule() {
	if gym.ModuleIsHere(c.Env) {
		c.SetEnvArg(envs.Arg{Key: gym.ModuleDirArg, Value: absolute(".")})
	}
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
