package settings

import "github.com/ppotui/ppotui/envs"

// A map can be read in two ways, which may give two tracks. So that a run keeps its
// track, its settings always say which. Stored ones that do not say mean literal.
const (
	racingEnv      = "Racing-v0"
	mapReading     = "map_reading"
	autoReading    = "auto"
	literalReading = "literal"
)

// pinMapReading gives a config that has a map a way to read it, unless it has one.
func (c *Config) pinMapReading(reading string) {
	if c.Env == racingEnv && c.EnvArg(string(MapFile)) != "" && c.EnvArg(mapReading) == "" {
		c.SetEnvArg(envs.Arg{Key: mapReading, Value: reading})
	}
}

// withoutMapReading returns a stored run's arguments, less the way to read its map
// if the given arguments name another.
func withoutMapReading(env string, stored, given []envs.Arg) []envs.Arg {
	other := valueOf(given, string(MapFile))
	if env != racingEnv || other == "" || absolute(other) == valueOf(stored, string(MapFile)) {
		return stored
	}
	return without(stored, mapReading)
}

// AsStored returns the layer of a config that a run wrote, with what such a config
// means by its silence.
func (l *Layer) AsStored() Layer {
	stored := *l
	c := defaults()
	if _, err := c.apply([]Layer{stored}); err != nil {
		return stored // Whoever uses the layer reports it.
	}
	c.pinMapReading(literalReading)
	stored.EnvArgs, stored.Local = c.EnvArgs, c.Local
	return stored
}
