package settings

import (
	"maps"
	"slices"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
)

// A run stores the env-args that say how its Atari game is preprocessed. A preset chooses them
// only for a new run, and never for one that repeats a stored config or starts from a policy.

const (
	// anyGame bounds the rewards, whose size differs a thousandfold from game to game.
	// They are whole numbers, so this leaves their signs.
	anyGame = `
		clip-reward=1`
	// cleanRLGame is how CleanRL's ppo_atari.py differs from its ppo.py.
	cleanRLGame = `
		total-timesteps=10M num-envs=8 clip-coef=0.1`
)

// gameChanges returns what a preset's changes to a game's settings start from.
func gameChanges(name string, spec envs.Spec) string {
	changes := anyGame
	if name == cleanRLPreset {
		changes = cleanRLDiscrete + anyGame + cleanRLGame
	}
	if spec.Variant == gym.RAMGame {
		changes += " norm-obs=true"
	}
	return changes
}

// gameInfo is what the settings need to know of a game.
type gameInfo struct {
	gym.Game
	hasScreen bool
}

// gameOf returns nil unless an environment is an Atari game. The environment may be closed.
func gameOf(env envs.Env) *gameInfo {
	described, ok := env.(interface{ Game() *gym.Game })
	if !ok || described.Game() == nil {
		return nil
	}
	return &gameInfo{Game: *described.Game(), hasScreen: env.Spec().Variant == gym.ScreenGame}
}

// hasNewWrappers reports whether the wrappers that count are the user's, and not a stored run's.
func hasNewWrappers(layers []Layer) bool {
	for _, layer := range slices.Backward(layers) {
		if layer.Sets(Wrapper) {
			return !layer.FromRun
		}
	}
	return false
}

// rememberUnstackedFrames adds an LSTM to a preset that has none, for a game whose frames
// neither the preprocessing nor a wrapper stacks.
func (c *Config) rememberUnstackedFrames(game *gameInfo) {
	const size, seqLen = 128, 16
	if game != nil && !game.TakesOptions && !game.Stacked && c.LSTMSize == 0 {
		c.LSTMSize = size
		c.SeqLen = divisorBelow(c.NumSteps, seqLen)
	}
}

// pinGameArgs gives a game the env-args that the layers leave out. source is the policy that
// the run starts from, or nil.
func (c *Config) pinGameArgs(game *gameInfo, source *Config, layers []Layer) {
	if game == nil {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(game.AddedArgs)) {
		c.SetEnvArg(envs.Arg{Key: key, Value: game.AddedArgs[key]})
	}
	if !game.TakesOptions {
		return
	}
	var args []envs.Arg
	switch {
	case source != nil:
		for _, key := range gym.GameOptions {
			args = append(args, envs.Arg{Key: key, Value: source.EnvArg(key)})
		}
	case !slices.ContainsFunc(layers, func(layer Layer) bool { return layer.FromRun }):
		args = c.presetGameArgs(game)
	}
	for _, arg := range args {
		if arg.Value != "" && c.EnvArg(arg.Key) == "" {
			c.SetEnvArg(arg)
		}
	}
}

// presetGameArgs returns a new run's preprocessing, where it differs from the arguments' defaults.
func (c *Config) presetGameArgs(game *gameInfo) []envs.Arg {
	stack := envs.Arg{Key: "frame_stack", Value: "4"}
	if c.LSTMSize > 0 || game.Stacked {
		stack.Value = "1"
	}
	args := []envs.Arg{stack}
	if c.Preset == cleanRLPreset || c.Preset == tunedPreset {
		args = append(args, envs.Arg{Key: "episodic_life", Value: "true"})
	}
	if c.Preset == cleanRLPreset {
		args = append(args, envs.Arg{Key: "preprocess", Value: "cleanrl"})
	}
	// Wrappers may count on the usual size.
	if c.Preset == tunedPreset && game.hasScreen && len(c.Wrappers) == 0 {
		args = append(args, envs.Arg{Key: "screen_size", Value: "64"})
	}
	return args
}

// SingleFrameWarning returns a warning if the policy cannot tell how things move in an
// environment that is an Atari game, and otherwise "".
func (c *Config) SingleFrameWarning(env envs.Env) string {
	game := gameOf(env)
	if game == nil || game.Stacked || c.LSTMSize > 0 {
		return ""
	}
	wayOut := "--lstm-hidden-size 128"
	if game.TakesOptions {
		wayOut = "--env-arg frame_stack=4 or " + wayOut
	}
	return "the policy sees one frame and has no memory, so it cannot tell how things move; " +
		"give a new run " + wayOut
}
