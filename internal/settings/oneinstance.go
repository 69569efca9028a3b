package settings

import "slices"

// defaultOneInstance turns one-instance on if the layers ask for one environment, and
// leave the choice open. An async run cannot share its instance, so it is left as it is.
func (c *Config) defaultOneInstance(layers []Layer) {
	if c.NumEnvs == 1 && !c.Async && givesNumEnvs(layers) && !choosesOneInstance(layers) {
		c.OneInstance = true
	}
}

// givesNumEnvs reports whether any of the layers does, by name or through batch-size.
func givesNumEnvs(layers []Layer) bool {
	c := defaults()
	sizes, _ := c.apply(layers) // Whoever uses the layers reports an error.
	return sizes.envsGiven || sizes.batch > 0
}

// choosesOneInstance reports whether the layers say if one-instance is on. A layer that
// has num-envs too, as a run's config does, speaks only for that number.
func choosesOneInstance(layers []Layer) bool {
	for i, layer := range slices.Backward(layers) {
		if layer.Sets(oneInstance) {
			return !layer.Sets(numEnvs) || !givesNumEnvs(layers[i+1:])
		}
	}
	return false
}
