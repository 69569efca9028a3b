package settings

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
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
	// Local is that of the run that the settings come from, if they do.
	Local Local
}

// Sets reports whether the layer gives a value to the setting of a name.
func (l *Layer) Sets(name string) bool {
	setting := Find(name)
	return setting != nil && slices.ContainsFunc(l.Values, func(a Assignment) bool { return Find(a.Name) == setting })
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
func Resolve(layers ...Layer) (Config, error) {
	// The preset depends on the environment, so a first pass finds both.
	first := defaults()
	if _, err := first.apply(anchored("", layers)); err != nil {
		return Config{}, err
	}
	if first.Env == "" {
		return Config{}, usage.Errorf("%w; add --env with one of %s", ErrNoEnv, strings.Join(envs.IDs(), ", "))
	}
	env, err := first.MakeEnv()
	if err != nil {
		return Config{}, err
	}
	spec := env.Spec()
	if closer, ok := env.(io.Closer); ok {
		_ = closer.Close() // It was only asked for its spaces.
	}
	c, err := preset(first.Preset, first.Env, spec)
	if err != nil {
		return Config{}, err
	}
	c.fitSeqLen(layers)
	c, err = c.override(layers)
	c.pinWorkingDir()
	c.pinFileOptions()
	return c, err
}

// fitSeqLen changes a preset's seq-len to suit layers that turn its LSTM on or off.
func (c *Config) fitSeqLen(layers []Layer) {
	const usual, shortest = 16, 4
	wanted := *c
	if _, err := wanted.apply(layers); err != nil || wanted.LSTMSize == 0 {
		c.SeqLen = 0
	} else if c.LSTMSize == 0 {
		// Chunks of a step or two would train no memory, so the user must choose them.
		if c.SeqLen = divisorBelow(wanted.NumSteps, usual); c.SeqLen < min(shortest, wanted.NumSteps) {
			c.SeqLen = usual
		}
	}
}

// override applies layers that the user has just given, in the working directory.
func (c Config) override(layers []Layer) (Config, error) { return c.overlay(anchored(c.Env, layers)) }

func (c Config) overlay(layers []Layer) (Config, error) {
	sizes, err := c.apply(layers)
	if err == nil {
		err = cmp.Or(sizes.expand(&c), c.validate())
	}
	if err == nil {
		c.Schedule, err = normalizeSchedule(c)
	}
	return c, err
}

// sizes holds the shorthands that are in force, or zeros.
type sizes struct {
	batch, minibatch int64
	// These are set where the same layer also gave what the shorthand stands for.
	envsGiven, minibatchesGiven bool
}

func (c *Config) apply(layers []Layer) (s sizes, err error) {
	for _, layer := range layers {
		var own sizes
		for _, a := range layer.Values {
			if err := a.blame(c.assign(a, &own)); err != nil {
				return s, err
			}
		}
		if own.batch > 0 || own.envsGiven {
			s.batch, s.envsGiven = own.batch, own.envsGiven
		}
		if own.minibatch > 0 || own.minibatchesGiven {
			s.minibatch, s.minibatchesGiven = own.minibatch, own.minibatchesGiven
		}
		c.Local = c.Local.With(Local{Secrets: layer.Local.Secrets})
		for _, arg := range layer.EnvArgs {
			if err := checkArg(arg); err != nil {
				return s, usage.Errorf("env-arg: %w", err)
			}
			c.SetEnvArg(arg)
			c.Local = c.Local.withoutCopy(arg.Value)
		}
		if layer.Sets(InitFrom) {
			c.Local = c.Local.withoutCopy(c.InitFrom)
		}
		c.Local = c.Local.With(Local{Copies: layer.Local.Copies})
		if layer.Schedule != nil {
			c.Schedule = layer.Schedule
		}
	}
	return s, nil
}

// checkArg refuses an argument that a config could not hold. A credential is not
// stored there, so it may be as long as a signed token is.
func checkArg(arg envs.Arg) error {
	if secret.Is(arg.Key, arg.Value) {
		return checkText(arg.Key)
	}
	return cmp.Or(checkText(arg.Key), checkText(arg.Value))
}

func (c *Config) assign(a Assignment, s *sizes) (err error) {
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
		return unknown(a.Name)
	}
	s.envsGiven = s.envsGiven || setting.Name == numEnvs
	s.minibatchesGiven = s.minibatchesGiven || setting.Name == numMinibatches
	return setting.Set(c, a.Value)
}

