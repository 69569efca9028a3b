//go:build e2e

package e2e

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
)

// observedSandbox is a [bridgeSandbox] that has observed.py.
func observedSandbox(t *testing.T) {
	t.Helper()
	bridgeSandbox(t)
	must(t, os.WriteFile("observed.py", readFile(t, filepath.Join(scripts, "observed.py")), 0o666))
}

// observe returns a fitted observation space, given as a Python expression, and a sample of it.
func observe(t *testing.T, python, space string) (envs.ObservationSpace, envs.Outcome) {
	t.Helper()
	return observeWith(t, gym.Options{Python: python, FitObs: true}, space)
}

func observeWith(t *testing.T, options gym.Options, space string) (envs.ObservationSpace, envs.Outcome) {
	t.Helper()
	env, err := envs.MakeWith(options, "gym:observed:Shows-v0", envs.Arg{Key: "space", Value: space})
	must(t, err)
	defer env.(io.Closer).Close()
	out := env.Spec().NewOutcomes()
	must(t, env.Reset(1, out))
	return env.Spec().Observation, out[0]
}

func TestEachArrayIsReadByItsShapeAndBounds(t *testing.T) {
	image := func(height, width, channels int) envs.ImageShape {
		return envs.ImageShape{Height: height, Width: width, Channels: channels}
	}
	grid := func(start, planes, height, width, depth int) []envs.Grid {
		return []envs.Grid{{Start: start, Planes: planes, Height: height, Width: width, Depth: depth}}
	}
	cases := map[string]struct {
		size  int
		image envs.ImageShape
		grids []envs.Grid
	}{
		"pixels(84, 84)":       {image: image(84, 84, 1)},
		"pixels(210, 160, 3)":  {image: image(210, 160, 3)},
		"pixels(32, 84, 84)":   {image: image(84, 84, 32)},
		"pixels(2, 64, 48, 3)": {image: image(64, 48, 6)},
		"pixels(2, 3, 48, 64)": {image: image(48, 64, 6)},

		"pixels(32, 32, 3)":                 {size: 3072, grids: grid(0, 1, 32, 32, 3)},
		"pixels(40, 40, high=1)":            {size: 1600, grids: grid(0, 1, 40, 40, 1)},
		"pixels(1, 10, 10, high=1)":         {size: 100, grids: grid(0, 1, 10, 10, 1)},
		"pixels(7, 7, 3)":                   {size: 147, grids: grid(0, 1, 7, 7, 3)},
		"pixels(8, 8, 12, high=1)":          {size: 768, grids: grid(0, 1, 8, 8, 12)},
		"pixels(12, 8, 8, high=1)":          {size: 768, grids: grid(0, 12, 8, 8, 1)},
		"Box(0, 1, (48, 64))":               {size: 3072, grids: grid(0, 1, 48, 64, 1)},
		"Box(-inf, inf, (3, 48, 64))":       {size: 9216, grids: grid(0, 3, 48, 64, 1)},
		"MultiBinary([20, 10])":             {size: 200, grids: grid(0, 1, 20, 10, 1)},
		"MultiDiscrete(np.full((9, 9), 3))": {size: 243, grids: grid(0, 1, 9, 9, 3)},

		"pixels(128)":                      {size: 128},
		"pixels(3, 3, 2, high=1)":          {size: 18},
		"Box(0, 1, (40, 2))":               {size: 80},
		"Box(0, 1, (20, 10))":              {size: 200},
		"Box(-inf, inf, (10, 10))":         {size: 100},
		"MultiBinary([40, 8])":             {size: 320},
		"Box(-inf, inf, (64, 40))":         {size: 2560},
		"Box(0, np.eye(9, dtype='f') + 1)": {size: 81},

		"Tuple([Discrete(2), pixels(36, 36), pixels(48, 40, 3)])":           {1298, image(48, 40, 3), grid(2, 1, 36, 36, 1)},
		"Tuple([Text(5), Dict(a=Mission(), b=Mission(None)), Discrete(2)])": {size: 2},
	}
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			observedSandbox(t)
			for space, want := range cases {
				got, _ := observe(t, python, space)
				if got.Size != want.size || got.Image != want.image || !slices.Equal(got.Grids(), want.grids) {
					t.Errorf("%s: got %+v with the grids %v, want %+v", space, got, got.Grids(), want)
				}
			}
		})
	}
}

func TestAFittedObservationHoldsWhatGymnasiumAndNumPyGive(t *testing.T) {
	observedSandbox(t)
	const space = "Dict(a=Box(0, 1, (2, 9, 9)), b=Mission(), c=pixels(2, 3, 36, 40), d=Discrete(3), e=pixels(8, 8, 3))"
	const direct = `
import json, sys, observed
from gymnasium.spaces import flatten
env = observed.Shows(sys.argv[1])
obs, _ = env.reset(seed=1)
vector = [float(x) for key in "ade" for x in flatten(env.observation_space[key], obs[key])]
print(json.dumps({"obs": vector, "pixels": obs["c"].transpose(2, 3, 0, 1).ravel().tolist()}))`
	want := decode[struct {
		Obs    []float64
		Pixels []uint8
	}](t, output(t, "python", "-c", direct, space))[0]
	_, got := observe(t, "python", space)
	if !slices.Equal(got.Obs, want.Obs) || !slices.Equal(got.Image, want.Pixels) {
		t.Errorf("the vector starts with %v and the image with %v, want %v and %v",
			got.Obs[:4], got.Image[:8], want.Obs[:4], want.Pixels[:8])
	}
}

