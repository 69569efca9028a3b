package settings

import (
	"cmp"
	"slices"

	"github.com/ppotui/ppotui/internal/usage"
)

// Source finds the checkpoint that a user means by init-from, and returns its
// path and its settings.
type Source func(typed string) (path string, trained Config, err error)

// ResolveFrom is [Resolve] for layers that may have init-from. What the run takes
// over from that checkpoint lies between the preset and the layers.
func ResolveFrom(source Source, layers ...Layer) (Config, error) {
	given := defaults()
	if _, err := given.apply(layers); err != nil || given.InitFrom == "" {
		return Resolve(layers...)
	}
	held, isHeld := given.Local.Copies[given.InitFrom]
	if isHeld && !isFile(held) {
		return Config{}, usage.Errorf("%s: the checkpoint that the run started from is gone, "+
			"and %s may be another by now; name one with --%[1]s", InitFrom, given.InitFrom)
	}
	path, trained, err := source(cmp.Or(held, ExpandHome(given.InitFrom)))
	if err != nil {
		return Config{}, usage.Errorf("%s: %w", InitFrom, err)
	}

	trained.moveEnv(given.Env)
	layers = slices.Concat([]Layer{inheritedLayer(&trained, &given, layers)}, layers)
	if !isHeld { // Otherwise the config names its source exactly already.
		layers = append(layers, Layer{Values: []Assignment{{Name: InitFrom, Value: absolute(path)}}})
	}
	c, err := resolve(&trained, layers)
	if err != nil {
		return c, err
	}
	for _, name := range networkSettings {
		has, wants := Find(name).Get(&trained), Find(name).Get(&c)
		if has != wants {
			return c, usage.Errorf("%s: the policy in %s has %s %s, not %s; leave that setting out",
				InitFrom, path, name, has, wants)
		}
	}
	return c, nil
}

// suitTrainedPolicy changes those of a preset's settings that are only for a new policy.
func (c *Config) suitTrainedPolicy() {
	c.LogStdFall = 0 // It would bring back the noise that the policy has trained away.
	if c.Optimizer == SOAP {
		// With so little noise, the preset's rate would wreck the policy in one update. From
		// this one it rises as far as the KL allows.
		const startingRate, desiredKL = 1e-4, 0.02
		c.LearningRate = startingRate
		c.DesiredKL = desiredKL
	}
}

// networkSettings are those without which a checkpoint's weights mean nothing.
var networkSettings = []string{
	"hidden", "critic-hidden", "activation", "channels", "encoder-size", "lstm-hidden-size", "lstm-layers",
	"use-last-action-reward", "share-policy", centralCritic, "norm-obs", squashObs, scaleActions, fitObs,
}

// inheritedLayer returns what a run takes over from a trained one. given is what its layers say.
func inheritedLayer(trained, given *Config, layers []Layer) Layer {
	names := []string{
		Env, Python, "norm-reward", "clip-actions", actionMasks, criticObs,
		"log-std-init", "log-std-min", "log-std-max",
	}
	names = append(names, networkSettings...)
	inherited := Layer{Local: Local{LostPython: trained.Local.LostPython}, FromRun: true}
	sameEnv := given.Env == "" || AbsoluteEnv(given.Env) == trained.Env
	if sameEnv {
		names = append(names, Wrapper, "time-limit", "clip-reward")
		inherited.EnvArgs = withoutStaleFileOptions(trained.Env, trained.EnvArgs, given.EnvArgs)
		inherited.Local = trained.Local
		for _, weight := range trained.RewardSettings() {
			names = append(names, weight.Name)
		}
	}
	if sameEnv && len(given.EnvArgs) == 0 && trained.Sides != NoKeys { // An argument may change the agents.
		names = append(names, sidesSetting)
	}
	if given.Preset == finetunePreset {
		names = append(names, numEnvs, "num-steps", numMinibatches, "seq-len")
	}
	keepsNumEnvs := given.Preset == finetunePreset || sameEnv && trained.OneInstance
	if keepsNumEnvs && !givesNumEnvs(layers) {
		names = append(names, numEnvs, oneInstance)
	}
	for _, name := range names {
		inherited.Values = append(inherited.Values, Assignment{Name: name, Value: Find(name).Get(trained)})
	}
	return inherited
}

// WithoutSource returns the layer less any init-from whose path the function accepts.
func (l *Layer) WithoutSource(accepts func(typed string) bool) Layer {
	rest := *l
	rest.Values = slices.DeleteFunc(slices.Clone(l.Values), func(a Assignment) bool {
		return Find(a.Name) == Find(InitFrom) && accepts(ExpandHome(a.Value))
	})
	return rest
}
