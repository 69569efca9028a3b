package settings_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func fromYAML(text string, flags ...settings.Layer) (settings.Config, error) {
	layer, err := settings.ParseYAML("c.yaml", []byte(text))
	if err != nil {
		return settings.Config{}, err
	}
	return settings.Resolve(append([]settings.Layer{layer}, flags...)...)
}

func expectBadInput(t *testing.T, input string, err error, want string) {
	t.Helper()
	if !usage.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("%q: got %v, want bad input with %q", input, err, want)
	}
}

func TestTheCleanRLPreset(t *testing.T) {
	for env, want := range map[string]string{
		"Hopper-v5": "total-timesteps=1000000 num-envs=1 num-steps=2048 num-minibatches=32 update-epochs=10 " +
			"lr=0.0003 anneal-lr=true gamma=0.99 gae-lambda=0.95 clip-coef=0.2 clip-vloss=true " +
			"ent-coef=0 vf-coef=0.5 max-grad-norm=0.5 adam-eps=0.00001 hidden=64,64 activation=tanh log-std-init=0 " +
			"norm-obs=true norm-reward=true norm-adv=minibatch target-kl=off num-eval-runs=10",
		"CartPole-v1": "total-timesteps=500000 num-envs=4 num-steps=128 num-minibatches=4 update-epochs=4 " +
			"lr=0.00025 ent-coef=0.01 norm-obs=false norm-reward=false",
	} {
		c, err := settings.Resolve(testenv.Layer("preset=cleanrl env=" + env))
		testenv.Must(t, err)
		for _, a := range testenv.Layer(want).Values {
			if got := settings.Find(a.Name).Get(&c); got != a.Value {
				t.Errorf("%s: %s is %s, want %s", env, a.Name, got, a.Value)
			}
		}
	}
}

func TestFlagsOverrideTheFileWhichOverridesThePreset(t *testing.T) {
	const file = "env: Walker2d-v5\npreset: cleanrl\ngamma: 0.9\nseed: 3\nminibatch_size: 512\nbatch_size: 8192\n" +
		"env-args: {frame_skip: 2, healthy_reward: 3}"
	c, err := fromYAML(file, testenv.Layer("seed=4 num-minibatches=2 num-steps=1024 .frame-skip=5"))
	testenv.Must(t, err)
	if c.UpdateEpochs != 10 || c.Gamma != 0.9 || c.Seed != 4 || c.NumMinibatches != 2 || c.NumEnvs != 8 {
		t.Errorf("got %+v", c)
	}
	if got := c.EnvArgsText(); got != "frame_skip=5 healthy_reward=3" {
		t.Errorf("the env-args are %s", got)
	}
}

func TestFilesAreReadAsPeopleSaveThem(t *testing.T) {
	const clean = "env: Hopper-v5\ntotal-timesteps: 2000000\nlearning-rate: 0.0002\nanneal-lr: false\n" +
		"hidden: 32,16\ntarget-kl: off\nenv-args:\n  frame_skip: 2\n"
	utf16File := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(clean)) {
		utf16File = append(utf16File, byte(unit), byte(unit>>8))
	}
	want, err := fromYAML(clean)
	testenv.Must(t, err)
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       string(utf16File),
		"markers":      "# notes\n---\n" + clean + "...\n---\n",
		"Python": "env_id: 'Hopper-v5'\ntotal_timesteps: 2e6\nlr: 2e-4\nanneal_lr: False\n" +
			"hidden: [32, 16]\ntarget_kl: None\nexp_name: null\nenv_kwargs: {frame_skip: 2}",
		"lists": "ENV: Hopper-v5\ntotal-steps: 2M\nlr: 2.0E-04 # low\nanneal-lr: no\n" +
			"hidden:\n- 32\n- 016\ntarget-kl:\nenv-arg: [frame_skip=2]\nschedule:",
		"JSON": `{"env": "Hopper-v5", "total_timesteps": "2_000_000", "lr": 0.0002, ` +
			`"anneal_lr": false, "hidden": [32,16], "target_kl": null, "env_args": {"frame_skip": 2}}`,
	} {
		if got, err := fromYAML(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestBadFilesNameTheLineAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"lerning_rate: 1":                          `c.yaml:2: unknown key "lerning_rate"; did you mean learning-rate?`,
		"gamma: 1.5":                               "c.yaml:2: gamma: 1.5 is out of range (0 to 1)",
		"gamma: 0,99":                              "without commas",
		"gamma: .nan":                              "not a number",
		"gamma:":                                   "not a number",
		"num-envs: 2.5":                            "not a whole number",
		"lr: 1e-4\nlearning_rate: 2e-4":            "already set on line 2",
		"hidden: {a: 1}":                           "not nested",
		"hidden: 64,0":                             "out of range",
		"activation: tan":                          "did you mean tanh?",
		"preset: clean":                            "did you mean cleanrl?",
		"env-args:\n\ta: 1":                        "indented with a tab",
		"gamma: [":                                 "not valid YAML",
		"---\ngamma: 1":                            "one YAML document",
		"exp-name: \"a\\e[2J\"":                    "control characters",
		"env-args: {frameskip: 1}":                 "did you mean frame_skip?",
		"batch-size: 1000":                         "not a multiple of num-steps",
		"batch-size: 512\nnum-envs: 3":             "leave one of them out",
		"minibatch-size: 1M":                       "more than the",
		"num-minibatches: 1M":                      "has only",
		"num-envs: 1M\nnum-steps: 1M":              "too large for memory",
		"log-std-init: 3":                          "between log-std-min",
		"wandb-project: team/project":              "a team goes in wandb-entity",
		"eval-interval: soon":                      "a time such as 30s",
		"schedule: 5":                              "must be a list",
		"schedule: [{lr: 0}]":                      "needs a step",
		"schedule:\n- {step: 5, num-envs: 2}":      "c.yaml:3: num-envs cannot change",
		"schedule: [{step: 5, gama: 2}]":           "did you mean gamma?",
		"schedule: [{step: 1M, total-steps: 100}]": "already at step",
	} {
		_, err := fromYAML("env: Hopper-v5\n" + text)
		expectBadInput(t, text, err, want)
	}
	_, err := fromYAML("env=Hopper-v5")
	expectBadInput(t, "env=", err, `"key: value"`)

	huge := filepath.Join(t.TempDir(), "huge.yaml")
	testenv.Must(t, os.WriteFile(huge, make([]byte, 5<<20), 0o600))
	_, err = settings.ReadBytes(huge)
	expectBadInput(t, "a huge file", err, "larger than a config may be")
}

