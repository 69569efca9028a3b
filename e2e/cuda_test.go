//go:build e2e

package e2e

import (
	"bytes"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// These tests run on the driver's test double, which `make e2e` builds.

// buildDir holds the double, the toolkit's stub of the driver, and ppotui built with -tags cu.
func buildDir() string { return filepath.Join(scripts, "..", "build") }

func onDouble(t *testing.T) {
	t.Helper()
	sandbox(t)
	t.Setenv("LD_LIBRARY_PATH", filepath.Join(buildDir(), "double"))
}

// attempt runs a command that may fail, with more variables in its environment.
func attempt(variables, words string) (status int, stdout, stderr string) {
	return outcome(exec.Command(binary, strings.Fields(words)...), variables)
}

// These are PCI vendor ids.
const nvidia, amd = "0x10de", "0x1002"

// attemptWithCard is attempt on a machine whose PCI bus has only a graphics card of some vendor.
func attemptWithCard(vendor, variables, words string) (status int, stdout, stderr string) {
	const plugIn = `bus=/sys/bus/pci/devices && mount -t tmpfs none $bus && mkdir $bus/card &&
		echo "$0" >$bus/card/vendor && echo 0x030000 >$bus/card/class && exec "$@"`
	args := append([]string{"--mount", "sh", "-c", plugIn, vendor, binary}, strings.Fields(words)...)
	return outcome(exec.Command("unshare", args...), variables)
}

func outcome(command *exec.Cmd, variables string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), strings.Fields(variables)...), &out, &errs
	_ = command.Run() // The status tells.
	return command.ProcessState.ExitCode(), out.String(), errs.String()
}

// small makes updates of 256 steps, in 4 minibatches and 2 epochs.
const small = "--env Hopper-v5 --hidden 16 --num-envs 4 --num-steps 64 --num-minibatches 4 --update-epochs 2 --eval-interval off --num-eval-runs 2 "

func TestCartPoleLearnsThroughBothDrivers(t *testing.T) {
	onDouble(t)
	var returns []float64
	for _, program := range []string{binary, filepath.Join(buildDir(), "ppotui-cu")} {
		lines := decode[line](t, output(t, program, strings.Fields("--env CartPole-v1 --device cuda --hidden 32 --lr 5e-3 --update-epochs 4 --total-timesteps 120k --ui json")...))
		done := lines[len(lines)-1]
		if returns = append(returns, done.Metrics["charts/episodic_return_last100"]); done.Metrics["eval/avg_return"] < 475 {
			t.Errorf("%s ends with %v", program, done.Metrics)
		}
		if notes := journal(t, done.RunDir)[:4]; !strings.Contains(notes[3].Text, "training on cuda:0 test double") {
			t.Errorf("the journal has %v", notes)
		}
	}
	if returns[0] != returns[1] {
		t.Errorf("the two drivers end at %v", returns)
	}
}

func TestTheHostHasNoPartBetweenMinibatches(t *testing.T) {
	onDouble(t)
	t.Setenv("CUDA_DOUBLE_TRACE", "trace")
	ppotui(t, small+"--device cuda --recompute-adv=false --workers 1 --detach --paused --run-dir run")
	// update returns what the device does in one update, a letter for each thing.
	update := func() string {
		must(t, os.Truncate("trace", 0))
		ppotui(t, "ctl run step")
		trace, err := os.ReadFile("trace")
		must(t, err)
		var letters strings.Builder
		for l := range strings.Lines(string(trace)) {
			if l = strings.TrimSpace(l); l == "kernel adamW" {
				letters.WriteByte('A')
			} else if l[0] != 'k' {
				letters.WriteByte(l[0])
			}
		}
		return letters.String()
	}
	// The values; the rollout's six parts; for each epoch the control block and the
	// order, a graph, and the statistics; the weights and the two moments.
	const values, rollout, result = "udwudw", "uuuuuu", "dwdwdw"
	steady := values + rollout + strings.Repeat("uugAAAAdw", 2) + result
	update()
	if got := update(); got != steady {
		t.Errorf("an update does %s, want %s", got, steady)
	}
	ppotui(t, "ctl run set lr=1e-4 clip-coef=0.1 ent-coef=0.01 clip-vloss=true")
	if got := update(); got != steady {
		t.Errorf("after an edit of numbers, an update does %s", got)
	}
	ppotui(t, "ctl run set num-minibatches=2")
	if got := update(); strings.Count(got, "c") != 1 || strings.Count(got, "gAAdw") != 2 {
		t.Errorf("after an edit of a shape, an update does %s", got)
	}
}

