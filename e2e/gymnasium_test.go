//go:build e2e

package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func TestStepsAgreeWithGymnasium(t *testing.T) {
	for _, tt := range []struct {
		env            string
		steps          string
		trainedReturn  float64
		randomEpisodes int
	}{
		{"Hopper-v5", "600k", 1000, 800},
		{"Walker2d-v5", "600k", 1000, 800},
		{"HalfCheetah-v5", "600k", 1000, 10},
		{"CartPole-v1", "200k", 475, 600},
	} {
		t.Run(tt.env, func(t *testing.T) {
			sandbox(t)
			done := train(t, "--run-dir run --keep-last off --env "+tt.env+" --total-timesteps "+tt.steps)
			if got := done.Metrics["eval/avg_return"]; got < tt.trainedReturn {
				t.Errorf("the trained policy returns only %v", got)
			}
			for policy, args := range map[string]string{
				"random":  fmt.Sprint("run/checkpoints/step-0.safetensors --stochastic --episodes ", tt.randomEpisodes),
				"trained": "run --episodes 40",
			} {
				ppotui(t, "eval --record steps.jsonl "+args)
				got := decode[struct {
					Steps, Endings int
					Obs, Reward    float64
				}](t, python(t, "replay.py", tt.env, "steps.jsonl"))[0]
				t.Logf("%s policy: largest error %.0e in observation and %.0e in reward", policy, got.Obs, got.Reward)
				if got.Steps != 10_000 || got.Endings != 0 || got.Obs > 1e-4 || got.Reward > 1e-4 {
					t.Errorf("%s policy: got %+v", policy, got)
				}
			}
		})
	}
}

func TestPyTorchActsTheSameFromACheckpoint(t *testing.T) {
	sandbox(t)
	train(t, "--run-dir run --env Hopper-v5 --total-timesteps 50k")
	ppotui(t, "eval run --episodes 2 --record steps.jsonl")
	worst, err := strconv.ParseFloat(strings.TrimSpace(python(t, "act_from_checkpoint.py", "run/checkpoints/final.safetensors", "steps.jsonl")), 64)
	if err != nil || !(worst < 1e-5) {
		t.Errorf("the actions differ by %v; %v", worst, err)
	}
}