func TestNamesAreUnique(t *testing.T) {
	names := slices.Sorted(slices.Values(settings.Names()))
	if len(slices.Compact(slices.Clone(names))) != len(names) {
		t.Errorf("a name is used twice in %v", names)
	}
}

func TestSeqLenFollowsTheLSTM(t *testing.T) {
	for words, want := range map[string]int{
		"env=Hopper-v5 lstm-hidden-size=64":                         16,
		"env=Hopper-v5 lstm-hidden-size=64 num-steps=100":           10,
		"env=Hopper-v5 lstm-hidden-size=64 seq-len=32":              32,
		"env=CartPoleNoVel-v1 lstm-hidden-size=off num-steps=100":   1,
		"env=Landmarks-v0 preset=teams num-steps=250 lstm-layers=2": 250,
	} {
		if c, err := settings.Resolve(testenv.Layer(words)); err != nil || c.ChunkLength() != want {
			t.Errorf("%s: got %d, want %d; %v", words, c.ChunkLength(), want, err)
		}
	}
	if _, err := settings.Resolve(testenv.Layer("env=Hopper-v5 lstm-hidden-size=64 num-steps=101")); err == nil {
		t.Error("chunks of one step were chosen silently")
	}
}

func expectRoundTrip(t *testing.T, want settings.Config) {
	t.Helper()
	layer, err := settings.ParseYAML("stored", want.YAML())
	testenv.Must(t, err)
	if got, err := settings.Restore(layer); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("%+v came back as %+v, %v", want, got, err)
	}
}

func TestAStoredConfigReadsBackExactly(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	texts := []string{"", "null", "a: b #c", `"q" \ 'r'`, "- x", "試験 ✓", "*a", "true", "[1, 2]", "1e3"}
	for range 100 {
		c := testenv.Config(t, "")
		for _, s := range settings.All() {
			for range rng.IntN(4) {
				if !strings.HasPrefix(s.Name, "log-std") && s.Name != "num-minibatches" {
					testenv.Must(t, s.Set(&c, s.Nudge(&c, rng.IntN(2) == 0)))
				}
			}
		}
		c.InitFrom = "final.safetensors"
		c.NumEnvs = max(c.NumEnvs, c.NumMinibatches)
		c.OneInstance = c.OneInstance && c.NumEnvs == 1 && !c.Async
		c.NumSteps *= max(c.SeqLen, 1) // Chunks must fit.
		c.Gamma = rng.Float64()
		c.LearningRate = rng.Float64() * 1e-7
		c.ExpName = texts[rng.IntN(len(texts))]
		c.SetEnvArg(envs.Arg{Key: "fail", Value: texts[rng.IntN(len(texts))]})
		expectRoundTrip(t, c)

		asJSON, err := json.Marshal(c)
		testenv.Must(t, err)
		if got, err := fromYAML(string(asJSON)); err != nil || !reflect.DeepEqual(got, c) {
			t.Fatalf("%s came back as %+v, %v", asJSON, got, err)
		}
	}
}

func TestNudges(t *testing.T) {
	for _, tt := range []struct{ name, from, down, up string }{
		{"lr", "3e-4", "0.0002", "0.0005"},
		{"lr", "0.00026", "0.0002", "0.0003"},
		{"ent-coef", "0", "0", "0.0001"},
		{"ent-coef", "1e-4", "0", "0.00015"},
		{"gamma", "0.99", "0.985", "0.993"},
		{"gamma", "1", "0.9999", "1"},
		{"target-kl", "off", "off", "0.005"},
		{"update-epochs", "1", "1", "2"},
		{"num-minibatches", "32", "16", "64"},
		{"norm-adv", "true", "off", "batch"},
		{"anneal-lr", "true", "false", "false"},
		{"save-interval", "30s", "20s", "50s"},
	} {
		var c settings.Config
		s := settings.Find(tt.name)
		testenv.Must(t, s.Set(&c, tt.from))
		if down, up := s.Nudge(&c, false), s.Nudge(&c, true); down != tt.down || up != tt.up {
			t.Errorf("%s from %s goes to %s and %s, want %s and %s", tt.name, tt.from, down, up, tt.down, tt.up)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("env: Hopper-v5\nlr: 3e-4\nhidden: [8, 8]\nenv-args: {frame_skip: 2}\n" +
		"schedule:\n- {step: 1k, ent-coef: 0.1, minibatch-size: 8}\n")
	f.Add("env: &a CartPole-v1\nexp-name: *a\nsave-interval: 1m30s\nbatch-size: 512")
	f.Fuzz(func(t *testing.T, text string) {
		c, err := fromYAML(text)
		if err == nil {
			expectRoundTrip(t, c)
		} else if !usage.Is(err) {
			t.Errorf("%v is not marked as bad input", err)
		}
	})
}