func TestCheckpointsAndEditsCrossBetweenDevices(t *testing.T) {
	onDouble(t)
	const schedule = "schedule: [{step: 256, lr: 0.003, clip-coef: 0.05}, {step: 768, num-minibatches: 2, ent-coef: 0.1}]"
	must(t, os.WriteFile("edits.yaml", []byte(schedule), 0o600))
	const flags = small + "--total-timesteps 1024 --save-interval 2 "
	metrics := func(words string) (last map[string]float64) {
		for _, l := range decode[line](t, ppotui(t, words+" --ui json")) {
			if l.Event == "update" {
				last = l.Metrics
			}
		}
		return last
	}
	want := metrics(flags + "--config edits.yaml --device cpu --run-dir cpu")
	onGPU := metrics(flags + "--config edits.yaml --device cuda --run-dir gpu")
	if unedited := metrics(flags + "--device cuda"); unedited["losses/approx_kl"] > want["losses/approx_kl"]/2 {
		t.Fatalf("the edits make too little difference to tell: %v and %v", unedited, want)
	}
	for name, got := range map[string]map[string]float64{
		"the GPU":             onGPU,
		"the CPU and the GPU": metrics("resume cpu/checkpoints/step-512.safetensors --device cuda --run-dir a"),
		"the GPU and the CPU": metrics("resume gpu/checkpoints/step-512.safetensors --device cpu --run-dir b"),
	} {
		for _, tag := range []string{"losses/loss", "losses/approx_kl", "losses/value_loss", "losses/unclipped_grad_norm", "debug/action_std"} {
			if !(math.Abs(got[tag]/want[tag]-1) < 1e-3) {
				t.Errorf("on %s, %s ends at %v, want %v", name, tag, got[tag], want[tag])
			}
		}
	}
	if again := metrics("resume gpu/checkpoints/step-512.safetensors --workers 1 --run-dir c"); again["losses/loss"] != onGPU["losses/loss"] {
		t.Errorf("a resume on the GPU ends at %v, not %v", again["losses/loss"], onGPU["losses/loss"])
	}
}

func TestARecurrentPixelTeamResumesBitForBit(t *testing.T) {
	onDouble(t)
	const flags = "--env Landmarks-v0 --env-arg obs=pixels --env-arg agent_resolution=24 --share-policy=false --channels 4,5 --encoder-size 8 " +
		"--lstm-hidden-size 8 --hidden 8 --use-last-action-reward --time-limit 11 --num-envs 2 --num-steps 16 --seq-len 8 --num-minibatches 2 " +
		"--update-epochs 2 --total-timesteps 128 --save-interval 2 --eval-interval off --num-eval-runs 1 "
	// tensors returns a run's last weights, moments and states: all of its checkpoint after the header.
	tensors := func(run string) []byte {
		data, err := os.ReadFile(run + "/checkpoints/final.safetensors")
		must(t, err)
		return data[8+int(data[0])+int(data[1])<<8+int(data[2])<<16:]
	}
	norms := func(words string) (all []float64) {
		for _, l := range decode[line](t, ppotui(t, words+" --ui json")) {
			if l.Event == "update" {
				all = append(all, l.Metrics["losses/unclipped_grad_norm"])
			}
		}
		return all
	}
	onCPU := norms(flags + "--device cpu")
	t.Setenv("CUDA_DOUBLE_TRACE", "trace")
	if onGPU := norms(flags + "--device cuda --run-dir whole"); len(onGPU) != 4 || !(math.Abs(onGPU[3]/onCPU[3]-1) < 1e-3) {
		t.Errorf("the gradients' norms are %v, and on the CPU %v", onGPU, onCPU)
	}
	// The check records two epochs, and each learner one.
	if trace, _ := os.ReadFile("trace"); bytes.Count(trace, []byte("capture\n")) != 4 {
		t.Errorf("%d graphs were recorded", bytes.Count(trace, []byte("capture\n")))
	}
	if again := norms("resume whole/checkpoints/step-64.safetensors --run-dir resumed"); len(again) != 2 || !bytes.Equal(tensors("resumed"), tensors("whole")) {
		t.Errorf("after %d more updates, the resumed run's tensors differ", len(again))
	}
}

