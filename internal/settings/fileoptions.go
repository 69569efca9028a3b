package settings

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
)

// pinFileOptions gives a new run the default of each [task.FileOption] that it lacks.
func (c *Config) pinFileOptions() {
	for _, option := range c.missingFileOptions() {
		c.SetEnvArg(envs.Arg{Key: option.Arg, Value: option.Default})
	}
}

// missingFileOptions returns the options that have no value, of the files that the config names.
func (c *Config) missingFileOptions() (missing []task.FileOption) {
	for _, option := range task.Lookup(c.Env).FileOptions {
		if c.EnvArg(option.FileArg) != "" && c.EnvArg(option.Arg) == "" {
			missing = append(missing, option)
		}
	}
	return missing
}

// withoutStaleFileOptions returns a stored run's arguments, less the options of each
// file that the given arguments replace with another.
func withoutStaleFileOptions(env string, stored, given []envs.Arg) []envs.Arg {
	for _, option := range task.Lookup(env).FileOptions {
		path := valueOf(given, option.FileArg)
		if path != "" && absolute(path) != valueOf(stored, option.FileArg) {
			stored = without(stored, option.Arg)
		}
	}
	return stored
}