func TestBoardsAndFaintPicturesAreLearnt(t *testing.T) {
	for name, words := range map[string]string{
		"channels first": "Board-v0 --total-timesteps 20k --env-arg shape=1,10,10",
		"a mission":      "Board-v0 --total-timesteps 20k --env-arg shape=7,7,3 --env-arg mission=true",
		"a faint mark":   "Speck-v0 --total-timesteps 6k --gamma 0 --num-steps 64",
	} {
		t.Run(name, func(t *testing.T) {
			observedSandbox(t)
			done := train(t, "--env gym:observed:"+words)
			if got := done.Metrics[evalReturn]; got < 9.5 {
				t.Errorf("it returns only %v of 10", got)
			}
		})
	}
}

func TestAnObservationOfTextAloneIsRefused(t *testing.T) {
	observedSandbox(t)
	expectExit(t, "--env gym:observed:Shows-v0 --env-arg space=Dict(a=Mission())", 2, "holds nothing but text")
}

func TestFineTuningKeepsTheLayoutThatARunHad(t *testing.T) {
	const brief = " --workers 1 --num-envs 2 --num-steps 16 --num-minibatches 2 --total-timesteps 64 --num-eval-runs 1"
	for flags, input := range map[string]string{
		"":                          "obs float32[batch, 1200]",
		"--no-fit-obs --channels 4": "image uint8[batch, 20, 20, 3]",
	} {
		t.Run(input, func(t *testing.T) {
			observedSandbox(t)
			train(t, "--env gym:observed:Shows-v0 --env-arg space=pixels(20,20,3) --run-dir first "+flags+brief)
			train(t, "--init-from first --run-dir second"+brief)
			if got := ppotui(t, "export second --onnx policy.onnx"); !strings.Contains(got, input) {
				t.Errorf("export printed\n%s", got)
			}
		})
	}
}

func TestTheCriticsKeysComeLastAndHoldNoPictures(t *testing.T) {
	const usual = "Dict(critic=Box(5, 5, (6, 6)), policy=Box(1, 1, (2,)), z=Box(2, 2, (1,)))"
	actors, critics := []float64{1, 1, 2}, slices.Repeat([]float64{5}, 36)
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			observedSandbox(t)
			for _, tt := range []struct {
				options           gym.Options
				space             string
				criticOnly, grids int
				vector            []float64
			}{
				{gym.Options{CriticObs: "auto", FitObs: true}, usual, 36, 0, slices.Concat(actors, critics)},
				{gym.Options{CriticObs: "auto"}, usual, 36, 0, slices.Concat(actors, critics)},
				{gym.Options{CriticObs: "off", FitObs: true}, usual, 0, 1, slices.Concat(critics, actors)},
				{gym.Options{CriticObs: "z,policy", FitObs: true}, usual, 3, 1, slices.Concat(critics, actors)},
				{gym.Options{CriticObs: "auto"}, "Dict(critic=Box(1, 1, (1,)))", 0, 0, []float64{1}},
				{
					gym.Options{CriticObs: "auto", FitObs: true},
					"Dict(privileged_state=Dict(a=pixels(36, 36)), state=Discrete(1))", 36 * 36, 0, nil,
				},
			} {
				tt.options.Python = python
				got, out := observeWith(t, tt.options, tt.space)
				sameVector := tt.vector == nil || slices.Equal(out.Obs, tt.vector)
				if got.CriticOnly != tt.criticOnly || len(got.Grids()) != tt.grids || !sameVector {
					t.Errorf("%+v, %s: got %+v and %v", tt.options, tt.space, got, out.Obs)
				}
			}
		})
	}
}

func TestAnExportTakesNoneOfTheCriticsKeys(t *testing.T) {
	observedSandbox(t)
	const words = "--env gym:observed:Shows-v0 --env-arg space=Dict(privileged_state=Box(0,1,(5,)),state=Box(0,1,(2,))) " +
		"--workers 1 --num-envs 2 --num-steps 16 --num-minibatches 2 --total-timesteps 64 --num-eval-runs 1 "
	train(t, words+"--run-dir first")
	train(t, "--init-from first --run-dir second --workers 1 --num-envs 2 --num-steps 16 --total-timesteps 32")
	got := ppotui(t, "export second --onnx policy.onnx")
	for _, want := range []string{"obs float32[batch, 2]", "['state'] -> obs[0:2]", "['privileged_state'] -> left out"} {
		if !strings.Contains(got, want) {
			t.Errorf("export printed\n%s", got)
		}
	}
	expectExit(t, words+"--critic-obs extra", 2, "no key 'extra'; its keys are privileged_state, state")
	expectExit(t, words+"--critic-obs state,privileged_state", 2, "leaves the actor none")
}
