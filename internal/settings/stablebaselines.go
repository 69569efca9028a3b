package settings

import "slices"

// These are Stable-Baselines3's names for settings that have others here.
const (
	sb3NumEnvs      = "n-envs"
	sb3NumSteps     = "n-steps"
	sb3UpdateEpochs = "n-epochs"
	sb3ClipCoef     = "clip-range"
)

// usesStableBaselinesNames reports whether any of the layers does. Their batch-size is
// then Stable-Baselines3's too, which is a minibatch's size.
func usesStableBaselinesNames(layers []Layer) bool {
	names := []string{sb3NumEnvs, sb3NumSteps, sb3UpdateEpochs, sb3ClipCoef}
	for _, layer := range layers {
		for _, a := range layer.Values {
			if slices.Contains(names, canonical(a.Name)) {
				return true
			}
		}
	}
	return false
}