// large is enough work for auto to want a GPU, in one update.
const large = "--env Hopper-v5 --hidden 64,64 --num-envs 1 --num-steps 4096 --num-minibatches 1 --update-epochs 1 --total-timesteps 1 --num-eval-runs 1 --ui plain "

func TestAnUnusableGPUIsAnErrorOrAStatedFallBack(t *testing.T) {
	onDouble(t)
	for variables, want := range map[string]string{
		"LD_LIBRARY_PATH=": "no NVIDIA driver can be loaded",
		"LD_LIBRARY_PATH=" + filepath.Join(buildDir(), "stub"): "the toolkit's stub",
		"CUDA_DOUBLE_VERSION=11030":                            "too old: it supports CUDA 11.3, and ppotui needs CUDA 11.4",
		"CUDA_DOUBLE_DEVICES=0":                                "finds no GPU",
		"CUDA_DOUBLE_CAPABILITY=61":                            "needs compute capability 7.0",
		"CUDA_DOUBLE_MEMORY=1000":                              "out of memory",
		"CUDA_DOUBLE_MEMORY=11000000":                          "needs more than the 10.5 MiB that is free", // The check fits, and the run does not.
		"CUDA_DOUBLE_SPOIL=addParts":                           "computes wrongly: the gradient of actor.0.weight",
	} {
		status, _, said := attemptWithCard(nvidia, variables, large+"--device cuda --run-dir refused")
		wantStatus := 2
		if strings.Contains(want, "wrongly") {
			wantStatus = 1
		}
		if _, err := os.Stat("refused"); status != wantStatus || !strings.Contains(said, want) || strings.Count(said, "\n") != 1 || err == nil {
			t.Errorf("%s with --device cuda: status %d, %q", variables, status, said)
		}
		status, _, said = attemptWithCard(nvidia, variables, large)
		if status != 0 || !regexp.MustCompile("training on cpu .*a GPU would pay, but .*"+want).MatchString(said) {
			t.Errorf("%s with auto: status %d, %q", variables, status, said)
		}
	}
	if status, _, said := attempt("", large+"--device cuda:1"); status != 2 || !strings.Contains(said, "no such GPU: the driver finds 1") {
		t.Errorf("cuda:1 gives status %d, %q", status, said)
	}
}

