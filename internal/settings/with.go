package settings

// With returns a resolved config with some other values, checked as a whole. It makes no
// environment, so the values must not be ones that a preset or an environment depends on.
func (c Config) With(values ...Assignment) (Config, error) {
	return c.overlay([]Layer{{Values: values}})
}
