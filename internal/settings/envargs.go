package settings

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/usage"
)

// ArgName folds the spellings of an environment argument's name into one.
func ArgName(key string) string { return strings.ReplaceAll(canonical(key), "-", "_") }

// EnvArg returns an environment argument's value as it is stored, or "".
func (c *Config) EnvArg(key string) string { return valueOf(c.EnvArgs, key) }

func valueOf(args []envs.Arg, key string) string {
	for _, arg := range slices.Backward(args) {
		if ArgName(arg.Key) == ArgName(key) {
			return arg.Value
		}
	}
	return ""
}

func without(args []envs.Arg, key string) []envs.Arg {
	return slices.DeleteFunc(slices.Clone(args), func(arg envs.Arg) bool { return ArgName(arg.Key) == ArgName(key) })
}

// SetEnvArg gives an environment argument a value, in place of any that it had.
// A credential goes to Local, and leaves [secret.Hidden] in its place.
func (c *Config) SetEnvArg(arg envs.Arg) {
	if arg.Value != secret.Hidden && secret.Is(arg.Key, arg.Value) {
		c.Local = c.Local.With(Local{Secrets: secret.Values{ArgName(arg.Key): arg.Value}})
		arg.Value = secret.Hidden
	}
	c.EnvArgs = append(without(c.EnvArgs, arg.Key), arg)
}

// OverrideEnvArgs lays the arguments that a user gives now over a stored run's.
// A file that they name is read as it is now, not from the run's copy.
func (c *Config) OverrideEnvArgs(args []envs.Arg) error {
	c.EnvArgs = withoutStaleFileOptions(c.Env, c.EnvArgs, args)
	for _, arg := range args {
		if err := c.overrideEnvArg(arg); err != nil {
			return err
		}
	}
	return nil
}

// overrideEnvArg takes an argument that a user gives. A reward weight is kept as a setting.
func (c *Config) overrideEnvArg(arg envs.Arg) error {
	if c.hasRewardWeight(arg.Key) {
		return Find(arg.Key).Set(c, arg.Value)
	}
	c.SetEnvArg(arg)
	c.Local = c.Local.withoutCopy(arg.Value)
	return nil
}

// EnvArgsText returns the environment's arguments as KEY=VALUE, in order of key.
func (c *Config) EnvArgsText() string {
	var pairs []string
	for _, arg := range c.EnvArgs {
		pairs = append(pairs, strings.ReplaceAll(arg.Key, "-", "_")+"="+arg.Value)
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}

// ActualEnvArgs returns the arguments as the environment gets them: with the
// credentials, and with the run's copies of files. They must not be shown or stored.
func (c *Config) ActualEnvArgs() ([]envs.Arg, error) {
	args := slices.Clone(c.EnvArgs)
	for i, arg := range args {
		credential, known := c.Local.Secrets[ArgName(arg.Key)]
		switch {
		case arg.Value == secret.Hidden && !known:
			return nil, usage.Errorf("env-arg %[1]s is a credential, which only its run's %[2]s holds, for its owner; "+
				"give it with --env-arg %[1]s=VALUE", arg.Key, secret.File)
		case arg.Value == secret.Hidden:
			args[i].Value = credential
		case fileKind(c.Env, arg.Key) != "":
			args[i].Value = c.Local.Path(arg.Value)
		}
	}
	return args, nil
}

// HasSecrets reports whether any of the environment's arguments is a credential.
func (c *Config) HasSecrets() bool {
	return slices.ContainsFunc(c.EnvArgs, func(arg envs.Arg) bool { return arg.Value == secret.Hidden })
}

// Secrets returns the credentials that the environment's arguments need.
func (c *Config) Secrets() secret.Values {
	needed := maps.Clone(c.Local.Secrets)
	maps.DeleteFunc(needed, func(name, _ string) bool { return c.EnvArg(name) != secret.Hidden })
	return needed
}

// MakeEnv returns a new instance of the environment.
func (c *Config) MakeEnv() (envs.Env, error) { return c.makeEnv(false) }

// makeEnv takes the value of [gym.Options.FitGame].
func (c *Config) makeEnv(fitGame bool) (_ envs.Env, err error) {
	defer func() {
		if r := recover(); r != nil { // The factory may be the user's code.
			err = c.Scrub(traceback.FromPanic(r))
		}
	}()
	if err := cmp.Or(c.checkWrappersFit(), c.checkCodeIsThere()); err != nil {
		return nil, err
	}
	args, err := c.ActualEnvArgs()
	if err != nil {
		return nil, err
	}
	if c.OneInstance { // An earlier instance may hold on to its simulator until its process ends.
		gym.CloseIdle()
	}
	options := gym.Options{
		Python: c.Python, Wrappers: c.Wrappers, FitObs: c.FitObs, CriticObs: c.CriticObs, Masks: c.ActionMasks,
		FitGame: fitGame, State: c.CentralCritic,
	}
	env, err := envs.MakeWith(options, c.Env, append(c.contractArgs(), args...)...)
	if err != nil {
		return nil, c.Scrub(err)
	}
	if err := c.checkRewardWeights(env); err != nil {
		discard(env)
		return nil, err
	}
	c.WeighRewards(env)
	return env, nil
}

// discard closes an environment that was only asked about itself.
func discard(env envs.Env) {
	if closer, ok := env.(io.Closer); ok {
		_ = closer.Close() // Nothing more is needed of it.
	}
}

// Scrub returns an error without the credentials that it quotes, as Gymnasium's
// errors do. It returns any other error as it is.
func (c *Config) Scrub(err error) error {
	if err == nil {
		return nil
	}
	text := traceback.Text(err)
	scrubbed := c.Local.Secrets.Scrub(text)
	if scrubbed == text {
		return err
	}
	message, lines := traceback.Split(scrubbed)
	clean := errors.New(message)
	if usage.Is(err) {
		clean = usage.Errorf("%s", message)
	}
	return traceback.Attach(clean, strings.Join(lines, "\n"))
}