func TestAMachineWithoutAnNVIDIAGPUGetsNoWarning(t *testing.T) {
	onDouble(t)
	const reason = "this machine has no NVIDIA GPU"
	// A cluster's nodes often share one image, with the driver or the toolkit's stub of it.
	for _, variables := range []string{
		"LD_LIBRARY_PATH=",
		"LD_LIBRARY_PATH=" + filepath.Join(buildDir(), "stub"),
		"CUDA_DOUBLE_DEVICES=0",
	} {
		for words, want := range map[string]string{large: reason, "doctor --python none": "not needed: " + reason} {
			status, stdout, stderr := attemptWithCard(amd, variables, words)
			if status != 0 || stderr != "" || !strings.Contains(stdout, want) {
				t.Errorf("%s %s: status %d\n%s%s", variables, words, status, stdout, stderr)
			}
		}
		status, _, stderr := attemptWithCard(amd, variables, large+"--device cuda")
		if status != 2 || !strings.Contains(stderr, "cannot train on cuda:0: "+reason) {
			t.Errorf("%s with --device cuda: status %d, %q", variables, status, stderr)
		}
	}
	status, _, stderr := attemptWithCard(amd, "LD_LIBRARY_PATH=", "bench --sizes 1")
	if status != 0 || stderr != "" {
		t.Errorf("bench: status %d, %q", status, stderr)
	}
}

func TestTheOldestSupportedDriverTrains(t *testing.T) {
	onDouble(t)
	status, stdout, stderr := attempt("CUDA_DOUBLE_VERSION=11040", small+"--device cuda --total-timesteps 256 --ui plain")
	if status != 0 || !strings.Contains(stdout, "training on cuda:0") {
		t.Errorf("status %d\n%s%s", status, stdout, stderr)
	}
}

func TestAutoTakesTheGPUOnlyWhenItPays(t *testing.T) {
	onDouble(t)
	for words, want := range map[string]string{
		large:                          "training on cuda:0 test double: a minibatch is",
		large + "--num-minibatches 32": "MFLOP, too little for a GPU",
	} {
		if got := ppotui(t, words); !strings.Contains(got, want) {
			t.Errorf("%q is missing from\n%s", want, got)
		}
	}
}

func TestAutoCountsTheAgentsThatShareANetwork(t *testing.T) {
	onDouble(t)
	// For one agent, both a minibatch and a step's actions are too little work. For four they are enough.
	const team = "--env Landmarks-v0 --env-arg num_agents=4 --preset cleanrl --hidden 128,128 --num-envs 256 --num-steps 1 --num-minibatches 1 " +
		"--update-epochs 1 --total-timesteps 1 --num-eval-runs 1 --workers 1 --ui plain "
	got := ppotui(t, team+"--share-policy=false")
	if !strings.Contains(got, "too little for a GPU") {
		t.Errorf("with a network for each agent, it says\n%s", got)
	}
	t.Setenv("CUDA_DOUBLE_TRACE", "trace")
	got = ppotui(t, team+"--share-policy")
	if !strings.Contains(got, "training on cuda:0") {
		t.Errorf("with a shared network, it says\n%s", got)
	}
	// The actor's three layers bring back 2 means for each of 1,024 agents.
	trace, err := os.ReadFile("trace")
	must(t, err)
	if !regexp.MustCompile(`(kernel dense\n){3}download 8192\n`).Match(trace) {
		t.Error("the actions were not chosen on the GPU")
	}
}

func TestALargeBatchOfEnvironmentsActsOnTheGPU(t *testing.T) {
	onDouble(t)
	const flags = "--env CartPole-v1 --hidden 128,128 --num-envs 1000 --num-steps 2 --num-minibatches 1 --update-epochs 1 --total-timesteps 1 --ui json "
	loss := func(words string) float64 {
		for _, l := range decode[line](t, ppotui(t, flags+words)) {
			if l.Event == "update" {
				return l.Metrics["losses/loss"]
			}
		}
		return math.NaN()
	}
	onCPU, one := loss("--device cpu"), loss("--workers 1")
	t.Setenv("CUDA_DOUBLE_TRACE", "trace")
	if three := loss("--workers 3"); one != three || !(math.Abs(one/onCPU-1) < 1e-4) {
		t.Errorf("the loss is %v with one worker, %v with three, and %v on the CPU", one, three, onCPU)
	}
	// Each step is one trip for all workers. It sends up 1,000 observations of 4 floats,
	// and brings back 2 logits for each.
	if trace, _ := os.ReadFile("trace"); len(regexp.MustCompile(`upload 16000\n(kernel dense\n){3}download 8000\n`).FindAll(trace, -1)) != 2 {
		t.Error("the actions were not chosen on the GPU")
	}
}