func parseSize(a Assignment) (int64, error) {
	n, err := literal.Int(a.Value)
	if err == nil && (n < 1 || n > mostBatch) {
		err = outOfRange(a.Value, "1 to 1e9")
	}
	if err != nil {
		return 0, usage.Errorf("%s: %w", canonical(a.Name), err)
	}
	return n, nil
}

func (s sizes) expand(c *Config) error {
	if s.batch > 0 {
		switch steps := int64(c.NumSteps); {
		case s.envsGiven && s.batch != c.BatchSize():
			return usage.Errorf("batch-size %d is not num-envs × num-steps (%d × %d); leave one of them out", s.batch, c.NumEnvs, steps)
		case s.batch%steps != 0:
			return usage.Errorf("batch-size %d is not a multiple of num-steps (%d); change either", s.batch, steps)
		default:
			if err := Find(numEnvs).Set(c, strconv.FormatInt(s.batch/steps, 10)); err != nil {
				return err
			}
		}
	}
	if s.minibatch > 0 {
		parts := int(ceilDiv(c.BatchSize(), s.minibatch))
		switch {
		case s.minibatch > c.BatchSize():
			return usage.Errorf("minibatch-size %d is more than the %d samples of a batch (num-envs × num-steps)", s.minibatch, c.BatchSize())
		case s.minibatchesGiven && parts != c.NumMinibatches:
			return usage.Errorf("minibatch-size %d gives %d minibatches, but num-minibatches is %d; leave one of them out", s.minibatch, parts, c.NumMinibatches)
		}
		c.NumMinibatches = parts
	}
	return nil
}

// validate checks the settings against each other.
func (c *Config) validate() error {
	switch {
	case c.BatchSize() > mostBatch:
		return usage.Errorf("a batch of %d × %d steps is too large for memory; keep num-envs × num-steps to 1e9 or less", c.NumEnvs, c.NumSteps)
	case int64(c.NumMinibatches) > c.BatchSize():
		return usage.Errorf("num-minibatches is %d, but a batch (num-envs × num-steps) has only %d samples", c.NumMinibatches, c.BatchSize())
	case c.SeqLen > 0 && c.NumSteps%c.SeqLen != 0:
		return usage.Errorf("seq-len %d does not divide num-steps (%d); try --seq-len %d", c.SeqLen, c.NumSteps, divisorBelow(c.NumSteps, c.SeqLen))
	case int64(c.NumMinibatches) > c.BatchSize()/int64(c.ChunkLength()):
		return usage.Errorf("num-minibatches is %d, but a batch of %d × %d steps has only %d chunks of %d steps; lower it or seq-len",
			c.NumMinibatches, c.NumEnvs, c.NumSteps, c.BatchSize()/int64(c.ChunkLength()), c.ChunkLength())
	case c.InitFrom == "" && c.Preset == finetunePreset:
		return usage.Errorf("the finetune preset needs a policy to start from; add --init-from RUN")
	case c.InitFrom == "" && (c.KLCoef > 0 || c.VFWarmup > 0):
		return usage.Errorf("kl-coef and vf-warmup need a policy to stay near; start a run with --init-from RUN")
	case c.Device.CUDA && c.Backend == Gorgonia:
		return usage.Errorf("the gorgonia backend runs on the CPU; leave out device cuda, or backend gorgonia")
	case strings.ContainsAny(c.WandBProject, `/\#?%:`):
		return usage.Errorf(`wandb-project %s cannot hold any of / \ # ? %% :; a team goes in wandb-entity`, literal.Quote(c.WandBProject))
	case c.LogStdMin > c.LogStdMax:
		return usage.Errorf("log-std-min (%v) is above log-std-max (%v)", c.LogStdMin, c.LogStdMax)
	case c.InitFrom == "" && (c.LogStdInit < c.LogStdMin || c.LogStdInit > c.LogStdMax):
		return usage.Errorf("log-std-init (%v) must lie between log-std-min (%v) and log-std-max (%v)", c.LogStdInit, c.LogStdMin, c.LogStdMax)
	}
	return nil
}

// divisorBelow returns the largest divisor of n that is no more than limit.
func divisorBelow(n, limit int) (best int) {
	for d := 1; d*d <= n; d++ {
		for _, divisor := range [...]int{d, n / d} {
			if n%d == 0 && divisor <= limit {
				best = max(best, divisor)
			}
		}
	}
	return best
}
