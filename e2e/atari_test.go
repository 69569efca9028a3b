//go:build e2e

package e2e

import (
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
)

// Tetris is the one game whose ROM comes with conda-forge's ale-py.
const tetris = "gym:ALE/Tetris-v5"

func atariPython(t *testing.T) string {
	t.Helper()
	return filepath.Join(tools(t, "atari"), "python")
}

func TestAtariPreprocessingAndSeeding(t *testing.T) {
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	output(t, atariPython(t), filepath.Join(scripts, "check_atari.py"))
}

func TestARealAtariGameTrains(t *testing.T) {
	bridgeSandbox(t)
	done := train(t, "--env "+tetris+" --num-envs 2 --num-minibatches 2 --total-timesteps 256 "+
		"--num-eval-runs 1 --run-dir run --python "+atariPython(t))
	if length := done.Metrics["eval/avg_length"]; done.State != "finished" || length < 50 {
		t.Errorf("the run has %s, and a game took %v steps", done.State, length)
	}
	if got := meanReturn(t, "run"); got != done.Metrics["eval/avg_return"] {
		t.Errorf("eval gives %v, and the run's own evaluation %v", got, done.Metrics["eval/avg_return"])
	}
	got := ppotui(t, "export run --onnx policy.onnx")
	if !strings.Contains(got, "image uint8[batch, 64, 64, 4]") || strings.Contains(got, "h float32") {
		t.Errorf("got %s", got)
	}
}

// resolveGame returns a new run's settings. A word that starts with a dot is an env-arg.
func resolveGame(t *testing.T, words string) (settings.Config, error) {
	t.Helper()
	return settings.Resolve(testenv.Layer("env=" + tetris + " python=" + atariPython(t) + " " + words))
}

func TestEveryWayToNameAGameShowsMotionAndSkipsFramesOnce(t *testing.T) {
	bridgeSandbox(t)
	const factory = "import ale_py, gymnasium\ndef make():\n    return gymnasium.make('ALE/Tetris-v5')\n"
	must(t, os.WriteFile("own.py", []byte(factory), 0o666))
	const (
		wrapper = "wrapper=gymnasium.wrappers:"
		tuned   = "episodic_life=true frame_stack=4"
	)
	for _, tt := range []struct {
		words, args string
		memory      bool
	}{
		{"env=gym:ale_py:ALE/Tetris-v5 preset=cleanrl", tuned + " preprocess=cleanrl", false},
		{"env=gym:ALE/Tetris-ram-v5", tuned, false},
		{"env=gym:own.py:make", "", true},
		{wrapper + "FrameStackObservation(4)", "episodic_life=true frame_stack=1", false},
		{wrapper + "MaxAndSkipObservation(4)", "episodic_life=true frame_skip=1 frame_stack=4", false},
		{wrapper + "GrayscaleObservation", "frameskip=4 preprocess=false", true},
	} {
		c, err := resolveGame(t, tt.words)
		must(t, err)
		c.EnvArgs = slices.DeleteFunc(c.EnvArgs, func(arg envs.Arg) bool { return arg.Key == gym.ModuleDirArg })
		if c.EnvArgsText() != tt.args || (c.LSTMSize > 0) != tt.memory || c.ClipReward != 1 {
			t.Errorf("%s gives %s, an LSTM of %d and clip-reward %v", tt.words, c.EnvArgsText(), c.LSTMSize, c.ClipReward)
		}
	}
	_, err := resolveGame(t, wrapper+"MaxAndSkipObservation(4) .frame_skip=2")
	if err == nil || !strings.Contains(err.Error(), "write frame_skip=1") {
		t.Errorf("a second frame skip gives %v", err)
	}
}

func TestAtariOptions(t *testing.T) {
	bridgeSandbox(t)
	t.Setenv("ALE_ROMS_DIR", "")
	ale := atariPython(t)
	for words, want := range map[string]envs.ObservationSpace{
		"frame_stack=2 obs_type=rgb screen_size=64": {Image: envs.ImageShape{Height: 64, Width: 64, Channels: 6}},
		"preprocess=false":                          {Image: envs.ImageShape{Height: 210, Width: 160, Channels: 3}},
		"obs_type=ram":                              {Size: 128},
		"obs_type=ram frame_stack=4":                {Size: 512},
	} {
		env, _ := makeBridged(t, ale, tetris, envArgs(words)...)
		if env.Spec().Observation != want {
			t.Errorf("%s: got %+v", words, env.Spec().Observation)
		}
	}

	env, out := makeBridged(t, ale, tetris)
	first := slices.Clone(out[0].Image)
	frame, err := render(env)
	if err != nil || frame.Rect.Size() != image.Pt(160, 210) || env.Spec().StepSeconds != 1.0/15 {
		t.Errorf("the picture or the clock is wrong: %+v, %v", env.Spec(), err)
	}
	for range 30 {
		must(t, env.Step(env.Spec().NewActions(), out))
	}
	moved := !slices.Equal(first, out[0].Image)
	must(t, env.Reset(42, out))
	if !moved || !slices.Equal(first, out[0].Image) {
		t.Errorf("the game moved: %v; its seed should start it the same again", moved)
	}

	for _, c := range []struct{ python, id, words, want string }{
		{"python", "gym:ALE/Pong-v5", "", "Atari games need ale-py"},
		{ale, "gym:ALE/Pong-v5", "", "lacks the game's ROM, pong.bin"},
		{ale, "gym:BreakoutNoFrameskip-v4", "", "lacks the game's ROM, breakout.bin"},
		{ale, tetris, "frame_stack=0", "from 1 to 16"},
		{ale, tetris, "auto_fire=maybe", "give true or false"},
		{ale, tetris, "preprocess=sb3", "give true, false or cleanrl"},
		{ale, tetris, "frameskip=2 frame_skip=4", "give only one"},
		{ale, tetris, "frameskip=(2,5)", "add preprocess=false"},
		{ale, tetris, "preprocess=false noop_max=3", "leave out noop_max"},
	} {
		_, err := envs.MakeWith(gym.Options{Python: c.python}, c.id, envArgs(c.words)...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