func TestEverySpoiledKernelIsCaught(t *testing.T) {
	onDouble(t)
	ptx, err := os.ReadFile(filepath.Join(scripts, "../model/device/cuda/kernels.ptx"))
	must(t, err)
	kernels := regexp.MustCompile(`\.entry (\w+)\(`).FindAllSubmatch(ptx, -1)
	for _, kernel := range kernels {
		t.Run(string(kernel[1]), func(t *testing.T) {
			t.Parallel()
			if status, report, _ := attempt("CUDA_DOUBLE_SPOIL="+string(kernel[1]), "doctor"); status != 1 || !strings.Contains(report, "test double: FAILED") {
				t.Errorf("without it, doctor gives status %d:\n%s", status, report)
			}
		})
	}
	if report := ppotui(t, "doctor"); len(kernels) == 0 || !strings.Contains(report, "cuda:0 test double: right") || !strings.Contains(report, "8 GiB, 42% busy") {
		t.Errorf("doctor says\n%s", report)
	}
}

func TestADeviceErrorEndsTheRunWithItsCheckpointWhole(t *testing.T) {
	onDouble(t)
	const flags = small + "--device cuda --total-timesteps 2048 --save-interval 2 --ui plain --run-dir "
	// The check takes one graph, and each update two, so this is in the sixth update.
	if status, _, said := attempt("CUDA_DOUBLE_FAIL_AT=12", flags+"run"); status != 1 || !strings.Contains(said, "cuda:0 test double failed: a kernel touched") {
		t.Errorf("status %d, %q", status, said)
	}
	if s := status(t, "run"); s.State != "failed" || s.Step != 4*256 {
		t.Errorf("the run is %+v", s)
	}
	if got, want := train(t, "resume run"), train(t, flags+"whole"); got.Metrics["eval/avg_return"] != want.Metrics["eval/avg_return"] {
		t.Errorf("resumed it ends as %+v, and unbroken as %+v", got, want)
	}
}

func TestTheScreenShowsTheGPU(t *testing.T) {
	onDouble(t)
	s := newTerminal(t, 120, 40)
	s.enter("ppotui --device cuda --run-dir run " + small)
	s.shows("● training +cuda:0 test double", `gpu 42% .* / 8 GiB`, "as asked")
	s.press("q", "y")
	s.isUsable()
}

func TestTheGPUCheckScriptRuns(t *testing.T) {
	sandbox(t)
	// Only its eager timing can run without a GPU.
	got := output(t, "python", filepath.Join(scripts, "../bench/torch_update.py"), "--binary", binary, "--device", "cpu", "--sizes", "1")
	if !regexp.MustCompile(`64,64 +64 +[\d.]+ +[\d.]+ +[\d.]+x`).MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

func TestAsyncActsOnTheGPUBesideTheLearner(t *testing.T) {
	onDouble(t)
	// So many environments and weights have the GPU choose the actions too.
	const run = "--env Hopper-v5 --async --hidden 256,256 --num-envs 256 --num-steps 1 --num-minibatches 1 --update-epochs 1 --recompute-adv=false " +
		"--total-timesteps 768 --eval-interval off --num-eval-runs 1 --ui json --device "
	onGPU, onCPU := lastUpdate(decode[line](t, ppotui(t, run+"cuda"))), lastUpdate(decode[line](t, ppotui(t, run+"cpu")))
	for _, tag := range []string{"losses/value_loss", "losses/unclipped_grad_norm"} {
		if got, want := onGPU.Metrics[tag], onCPU.Metrics[tag]; !(math.Abs(got-want) < 1e-3*want) {
			t.Errorf("%s is %v on the GPU, and %v on the CPU", tag, got, want)
		}
	}
}
