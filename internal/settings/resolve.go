package settings

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/envs/task"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/usage"
)

// ErrNoEnv is the cause when no layer names an environment.
var ErrNoEnv = errors.New("no environment was given")

// Layer is the settings from one source, a file or the command line.
type Layer struct {
	Values   []Assignment
	EnvArgs  []envs.Arg
	Schedule []Edit
	// Contract is that of the run that the settings come from, if it has one.
	Contract string
	// Local is that of the run that the settings come from, if they do.
	Local Local
	// FromRun says that they do. A new run then reads an Atari game as that run did.
	FromRun bool
}

// Sets reports whether the layer gives a value to the setting of a name.
func (l *Layer) Sets(name string) bool {
	setting := Find(name)
	if setting == nil {
		return false
	}
	isSetting := func(a Assignment) bool {
		other := Find(a.Name)
		return other != nil && other.Name == setting.Name
	}
	return slices.ContainsFunc(l.Values, isSetting) || IsRewardWeight(name) && l.SetsEnvArg(name)
}

// Keys names what the layer gives, in order and whatever the spelling. It has none of the values.
func (l *Layer) Keys() (keys []string) {
	for _, a := range l.Values {
		if setting := Find(a.Name); setting != nil {
			keys = append(keys, setting.Name)
		} else {
			keys = append(keys, canonical(a.Name))
		}
	}
	for _, arg := range l.EnvArgs {
		keys = append(keys, "env-arg:"+ArgName(arg.Key))
	}
	if len(l.Schedule) > 0 {
		keys = append(keys, scheduleKey)
	}
	return slices.Compact(slices.Sorted(slices.Values(keys)))
}

// HasKeys reports whether the layer gives everything that an earlier call of [Layer.Keys] named.
func (l *Layer) HasKeys(keys []string) bool {
	own := l.Keys()
	return !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(own, key) })
}

// SetsEnvArg reports whether the layer gives a value to an environment's argument.
func (l *Layer) SetsEnvArg(key string) bool { return valueOf(l.EnvArgs, key) != "" }

// Unschedule drops the scheduled edits of settings that a later layer sets, since
// they would undo it. It returns those settings' names.
func (l *Layer) Unschedule(later Layer) (names []string) {
	l.Schedule = slices.DeleteFunc(l.Schedule, func(edit Edit) bool {
		overridden := later.Sets(edit.Name)
		if overridden && !slices.Contains(names, Find(edit.Name).Name) {
			names = append(names, Find(edit.Name).Name)
		}
		return overridden
	})
	return names
}

// Resolve returns the preset's settings for the environment, overridden by each
// layer in turn.
func Resolve(layers ...Layer) (Config, error) { return resolve(nil, layers) }

// resolve takes the settings of the policy that the run starts from, or nil.
func resolve(source *Config, layers []Layer) (Config, error) {
	// The preset depends on the environment and on any given length, so a first pass finds those.
	first := newRunDefaults()
	first.TotalTimesteps = 0
	if _, err := first.apply(withAbsolutePaths("", layers)); err != nil {
		return Config{}, err
	}
	if first.Env == "" {
		return Config{}, usage.Errorf("%w; add --env with one of %s", ErrNoEnv, strings.Join(envs.IDs(), ", "))
	}
	first.defaultOneInstance(layers)
	first.Contract = ""
	if source != nil {
		first.Contract = source.Contract
	}
	env, err := first.makeEnv(hasNewWrappers(layers))
	if err != nil {
		return Config{}, err
	}
	contract := contractOf(first.Env, env)
	_, savesState := env.(envs.Saver)
	terms, termsErr := rewardTermsOf(env)
	spec, specErr := first.explore(env)
	discard(env)
	if err := cmp.Or(termsErr, specErr); err != nil {
		return Config{}, err
	}
	c, err := preset(first.Preset, first.Env, spec, first.TotalTimesteps)
	if err != nil {
		return Config{}, err
	}
	if source != nil {
		c.suitTrainedPolicy()
	}
	c.RewardWeights = startingWeights(terms, c.RewardWeights, layers)
	if lane, ok := env.(interface{ Layout() gym.BatchLayout }); ok {
		c.NumEnvs = cmp.Or(lane.Layout().Size, c.NumEnvs)
	}
	game := gameOf(env)
	c.rememberUnstackedFrames(game)
	c.fitSeqLen(layers)
	c, err = c.override(layers)
	if err != nil {
		return c, err
	}
	c.pinGameArgs(game, source, layers)
	if !savesState && !task.Lookup(c.Env).Concurrent {
		c.defaultOneInstance(layers)
	}
	c.Contract, c.Sides = contract, first.Sides
	c.pinWorkingDir()
	c.pinFileOptions()
	c.pinPython()
	err = c.pinWrappersDir()
	return c, err
}

