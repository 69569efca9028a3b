//go:build e2e

package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	inSpaces = " --env gym:sb3_spaces.py:Spaces"
	// oneEpisode keeps an import's evaluation to a few steps.
	oneEpisode = " --num-eval-runs 1 --time-limit 100 --workers 1"
)

// The models are made once for all the subtests, since importing PyTorch takes seconds.
func TestStableBaselines3ModelsAreImported(t *testing.T) {
	bridgeSandbox(t)
	writeModules(t, map[string]string{"sb3_spaces.py": string(readFile(t, filepath.Join(scripts, "sb3_spaces.py")))})
	python(t, "sb3_models.py", "make")

	t.Run("NoCodeInAPickleRuns", testNoCodeInAPickleRuns) // Stable-Baselines3 itself springs the traps later.
	t.Run("TheRunsActAsTheModelsDo", testImportedRunsActAsTheModelsDo)
	t.Run("EveryCommandTakesTheRun", testEveryCommandTakesAnImportedRun)
	t.Run("WhatIsUnsupportedIsNamed", testUnsupportedModelsAreNamed)
	t.Run("AFailureLeavesNoRun", testAFailedImportLeavesNoRun)
}

func testNoCodeInAPickleRuns(t *testing.T) {
	// Both files are read to their ends, before they are found not to fit.
	expectExit(t, "import trapped --vec-normalize dict.pkl --env CartPole-v1", 2, "dict.pkl does not fit trapped.zip")
	if exists("sprung") {
		t.Error("a pickle has made a directory")
	}
}

func testImportedRunsActAsTheModelsDo(t *testing.T) {
	imports := map[string]string{
		"pendulum": "logs/rl_model_128_steps.zip --env Pendulum-v1",
		"cartpole": "cartpole --env CartPole-v1",
		"dict":     "dict.zip --vec-normalize dict.pkl --env-arg observation=reversed --env-arg action=box" + inSpaces,
		"image":    "image.zip --env-arg observation=image --env-arg action=binary" + inSpaces,
		"choices": "choices.zip --env-arg observation=choices --env-arg action=choices " +
			"--wrapper gymnasium.wrappers:TimeLimit(15)" + inSpaces,
	}
	names := slices.Sorted(maps.Keys(imports))
	for _, name := range names {
		ppotui(t, "import "+imports[name]+oneEpisode+" --run-dir runs/"+name)
		ppotui(t, "eval "+name+" --episodes 5 --record "+name+".jsonl")
	}

	type difference struct {
		Action, Value, Other float64
		Distinct             int
	}
	differences := decode[difference](t, python(t, "sb3_models.py", append([]string{"compare"}, names...)...))
	for i, name := range names {
		d := differences[i]
		t.Logf("%s: %+v", name, d)
		if d.Action > 1e-5 || d.Value > 1e-4 || d.Other != 0 || d.Distinct < 2 {
			t.Errorf("%s differs from its model, or always acts alike", name)
		}
	}

	// This run has clips of its own, and values that are not normalised.
	ppotui(t, "export dict --onnx dict.onnx")
	exported := decode[struct{ Error float64 }](t, python(t, "act_from_onnx.py", "dict.onnx", "dict.jsonl"))[0]
	if exported.Error > 1e-5 {
		t.Errorf("the exported model's actions are off by %g", exported.Error)
	}
}

func testEveryCommandTakesAnImportedRun(t *testing.T) {
	config := string(readFile(t, "runs/pendulum/config.yaml"))
	for _, setting := range []string{
		"total-timesteps: 128", "num-envs: 2", "num-steps: 32", "num-minibatches: 4", "update-epochs: 2",
		"learning-rate: 0.001", "anneal-lr: false", "gamma: 0.9", "clip-coef: 0.3", "clip-vloss: false",
	} {
		if !strings.Contains(config, "\n"+setting+"\n") {
			t.Errorf("the config lacks %q:\n%s", setting, config)
		}
	}
	for _, step := range []struct{ command, prints string }{
		{"ls runs/pendulum", "finished"},
		{"watch runs/pendulum --once", "pendulum"},
		{"report runs/pendulum --out paper", "Pendulum-v1"},
		{"--init-from pendulum --total-timesteps 1 --run-dir tuned", "finished at step 2,048"},
		{"resume pendulum --total-timesteps 256", "finished at step 256"},
	} {
		if printed := ppotui(t, step.command); !strings.Contains(printed, step.prints) {
			t.Errorf("ppotui %s printed\n%s", step.command, printed)
		}
	}
}

func testUnsupportedModelsAreNamed(t *testing.T) {
	for model, cause := range map[string]string{
		"sac":       "a model of SAC",
		"td3":       "a model of TD3",
		"dqn":       "a model of DQN",
		"sde":       "gSDE",
		"squash":    "squash_output",
		"cnn":       "CnnPolicy",
		"extractor": "the features extractor Doubling",
		"custom":    "the custom policy OwnPolicy",
		"gelu":      "the activation GELU",
		"offset":    "a start other than 0",
		"shared":    "shared layers",
		"short":     "is cut short",
		"other":     "has no file 'data'",
		"dict":      "was trained under VecNormalize",
		"image":     "the model observes an array of shape [3 6 5], and the environment gives an array of shape [4]",
	} {
		expectExit(t, "import "+model+".zip --env CartPole-v1 --run-dir refused", 2, cause)
	}
	if exists("refused") {
		t.Error("a refusal has left a directory")
	}
}

func testAFailedImportLeavesNoRun(t *testing.T) {
	before := readFile(t, "runs/cartpole/checkpoints/final.safetensors")
	expectExit(t, "import cartpole --env CartPole-v1 --run-dir runs/cartpole", 2, "already holds a run")
	if !slices.Equal(before, readFile(t, "runs/cartpole/checkpoints/final.safetensors")) {
		t.Error("the run that was there has changed")
	}

	writeModules(t, map[string]string{"mine/notes.txt": "kept"})
	breaking := "import choices --env-arg observation=choices --env-arg action=choices --env-arg breaks=true"
	expectExit(t, breaking+inSpaces+oneEpisode+" --run-dir mine", 1, "the motor is stuck")
	left, err := os.ReadDir("mine")
	if err != nil || len(left) != 1 || left[0].Name() != "notes.txt" {
		t.Errorf("the directory is left with %v (%v)", left, err)
	}
}
