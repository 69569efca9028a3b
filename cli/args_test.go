package cli

import (
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
)

func resolve(args []string) (settings.Config, trainOptions, error) {
	var o trainOptions
	var layer settings.Layer
	if err := parse(app{stdout: io.Discard}, commands()[0], args, &o, &layer); err != nil {
		return settings.Config{}, o, err
	}
	layer.EnvArgs = o.EnvArgs.list()
	c, err := settings.Resolve(layer)
	return c, o, err
}

func TestFlagsReadAsPeopleTypeThem(t *testing.T) {
	want, wantOptions, err := resolve(strings.Fields(
		"--env Hopper-v5 --total-timesteps 1000000 --seed 10 --anneal-lr=false --clip-vloss=true " +
			"--hidden 32,16 --channels 4,8 --log-std-init=-1 --env-arg frame_skip=2 --paused --run-dir x"))
	testenv.Must(t, err)
	for _, words := range []string{
		"--env-id=Hopper-v5 --total_timesteps 1e6 --seed 010 --anneal-lr False --clip-vloss " +
			"--hidden 32 16 --channels 4 8 --log-std-init -1 --env_arg=frame_skip=2 --paused True --run_dir=x",
		"--run-dir x --paused --env_name Hopper-v5 --total-steps=1M --seed 3 --seed 10 --no-anneal-lr " +
			"--clip_vloss 1 --hidden [32,16] --channels [4,8] -log-std-init -1.0 --env-arg frame_skip=2 --no-detach",
	} {
		got, options, err := resolve(strings.Fields(words))
		if err != nil || !reflect.DeepEqual(got, want) || !reflect.DeepEqual(options, wantOptions) {
			t.Errorf("%s: got %+v, %+v, %v", words, got, options, err)
		}
	}
}

func TestBadInputIsOneClearLineAndCreatesNothing(t *testing.T) {
	sandbox(t)
	testenv.Must(t, os.WriteFile("c.yaml", []byte("env: Hopper-v5\ngama: 1\n"), 0o600))
	for words, want := range map[string]string{
		"":                                                 "add --env",
		"--env Hoper-v5":                                   `unknown environment "Hoper-v5"; did you mean Hopper-v5?`,
		"--env Hoper-v5 --detach":                          "did you mean Hopper-v5?",
		"--env Hopper-v5 --learning-rat 1":                 "did you mean --learning-rate?",
		"--env Hopper-v5 --rundir x":                       "did you mean --run-dir?",
		"--env Hopper-v5 --no-seed":                        "unknown flag",
		"--env Hopper-v5 --gamma 2":                        "gamma: 2 is out of range (0 to 1)",
		"--env Hopper-v5 --gamma":                          "--gamma needs a value",
		"--env --gamma 1":                                  "--env needs a value",
		"--env Hopper-v5 --anneal-lr maybe":                "maybe",
		"--env Hopper-v5 --env-arg frame_skip":             "KEY=VALUE",
		"--env Hopper-v5 --env-arg skip=2":                 "did you mean frame_skip?",
		"--env Hopper-v5 --ui jsn":                         "did you mean json?",
		"--env Hopper-v5 --ui tui":                         "needs a terminal",
		"--env Hopper-v5 --device gpu":                     "choose auto, cpu, cuda or cuda:N",
		"--env Hopper-v5 --device cuda --backend gorgonia": "runs on the CPU",
		"--env Hopper-v5 --device cuda:999":                "cannot train on cuda:999",
		"--env Hopper-v5 --num-envs 1M --num-steps 1M":     "too large for memory",
		"--env Hopper-v5 --run-dir c.yaml/x":               "creating the run directory",
		"--config c.yaml":                                  `c.yaml:2: unknown key "gama"; did you mean gamma?`,
		"--env Hopper-v5 --no-cuda":                        "--device cpu",
		"--env Hopper-v5 --save_model":                     "every run saves checkpoints",
		"--env Hopper-v5 --torch-deterministic False":      "leave it out",
		"--config none.yaml":                               "no such file",
		"resum x":                                          "did you mean resume?",
		"resume":                                           "RUN|CHECKPOINT is required",
		"resume nothing":                                   "no run or checkpoint at nothing",
		"resume nothing --detach":                          "no run or checkpoint at nothing",
		"resume .":                                         "not a run directory",
		"eval c.yaml":                                      "not a safetensors file",
		"eval x --gamma 1":                                 "unknown flag",
		"eval x --episodes many":                           "not a number",
		"attach":                                           "no run to attach to",
		"ctl x paws":                                       "did you mean pause?",
		"ctl x set lr":                                     "KEY=VALUE",
		"ctl x rollback":                                   "needs a checkpoint",
		"ctl x stop now":                                   `does not take "now"`,
		"watch . --once":                                   "no TensorBoard event files",
		"ls nothing":                                       "no such file",
	} {
		o := try(words)
		if o.status != 2 || o.stdout != "" || !strings.Contains(o.stderr, want) || strings.Count(o.stderr, "\n") != 1 {
			t.Errorf("%s: got %+v, want %q", words, o, want)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 1 {
		t.Errorf("the directory now holds %v", entries)
	}
}

func TestHelpFitsATerminalAndNamesEverything(t *testing.T) {
	main := ppotui(t, "--help")
	for _, name := range settings.Names() {
		if !strings.Contains(main, "--"+name) {
			t.Errorf("--%s is missing", name)
		}
	}
	for _, c := range commands() {
		text := ppotui(t, "help "+c.name)
		for line := range strings.Lines(text) {
			if len(line) > 81 {
				t.Errorf("%s's help has the long line %q", c.name, line)
			}
		}
		if !strings.Contains(main, c.synopsis) || !strings.Contains(text, c.synopsis) {
			t.Errorf("%s is missing", c.name)
		}
	}
}

func FuzzArguments(f *testing.F) {
	f.Add("--env Hopper-v5 --no-anneal-lr --hidden 8 8 --env-arg a=b --paused True -- x")
	f.Fuzz(func(t *testing.T, words string) {
		if _, _, err := resolve(strings.Split(words, " ")); err != nil && !usage.Is(err) && !errors.Is(err, errHelped) {
			t.Errorf("%v is not marked as bad input", err)
		}
	})
}
