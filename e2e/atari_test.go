//go:build e2e

package e2e

import (
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
)

// Tetris is the one game whose ROM comes with conda-forge's ale-py.
const tetris = "gym:ALE/Tetris-v5"

func atariPython(t *testing.T) string {
	t.Helper()
	return filepath.Join(tools(t, "atari"), "python")
}

func TestAtariPreprocessingOfAScriptedGame(t *testing.T) {
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	python(t, "check_atari.py")
}

func TestARealAtariGameTrains(t *testing.T) {
	bridgeSandbox(t)
	done := train(t, "--env "+tetris+" --num-envs 2 --num-minibatches 2 --total-timesteps 512 "+
		"--num-eval-runs 1 --run-dir run --python "+atariPython(t))
	if length := done.Metrics["eval/avg_length"]; done.State != "finished" || length < 50 {
		t.Errorf("the run has %s, and a game took %v steps", done.State, length)
	}
	const inputs = "image uint8[batch, 84, 84, 1], h float32[1, batch, 128]"
	if got := ppotui(t, "export run --onnx policy.onnx"); !strings.Contains(got, inputs) {
		t.Errorf("got %s", got)
	}
}

func TestAtariOptions(t *testing.T) {
	bridgeSandbox(t)
	t.Setenv("ALE_ROMS_DIR", "")
	ale := atariPython(t)
	for words, want := range map[string]envs.ObservationSpace{
		"frame_stack=4": {Image: envs.ImageShape{Height: 84, Width: 84, Channels: 4}},
		"frame_stack=2 obs_type=rgb screen_size=64": {Image: envs.ImageShape{Height: 64, Width: 64, Channels: 6}},
		"preprocess=false":                          {Image: envs.ImageShape{Height: 210, Width: 160, Channels: 3}},
		"obs_type=ram":                              {Size: 128},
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
		{ale, tetris, "frameskip=2", "write frame_skip"},
		{ale, tetris, "preprocess=false noop_max=3", "leave out noop_max"},
	} {
		_, err := envs.MakeWith(gym.Options{Python: c.python}, c.id, envArgs(c.words)...)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
