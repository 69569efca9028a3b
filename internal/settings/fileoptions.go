package settings

import (
	"slices"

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

// AsStored returns the layer of a config that a run wrote, with the values that a
// stored config means by the file options and the settings that it lacks.
func (l *Layer) AsStored() Layer {
	stored := *l
	stored.FromRun = true
	c := defaults()
	if _, err := c.apply([]Layer{stored}); err != nil {
		return stored // Whoever uses the layer reports it.
	}
	for _, option := range c.missingFileOptions() {
		c.SetEnvArg(envs.Arg{Key: option.Arg, Value: option.StoredDefault})
	}
	stored.EnvArgs = c.EnvArgs
	stored.Local = c.Local
	stored.replaceLostPython(&c)
	// A config that has none of these is older than all of them.
	newer := []string{scaleActions, actionMasks, fitObs, oneInstance}
	if !slices.ContainsFunc(newer, l.Sets) {
		stored.Values = slices.Clone(stored.Values)
		for _, name := range newer {
			stored.Values = append(stored.Values, Assignment{Name: name, Value: "false"})
		}
	}
	if !l.Sets(criticObs) {
		stored.Values = append(slices.Clone(stored.Values), Assignment{Name: criticObs, Value: NoKeys})
	}
	return stored
}
