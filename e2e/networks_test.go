//go:build e2e

package e2e

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestPyTorchActsTheSameFromACheckpoint(t *testing.T) {
	const memory = " --lstm-hidden-size 24 --lstm-layers 2 --encoder-size 20 --hidden 16 --num-envs 4 --num-steps 64" +
		" --seq-len 16 --num-minibatches 4 --update-epochs 2 --lr 1e-3 --total-timesteps 2048" +
		" --eval-interval off --num-eval-runs 1"
	const pixels = "--env Landmarks-v0 --env-arg obs=pixels --env-arg time_till_end=true --channels 8,16,12" +
		" --time-limit 40 --use-last-action-reward=false --share-policy=false"
	for _, tt := range []struct{ name, training, acting string }{
		{"perceptron", "--env Hopper-v5 --total-timesteps 50k", ""},
		{"recurrent", "--env PendulumNoVel-v1 --use-last-action-reward" + memory, "--bound 2 --use-last-action-reward"},
		{"convolutional", pixels + memory, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			sandbox(t)
			train(t, tt.training+" --run-dir run")
			ppotui(t, "eval run --episodes 2 --record steps.jsonl")
			args := strings.Fields("run/checkpoints/final.safetensors steps.jsonl " + tt.acting)
			printed := python(t, "act_from_checkpoint.py", args...)
			worst, err := strconv.ParseFloat(strings.TrimSpace(printed), 64)
			must(t, err)
			t.Logf("the actions differ by %v", worst)
			if !(worst < 1e-5) {
				t.Error("that is too much")
			}
		})
	}
}

func TestTheNetworksBenchmarkRuns(t *testing.T) {
	script := inCheckout("bench/networks.py")
	got := output(t, "python", script, "--networks", "recurrent", "--rounds", "1", "--seconds", "0.01")
	if !regexp.MustCompile(`(?s)ratio, masked +[\d.]+.*ratio, fused +[\d.]+`).MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}
