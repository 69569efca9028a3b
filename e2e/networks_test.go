//go:build e2e

package e2e

import (
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestPyTorchActsTheSameWithMemoryAndImages(t *testing.T) {
	const memory = " --lstm-hidden-size 24 --lstm-layers 2 --encoder-size 20 --hidden 16 --num-envs 4 --num-steps 64 --seq-len 16" +
		" --num-minibatches 4 --update-epochs 2 --lr 1e-3 --total-timesteps 2048 --eval-interval off --num-eval-runs 1 --run-dir run"
	for _, tt := range []struct{ name, training, acting string }{
		{"recurrent", "--env PendulumNoVel-v1 --use-last-action-reward", "--bound 2 --use-last-action-reward"},
		{"convolutional", "--env Landmarks-v0 --env-arg obs=pixels --env-arg time_till_end=true --channels 8,16,12 --time-limit 40" +
			" --use-last-action-reward=false --share-policy=false", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			sandbox(t)
			train(t, tt.training+memory)
			ppotui(t, "eval run --episodes 2 --record steps.jsonl")
			printed := python(t, "act_from_checkpoint.py", strings.Fields("run/checkpoints/final.safetensors steps.jsonl "+tt.acting)...)
			worst, err := strconv.ParseFloat(strings.TrimSpace(printed), 64)
			if t.Logf("the actions differ by %v", worst); err != nil || !(worst < 1e-5) {
				t.Errorf("that is too much; %v", err)
			}
		})
	}
}

func TestTheNetworksBenchmarkRuns(t *testing.T) {
	got := output(t, "python", filepath.Join(scripts, "../bench/networks.py"), "--networks", "recurrent", "--rounds", "1", "--seconds", "0.01")
	if !regexp.MustCompile(`(?s)ratio, masked +[\d.]+.*ratio, fused +[\d.]+`).MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}
