package settings

import (
	"slices"

	"github.com/ppotui/ppotui/envs"
)

// Some stored configs lack these settings, to which a preset may now give another value.
var (
	// A config that has none of the first group is older than all of it.
	settingsAddedTogether = []string{scaleActions, actionMasks, fitObs, oneInstance}
	settingsAddedLater    = []string{
		criticObs, "critic-hidden", "desired-kl", "optimizer", "adam-beta2", "bounds-coef",
		logStdFall, squashObs, trainTimeLimit, centralCritic, selfPlay, sidesSetting,
	}
)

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

	lacking := slices.DeleteFunc(slices.Clone(settingsAddedLater), l.Sets)
	if !slices.ContainsFunc(settingsAddedTogether, l.Sets) {
		lacking = append(lacking, settingsAddedTogether...)
	}
	stored.Values = slices.Clone(stored.Values)
	for _, name := range lacking {
		stored.Values = append(stored.Values, Assignment{Name: name, Value: Find(name).Get(&c)})
	}
	return stored
}
