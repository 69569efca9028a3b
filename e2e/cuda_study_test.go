//go:build e2e

package e2e

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// devicesOf returns the devices that the runs under a pattern have trained on, once each.
func devicesOf(t *testing.T, pattern string) (devices []string) {
	t.Helper()
	runs, _ := filepath.Glob(pattern)
	placed := regexp.MustCompile(`^training on (cpu|cuda:\d)`)
	for _, run := range runs {
		for _, note := range journal(t, run) {
			if match := placed.FindStringSubmatch(note.Text); match != nil {
				devices = append(devices, match[1])
			}
		}
	}
	slices.Sort(devices)
	return slices.Compact(devices)
}

func TestASweepSpreadsOverGPUsOfOneModel(t *testing.T) {
	onDouble(t)
	t.Setenv("CUDA_DOUBLE_DEVICES", "3")
	t.Setenv("CUDA_DOUBLE_OTHER_MODEL", "1")
	const small = "--env CartPole-v1 --total-timesteps 1 --num-envs 1 --num-steps 16 --num-minibatches 1 " +
		"--update-epochs 1 --optimizer adamw --hidden 4 --num-eval-runs 1 --ui plain --seeds 2 --jobs 2 "
	twoSizes := strings.Replace(large, "--hidden 64,64", "--vary hidden=[4],[64,64]", 1) +
		"--optimizer adamw --seeds 1 --jobs 2"
	for dir, test := range map[string]struct {
		words string
		want  []string
	}{
		// Alone, the smaller network would stay on the CPU.
		"auto":  {twoSizes, []string{"cuda:0", "cuda:2"}},
		"small": {small, []string{"cpu"}},
		"any":   {small + "--device cuda", []string{"cuda:0", "cuda:2"}},
		"named": {small + "--device cuda:1", []string{"cuda:1"}},
	} {
		ppotui(t, "sweep "+test.words+" --run-dir "+dir)
		if got := devicesOf(t, dir+"/*/seed-*"); !slices.Equal(got, test.want) {
			t.Errorf("%s: the runs trained on %v, want %v", dir, got, test.want)
		}
	}

	t.Setenv("CUDA_DOUBLE_DEVICES", "1")
	t.Setenv("CUDA_DOUBLE_OTHER_MODEL", "0")
	ppotui(t, "sweep auto --ui plain") // It has nothing left to train.
	expectExit(t, "sweep auto --seeds 2 --ui plain", 2, `train on the GPU "test double", and this machine has none`)
}

func TestATuningKeepsToItsBaselinesDevice(t *testing.T) {
	onDouble(t)
	// Alone, a trial with one minibatch would take the GPU.
	ppotui(t, "tune --env Hopper-v5 --hidden 64,64 --num-envs 1 --num-steps 4096 --update-epochs 1 --num-eval-runs 1 "+
		"--total-timesteps 4096 --vary num-minibatches=1,4 --only-varied --budget 3m --jobs 1 --detach --run-dir tuning")
	defer ppotui(t, "ctl tuning stop")
	eventually(t, func() string {
		configs, _ := filepath.Glob("tuning/trials/*/config.yaml")
		for _, config := range configs {
			if !bytes.Contains(readFile(t, config), []byte("num-minibatches: 1\n")) {
				continue
			}
			awaitText(t, filepath.Join(filepath.Dir(config), "journal.jsonl"), "training on cpu")
			return ""
		}
		return "no trial has one minibatch"
	})
}
