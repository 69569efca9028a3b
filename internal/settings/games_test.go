package settings

import (
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
)

func TestPresetsFitAnAtariGame(t *testing.T) {
	unfitted := envs.ObservationSpace{Image: envs.ImageShape{Height: 84, Width: 84, Channels: 1}}
	screen := envs.Spec{Observation: unfitted, Action: envs.Discrete(6), Variant: gym.ScreenGame}
	screen.Observation.Layout = &envs.Layout{Unfitted: &unfitted}
	ram := envs.Spec{Observation: envs.ObservationSpace{Size: 128}, Action: screen.Action, Variant: gym.RAMGame}
	// These are the values in CleanRL's ppo_atari.py.
	const cleanRL = `total-timesteps=10000000 learning-rate=0.00025 num-envs=8 num-steps=128 anneal-lr=true
		gamma=0.99 gae-lambda=0.95 num-minibatches=4 update-epochs=4 norm-adv=minibatch clip-coef=0.1
		clip-vloss=true ent-coef=0.01 vf-coef=0.5 max-grad-norm=0.5 target-kl=off adam-eps=0.00001 clip-reward=1
		norm-reward=false fit-obs=false channels=32,64,64 encoder-size=512 hidden=none lstm-hidden-size=off`
	for _, tt := range []struct {
		preset string
		spec   envs.Spec
		want   string
	}{
		{"cleanrl", screen, cleanRL},
		{"cleanrl", ram, "num-envs=8 clip-reward=1 norm-obs=true"},
		{"tuned", screen, "channels=16,32 clip-reward=1 fit-obs=true lstm-hidden-size=off"},
		{"tuned", ram, "hidden=256,256 clip-reward=1 norm-obs=true"},
		{"recurrent", screen, "clip-reward=1 lstm-hidden-size=64"},
		{"atari", screen, "clip-reward=5 clip-coef=0.2 lstm-hidden-size=128 fit-obs=false"},
	} {
		c, err := preset(tt.preset, "gym:Any-v0", tt.spec, 0)
		if err != nil {
			t.Fatal(err)
		}
		for word := range strings.FieldsSeq(tt.want) {
			name, want, _ := strings.Cut(word, "=")
			if got := Find(name).Get(&c); got != want {
				t.Errorf("%s for %s: %s is %s, want %s", tt.preset, tt.spec.Variant, name, got, want)
			}
		}
	}
}

func TestOnlyANewRunGetsItsPresetsPreprocessing(t *testing.T) {
	game := &gameInfo{Game: gym.Game{TakesOptions: true}, hasScreen: true}
	stacked := &gameInfo{Game: gym.Game{TakesOptions: true, Stacked: true}, hasScreen: true}
	twoFrames := []envs.Arg{{Key: "frame_stack", Value: "2"}}
	source := &Config{EnvArgs: append(twoFrames, envs.Arg{Key: "difficulty", Value: "1"})}
	for _, tt := range []struct {
		name   string
		config Config
		game   *gameInfo
		source *Config
		layer  Layer
		want   string
	}{
		{name: "tuned", config: Config{Preset: "tuned"}, game: game, want: "episodic_life=true frame_stack=4 screen_size=64"},
		{name: "memory", config: Config{Preset: "atari", LSTMSize: 8}, game: game, want: "frame_stack=1"},
		{name: "no memory", config: Config{Preset: "atari"}, game: game, want: "frame_stack=4"},
		{name: "a wrapper stacks", config: Config{Preset: "racing"}, game: stacked, want: "frame_stack=1"},
		{name: "given", config: Config{Preset: "racing", EnvArgs: twoFrames}, game: game, want: "frame_stack=2"},
		{name: "not preprocessed", config: Config{Preset: "tuned"}, game: new(gameInfo)},
		{name: "no game", config: Config{Preset: "tuned"}},
		{name: "stored", config: Config{Preset: "cleanrl"}, game: game, layer: new(Layer).AsStored()},
		{name: "fine-tuned", config: Config{Preset: "cleanrl"}, game: game, source: source, want: "frame_stack=2"},
	} {
		tt.config.pinGameArgs(tt.game, tt.source, []Layer{tt.layer})
		if got := tt.config.EnvArgsText(); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestAPolicyTakesItsPreprocessingToAnotherGame(t *testing.T) {
	for _, tt := range []struct{ from, to, want string }{
		{"gym:ALE/Pong-v5", "gym:ale_py:Pong-v4", "frame_stack=4"},
		{"gym:ALE/Pong-v5", "gym:mine:Pong", ""},
		{"gym:mine:Pong", "gym:ALE/Pong-v5", ""},
	} {
		c := Config{Env: tt.from, EnvArgs: []envs.Arg{{Key: "frame_stack", Value: "4"}, {Key: "mode", Value: "1"}}}
		c.SwitchEnv(tt.to)
		if got := c.EnvArgsText(); got != tt.want {
			t.Errorf("%+v: got %q", tt, got)
		}
	}
}

// scriptedGame is an environment that only describes itself.
type scriptedGame struct {
	envs.Env
	game gym.Game
}

func (*scriptedGame) Spec() envs.Spec   { return envs.Spec{Variant: gym.ScreenGame} }
func (g *scriptedGame) Game() *gym.Game { return &g.game }

func TestASingleFrameGetsMemoryOrAWarning(t *testing.T) {
	for _, tt := range []struct {
		game             gym.Game
		remembers, warns bool
	}{
		{gym.Game{}, true, false},
		{gym.Game{Stacked: true}, false, false},
		{gym.Game{TakesOptions: true}, false, true},
	} {
		c := defaults()
		env := &scriptedGame{game: tt.game}
		c.rememberUnstackedFrames(gameOf(env))
		warning := c.SingleFrameWarning(env)
		if (c.LSTMSize > 0) != tt.remembers || (warning != "") != tt.warns {
			t.Errorf("%+v gets an LSTM of %d, and the warning %q", tt.game, c.LSTMSize, warning)
		}
	}
}
