package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/internal/testenv"
)

func TestFineTuningTakesOverWhatTheSourceHad(t *testing.T) {
	sandbox(t)
	ppotui(t, tiny+"--activation relu --env-arg gravity=5 --run-dir source")
	words := "--init-from source --preset finetune --env-arg mass_scale=2 --total-timesteps 1280 --run-dir run --ui json"
	lines := decode(t, ppotui(t, words))
	last := lines[slices.IndexFunc(lines, func(l line) bool { return l.Event == "update" && l.Step == 1280 })]
	s := status(t)
	for name, want := range map[string]string{
		"env":           "Hopper-v5",
		"activation":    "relu",
		"num-steps":     "64",
		"update-epochs": "1",
		"init-from":     "/source/checkpoints/final.safetensors",
	} {
		if got := strings.Trim(string(s.Settings[name]), `"`); !strings.HasSuffix(got, want) {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	config, err := os.ReadFile("run/config.yaml")
	kl := last.Metrics["losses/kl_divergence"]
	hasArgs := strings.Contains(string(config), "gravity") && strings.Contains(string(config), "mass_scale")
	if err != nil || kl == nil || *kl <= 0 || !hasArgs {
		t.Errorf("got the KL %v and the config\n%s", kl, config)
	}

	ppotui(t, "--config run/config.yaml --run-dir again")
	if !slices.Equal(weights(t, "again"), weights(t, "run")) {
		t.Error("the config does not repeat the run")
	}
	testenv.Must(t, os.RemoveAll("source"))
	ppotui(t, "resume run --total-timesteps 2560 --kl-coef 1")
}

func TestAResumeMayRepeatItsSource(t *testing.T) {
	sandbox(t)
	const short = tiny + "--total-timesteps 128 "
	ppotui(t, short+"--run-dir runs/source")
	ppotui(t, short+"--run-dir other")
	ppotui(t, short+"--init-from runs/source --run-dir run")
	testenv.Must(t, os.Symlink("runs/source", "link"))
	for _, same := range []string{
		"runs/source",
		"./runs/source/",
		"source",
		"link",
		"runs/source/checkpoints/final.safetensors",
	} {
		ppotui(t, "resume run --init-from "+same)
	}
	for _, another := range []string{"other", "nowhere", "runs", "runs/source/checkpoints/step-0.safetensors"} {
		o := try("resume run --init-from " + another)
		if o.status != 2 || !strings.Contains(o.stderr, "init-from cannot change on resume") {
			t.Errorf("%s: %+v", another, o)
		}
	}
	if o := try("resume other --init-from runs/source"); o.status != 2 {
		t.Errorf("a run from scratch took a source: %+v", o)
	}
	testenv.Must(t, os.RemoveAll("runs"))
	ppotui(t, "resume run --pretrained runs/source --total-timesteps 256")
}

func TestFineTuningRefusesBadInput(t *testing.T) {
	sandbox(t)
	ppotui(t, tiny+"--total-timesteps 128 --run-dir source")
	for words, want := range map[string]string{
		"--init-from nowhere": "init-from: there is no run or checkpoint at nowhere",
		"--init-from source --env Walker2d-v5": "a policy for Hopper-v5 does not fit Walker2d-v5: " +
			"the checkpoint's actor.0.weight has shape [16 11]",
		"--init-from source --hidden 32":    "has hidden 16, not 32",
		"--init-from source --no-norm-obs":  "has norm-obs true, not false",
		"--env Hopper-v5 --preset finetune": "add --init-from",
		"--env Hopper-v5 --kl-coef 0.1":     "need a policy to stay near",
	} {
		if o := try(words); o.status != 2 || !strings.Contains(o.stderr, want) {
			t.Errorf("%s: %+v", words, o)
		}
	}
	if runs, _ := filepath.Glob("runs/*"); runs != nil {
		t.Errorf("%v were created", runs)
	}
}