// fitSeqLen changes a preset's seq-len to suit layers that turn its LSTM on or off.
func (c *Config) fitSeqLen(layers []Layer) {
	const usual, shortest = 16, 4
	wanted := *c
	_, err := wanted.apply(layers)
	switch {
	case err != nil || wanted.LSTMSize == 0: // The error is reported when the layers are applied to c.
		c.SeqLen = 0
	case c.LSTMSize == 0:
		c.SeqLen = divisorBelow(wanted.NumSteps, usual)
		if c.SeqLen < min(shortest, wanted.NumSteps) {
			// Chunks of a step or two would train no memory. This length is refused
			// instead, so that the user chooses.
			c.SeqLen = usual
		}
	}
}

// override applies layers that the user has just given, in the working directory.
func (c Config) override(layers []Layer) (Config, error) {
	return c.overlay(withAbsolutePaths(c.Env, layers))
}

// overlay returns the config with the layers applied, and checked as a whole.
func (c Config) overlay(layers []Layer) (Config, error) {
	sizes, err := c.apply(layers)
	if err != nil {
		return c, err
	}
	if err := sizes.expand(&c); err != nil {
		return c, err
	}
	if err := c.validate(); err != nil {
		return c, err
	}
	c.Schedule, err = normalizeSchedule(c)
	return c, err
}

// apply makes each layer's assignments in turn, and returns the shorthands among them.
func (c *Config) apply(layers []Layer) (shorthands, error) {
	var inForce shorthands
	batchIsMinibatch := usesStableBaselinesNames(layers)
	for _, layer := range layers {
		var own shorthands
		var wrappers []string // A layer's add up, and replace those of the layers before it.
		for _, a := range layer.Values {
			if batchIsMinibatch && canonical(a.Name) == BatchSize {
				a.Name = MinibatchSize
			}
			if err := c.assign(a, &own); err != nil {
				return inForce, a.withOrigin(err)
			}
			if Find(a.Name) == Find(Wrapper) {
				wrappers = slices.Concat(wrappers, c.Wrappers)
				c.Wrappers = wrappers
			}
		}
		inForce.overrideWith(own)
		if err := c.applyEnvArgsAndLocal(layer); err != nil {
			return inForce, err
		}
		c.Contract = cmp.Or(layer.Contract, c.Contract)
		if layer.Schedule != nil {
			c.Schedule = layer.Schedule
		}
	}
	return inForce, nil
}

// applyEnvArgsAndLocal takes a layer's env-args, credentials and copies. A file that
// the layer names is read from the layer's copy if it has one, and never an earlier one's.
func (c *Config) applyEnvArgsAndLocal(layer Layer) error {
	c.Local = c.Local.With(Local{Secrets: layer.Local.Secrets})
	for _, arg := range layer.EnvArgs {
		if err := checkArg(arg); err != nil {
			return usage.Errorf("env-arg: %w", err)
		}
		if err := c.overrideEnvArg(arg); err != nil {
			return err
		}
	}
	if layer.Sets(InitFrom) {
		c.Local = c.Local.withoutCopy(c.InitFrom)
	}
	if layer.Sets(Python) {
		c.Local.LostPython = layer.Local.LostPython
	}
	c.Local = c.Local.With(Local{Copies: layer.Local.Copies, Records: layer.Local.Records})
	return nil
}

// checkArg refuses an argument that a config could not hold. A credential is not
// stored there, so it may be as long as a signed token is.
func checkArg(arg envs.Arg) error {
	if secret.Is(arg.Key, arg.Value) {
		return checkText(arg.Key)
	}
	return cmp.Or(checkText(arg.Key), checkText(arg.Value))
}

// assign makes one assignment. It notes a shorthand in s, to be expanded later.
func (c *Config) assign(a Assignment, s *shorthands) (err error) {
	switch canonical(a.Name) {
	case BatchSize:
		s.batch, err = parseSize(a)
		return err
	case MinibatchSize:
		s.minibatch, err = parseSize(a)
		return err
	}
	setting := Find(a.Name)
	if setting == nil {
		return c.unknown(a.Name)
	}
	s.envsGiven = s.envsGiven || setting.Name == numEnvs
	s.minibatchesGiven = s.minibatchesGiven || setting.Name == numMinibatches
	return setting.Set(c, a.Value)
}
