package settings

// With returns a resolved config with some other values, checked as a whole. It makes no
// environment, so the values must not be ones that a preset or an environment depends on.
func (c Config) With(values ...Assignment) (Config, error) {
	return c.overlay([]Layer{{Values: values}})
}

// Reapply lays the layers that once gave a stored config over it again. It consults no preset and makes
// no environment, so a setting comes out otherwise only if the layers now give it another value.
func (c Config) Reapply(layers ...Layer) (Config, error) {
	again, err := c.override(layers)
	again.Python = c.Python // Another shell may find another.
	if !choosesOneInstance(layers) {
		again.OneInstance = c.OneInstance
	}
	return again, err
}
