//go:build e2e

package e2e

import (
	"bytes"
	endian "encoding/binary"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// These tests run on the driver's test double. `make e2e` builds it, and ppotui with -tags cu,
// and links the toolkit's stub of the driver.

func onDouble(t *testing.T) {
	t.Helper()
	sandbox(t)
	t.Setenv("LD_LIBRARY_PATH", inCheckout("build/double"))
}

// These are PCI vendor ids.
const nvidia, amd = "0x10de", "0x1002"

// attemptWithCard is attempt on a machine whose PCI bus has only a graphics card of some vendor.
func attemptWithCard(vendor, variables, words string) result {
	const plugIn = `bus=/sys/bus/pci/devices && mount -t tmpfs none $bus && mkdir $bus/card &&
		echo "$0" >$bus/card/vendor && echo 0x030000 >$bus/card/class && exec "$@"`
	args := append([]string{"--mount", "sh", "-c", plugIn, vendor, binary}, strings.Fields(words)...)
	return resultOf(exec.Command("unshare", args...), variables)
}

func TestCartPoleLearnsThroughBothDrivers(t *testing.T) {
	onDouble(t)
	var returns []float64
	for _, program := range []string{binary, inCheckout("build/ppotui-cu")} {
		printed := output(t, program, strings.Fields(quickCartPole+"--device cuda --ui json")...)
		done := last(decode[line](t, printed))
		returns = append(returns, done.Metrics[recentReturn])
		if done.Metrics[evalReturn] < 475 {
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
	ppotui(t, small+"--device cuda --optimizer adamw --recompute-adv=false --workers 1 --detach --paused --run-dir run")
	// update returns what the device does in one update, as letters: upload, download, wait, capture,
	// graph, and A for an Adam step. Other kernels are left out.
	update := func() string {
		must(t, os.Truncate("trace", 0))
		ctl(t, "run", "step")
		var letters strings.Builder
		for l := range strings.Lines(string(readFile(t, "trace"))) {
			if l == "kernel adamW\n" {
				letters.WriteByte('A')
			} else if !strings.HasPrefix(l, "kernel") {
				letters.WriteByte(l[0])
			}
		}
		return letters.String()
	}
	// The values; the rollout's seven parts; for each epoch the control block and the
	// order, a graph, and the statistics; the weights and the two moments.
	const values, rollout, result = "udwudw", "uuuuuuu", "dddw"
	steady := values + rollout + strings.Repeat("uugAAAAdw", 2) + result
	update()
	got := update()
	if got != steady {
		t.Errorf("an update does %s, want %s", got, steady)
	}
	ctl(t, "run", "set lr=1e-4 clip-coef=0.1 ent-coef=0.01 clip-vloss=true")
	got = update()
	if got != steady {
		t.Errorf("after an edit of numbers, an update does %s", got)
	}
	ctl(t, "run", "set num-minibatches=2")
	got = update()
	if strings.Count(got, "c") != 1 || strings.Count(got, "gAAdw") != 2 {
		t.Errorf("after an edit of a shape, an update does %s", got)
	}
}

func TestCheckpointsAndEditsCrossBetweenDevices(t *testing.T) {
	onDouble(t)
	const schedule = "schedule: [{step: 256, lr: 0.003, clip-coef: 0.05}, {step: 768, num-minibatches: 2, ent-coef: 0.1}]"
	must(t, os.WriteFile("edits.yaml", []byte("lr: 3e-4\n"+schedule), 0o600))
	const flags = small + "--total-timesteps 1024 --save-interval 2 "
	metrics := func(words string) map[string]float64 { return lastUpdate(trainLines(t, words)) }
	want := metrics(flags + "--config edits.yaml --device cpu --run-dir cpu")
	onGPU := metrics(flags + "--config edits.yaml --device cuda --run-dir gpu")
	unedited := metrics(flags + "--lr 3e-4 --device cuda")
	if unedited[approxKL] > want[approxKL]/2 {
		t.Fatalf("the edits make too little difference to tell: %v and %v", unedited, want)
	}
	for name, got := range map[string]map[string]float64{
		"the GPU":             onGPU,
		"the CPU and the GPU": metrics("resume cpu/checkpoints/step-512.safetensors --device cuda --run-dir a"),
		"the GPU and the CPU": metrics("resume gpu/checkpoints/step-512.safetensors --device cpu --run-dir b"),
	} {
		for _, tag := range []string{"losses/loss", approxKL, "losses/value_loss", gradientNorm, "debug/action_std"} {
			if !near(got[tag], want[tag], 1e-3) {
				t.Errorf("on %s, %s ends at %v, want %v", name, tag, got[tag], want[tag])
			}
		}
	}
	again := metrics("resume gpu/checkpoints/step-512.safetensors --workers 1 --run-dir c")
	if again["losses/loss"] != onGPU["losses/loss"] {
		t.Errorf("a resume on the GPU ends at %v, not %v", again["losses/loss"], onGPU["losses/loss"])
	}
}

func TestARecurrentPixelTeamResumesBitForBit(t *testing.T) {
	onDouble(t)
	const flags = "--env Landmarks-v0 --env-arg obs=pixels --env-arg agent_resolution=24 --share-policy=false " +
		"--channels 4,5 --encoder-size 8 --lstm-hidden-size 8 --hidden 8 --use-last-action-reward --time-limit 11 " +
		"--num-envs 2 --num-steps 16 --seq-len 8 --num-minibatches 2 --update-epochs 2 " +
		"--total-timesteps 128 --save-interval 2 --eval-interval off --num-eval-runs 1 "
	// tensors returns a run's last weights, moments and states: all of its checkpoint after the header.
	tensors := func(run string) []byte {
		data := readFile(t, run+"/checkpoints/final.safetensors")
		headerLength := endian.LittleEndian.Uint64(data)
		return data[8+headerLength:]
	}
	norms := func(words string) (all []float64) {
		for _, update := range only("update", trainLines(t, words)) {
			all = append(all, update.Metrics[gradientNorm])
		}
		return all
	}
	onCPU := norms(flags + "--device cpu")
	t.Setenv("CUDA_DOUBLE_TRACE", "trace")
	onGPU := norms(flags + "--device cuda --run-dir whole")
	if len(onGPU) != 4 || !near(onGPU[3], onCPU[3], 1e-3) {
		t.Errorf("the gradients' norms are %v, and on the CPU %v", onGPU, onCPU)
	}
	// The check records ten sets of products and two epochs, and each learner an epoch.
	if graphs := bytes.Count(readFile(t, "trace"), []byte("capture\n")); graphs != 14 {
		t.Errorf("%d graphs were recorded", graphs)
	}
	again := norms("resume whole/checkpoints/step-64.safetensors --run-dir resumed")
	if len(again) != 2 || !bytes.Equal(tensors("resumed"), tensors("whole")) {
		t.Errorf("after %d more updates, the resumed run's tensors differ", len(again))
	}
}

// large is enough work for auto to want a GPU, in one update.
const large = "--env Hopper-v5 --hidden 64,64 --num-envs 1 --num-steps 4096 --num-minibatches 1 --update-epochs 1 " +
	"--total-timesteps 1 --num-eval-runs 1 --ui plain "

func TestAnUnusableGPUIsAnErrorOrAStatedFallBack(t *testing.T) {
	onDouble(t)
	for _, tt := range []struct {
		variables string
		status    int
		want      string
	}{
		{"LD_LIBRARY_PATH=", 2, "no NVIDIA driver can be loaded"},
		{"LD_LIBRARY_PATH=" + inCheckout("build/stub"), 2, "the toolkit's stub"},
		{"CUDA_DOUBLE_VERSION=11030", 2, "too old: it supports CUDA 11.3, and ppotui needs CUDA 11.4"},
		{"CUDA_DOUBLE_DEVICES=0", 2, "finds no GPU"},
		{"CUDA_DOUBLE_CAPABILITY=61", 2, "needs compute capability 7.0"},
		{"CUDA_DOUBLE_MEMORY=1000", 2, "out of memory"},
		{"CUDA_DOUBLE_SPOIL=addLossParts", 1, "computes wrongly: the count of samples"},
	} {
		got := attemptWithCard(nvidia, tt.variables, large+"--device cuda --run-dir refused")
		if !got.endedWith(tt.status, tt.want) || strings.Count(got.stderr, "\n") != 1 || exists("refused") {
			t.Errorf("%s with --device cuda: %v", tt.variables, got)
		}
		got = attemptWithCard(nvidia, tt.variables, large)
		fallBack := regexp.MustCompile("training on cpu .*a GPU would pay, but .*" + tt.want)
		if got.status != 0 || !fallBack.MatchString(got.stderr) {
			t.Errorf("%s with auto: %v", tt.variables, got)
		}
	}
	expectExit(t, large+"--device cuda:1", 2, "no such GPU: the driver finds 1")
}

func TestARunThatOutgrowsAGPUWhoseCheckFitsSaysWhatIsFree(t *testing.T) {
	onDouble(t)
	const variables, want = "CUDA_DOUBLE_MEMORY=60000000", "needs more than the 57.2 MiB that is free"
	const flags = large + "--env Humanoid-v5 --num-envs 8 --num-minibatches 16 " // Its observations take 46 MB.
	got := attemptWithCard(nvidia, variables, flags+"--device cuda --run-dir refused")
	if !got.endedWith(2, want) || exists("refused") {
		t.Errorf("with --device cuda: %v", got)
	}
	got = attemptWithCard(nvidia, variables, flags)
	if got.status != 0 || !regexp.MustCompile("training on cpu .*"+want).MatchString(got.stderr) {
		t.Errorf("with auto: %v", got)
	}
}

func TestAMachineWithoutAnNVIDIAGPUGetsNoWarning(t *testing.T) {
	onDouble(t)
	const reason = "this machine has no NVIDIA GPU"
	// A cluster's nodes often share one image, with the driver or the toolkit's stub of it.
	for _, variables := range []string{
		"LD_LIBRARY_PATH=",
		"LD_LIBRARY_PATH=" + inCheckout("build/stub"),
		"CUDA_DOUBLE_DEVICES=0",
	} {
		for words, want := range map[string]string{large: reason, "doctor --python none": "not needed: " + reason} {
			got := attemptWithCard(amd, variables, words)
			if got.status != 0 || got.stderr != "" || !strings.Contains(got.stdout, want) {
				t.Errorf("%s %s: %v", variables, words, got)
			}
		}
		got := attemptWithCard(amd, variables, large+"--device cuda")
		if !got.endedWith(2, "cannot train on cuda:0: "+reason) {
			t.Errorf("%s with --device cuda: %v", variables, got)
		}
	}
	got := attemptWithCard(amd, "LD_LIBRARY_PATH=", "bench --sizes 1")
	if got.status != 0 || got.stderr != "" {
		t.Errorf("bench: %v", got)
	}
}

func TestTheOldestSupportedDriverTrains(t *testing.T) {
	onDouble(t)
	got := attempt("CUDA_DOUBLE_VERSION=11040", small+"--device cuda --total-timesteps 256 --ui plain")
	if got.status != 0 || !strings.Contains(got.stdout, "training on cuda:0") {
		t.Error(got)
	}
}

func TestAutoTakesTheGPUOnlyWhenItPays(t *testing.T) {
	onDouble(t)
	for words, want := range map[string]string{
		large:                          "training on cuda:0 test double: a minibatch is",
		large + "--num-minibatches 32": "MFLOP, too little for a GPU",
	} {
		got := ppotui(t, words)
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from\n%s", want, got)
		}
	}
}

func TestAutoCountsTheAgentsThatShareANetwork(t *testing.T) {
	onDouble(t)
	// For one agent, both a minibatch and a step's actions are too little work. For four they are enough.
	const team = "--env Landmarks-v0 --env-arg num_agents=4 --preset cleanrl --hidden 128,128 " +
		"--num-envs 256 --num-steps 1 --num-minibatches 1 --update-epochs 1 " +
		"--total-timesteps 1 --num-eval-runs 1 --workers 1 --ui plain "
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
	if !regexp.MustCompile(`(kernel multiply\w+\n){3}download 8192\n`).Match(readFile(t, "trace")) {
		t.Error("the actions were not chosen on the GPU")
	}
}

func TestALargeBatchOfEnvironmentsActsOnTheGPU(t *testing.T) {
	onDouble(t)
	const flags = "--env CartPole-v1 --hidden 128,128 --num-envs 1000 --num-steps 2 --num-minibatches 1 " +
		"--update-epochs 1 --total-timesteps 1 "
	loss := func(words string) float64 { return lastUpdate(trainLines(t, flags+words))["losses/loss"] }
	onCPU := loss("--device cpu")
	one := loss("--workers 1")
	t.Setenv("CUDA_DOUBLE_TRACE", "trace")
	three := loss("--workers 3")
	if one != three || !near(one, onCPU, 1e-4) {
		t.Errorf("the loss is %v with one worker, %v with three, and %v on the CPU", one, three, onCPU)
	}
	// Each step is one trip for all workers. It sends up 1,000 observations of 4 floats,
	// and brings back 2 logits for each.
	trip := regexp.MustCompile(`upload 16000\n(kernel multiply\w+\n){3}download 8000\n`)
	if len(trip.FindAll(readFile(t, "trace"), -1)) != 2 {
		t.Error("the actions were not chosen on the GPU")
	}
}

func TestCuBLASIsUsedIfItPassesItsCheck(t *testing.T) {
	onDouble(t)
	const flags = "--env Pendulum-v1 --preset cleanrl --hidden 512,512 --critic-hidden none --num-steps 512 " +
		"--num-minibatches 1 --update-epochs 1 --total-timesteps 1 --num-eval-runs 1 --ui plain"
	for _, tt := range []struct {
		variables, want string
		isUsed          bool
	}{
		{"", "test double with cuBLAS 12.6: a minibatch is", true},
		{"PPOTUI_CUBLAS=off", "MFLOP; cuBLAS is not used: PPOTUI_CUBLAS is off", false},
		{"CUDA_DOUBLE_CUBLAS=refuses", "cuBLAS is not used: cublasCreate_v2 gives cuBLAS error 1", false},
		{"CUDA_DOUBLE_CUBLAS=wrong", "cuBLAS is not used: it computes wrongly", false},
	} {
		must(t, os.RemoveAll("trace"))
		got := attempt("CUDA_DOUBLE_TRACE=trace "+tt.variables, flags)
		trace := string(readFile(t, "trace"))
		lastEpoch := trace[strings.LastIndex(trace, "graph\n"):]
		isUsed := strings.Contains(lastEpoch, "kernel cuBLAS")
		if got.status != 0 || !strings.Contains(got.stdout+got.stderr, tt.want) || isUsed != tt.isUsed {
			t.Errorf("with %q, whether it is used is %v: %v", tt.variables, isUsed, got)
		}
	}
}

func TestRecurrentActingWaitsOnceAStep(t *testing.T) {
	onDouble(t)
	t.Setenv("CUDA_DOUBLE_TRACE", "trace")
	ppotui(t, "--env CartPoleNoVel-v1 --lstm-hidden-size 128 --num-envs 1000 --num-steps 2 --seq-len 2 "+
		"--num-minibatches 1 --update-epochs 1 --total-timesteps 1 --num-eval-runs 1 --ui plain")
	// The values, the states and the logits.
	trip := regexp.MustCompile(`download 4000\n(kernel \w+\n)*download 1024000\ndownload 8000\nwait\n`)
	if trips := len(trip.FindAll(readFile(t, "trace"), -1)); trips != 2 {
		t.Errorf("%d steps have one wait", trips)
	}
}

func TestAReportNeedsAGPUAndANewFile(t *testing.T) {
	onDouble(t)
	got := attempt("LD_LIBRARY_PATH=", "doctor --gpu-report gpu.txt")
	if !got.endedWith(2, "there is no GPU to report on") || exists("gpu.txt") {
		t.Error(got)
	}
	must(t, os.WriteFile("gpu.txt", []byte("notes"), 0o600))
	expectExit(t, "doctor --gpu-report gpu.txt", 2, "gpu.txt: file exists")
}

func TestDoctorChecksTheGPU(t *testing.T) {
	onDouble(t)
	const doctor = "doctor --python none" // Importing Gymnasium would take most of the time.
	got := attempt("CUDA_DOUBLE_SPOIL=multiplyTall CUDA_DOUBLE_MIG=1", doctor)
	if got.status != 1 || !strings.Contains(got.stdout, "test double: FAILED") {
		t.Errorf("with a spoiled kernel, doctor gives %v", got)
	}
	if !strings.Contains(got.stdout, "8 GiB, 0 MiB in use") {
		t.Errorf("under MIG, doctor gives %v", got)
	}
	report := ppotui(t, doctor)
	for _, want := range []string{"cuda:0 test double: right", "with cuBLAS 12.6: right", "8 GiB, 42% busy"} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is missing from\n%s", want, report)
		}
	}
}

func TestADeviceErrorEndsTheRunWithItsCheckpointWhole(t *testing.T) {
	onDouble(t)
	const flags = small + "--device cuda --total-timesteps 2048 --save-interval 2 --ui plain --run-dir "
	// The checks take 13 graphs, and each update two, so this is in the sixth update.
	got := attempt("CUDA_DOUBLE_FAIL_AT=24", flags+"run")
	if !got.endedWith(1, "cuda:0 test double failed: a kernel touched") {
		t.Error(got)
	}
	if s := status(t, "run"); s.State != "failed" || s.Step != 4*256 {
		t.Errorf("the run is %+v", s)
	}
	resumed := train(t, "resume run")
	whole := train(t, flags+"whole")
	if resumed.Metrics[evalReturn] != whole.Metrics[evalReturn] {
		t.Errorf("resumed it ends as %+v, and unbroken as %+v", resumed, whole)
	}
}

func TestTheScreenShowsTheGPU(t *testing.T) {
	onDouble(t)
	s := newTerminal(t, 120, 40)
	s.enter("ppotui --device cuda --run-dir run " + small)
	s.shows("● training +cuda:0 test double", `gpu 42% .* / 8 GiB`)
	s.press("q", "y")
	s.isUsable()
}

func TestTheGPUCheckScriptRuns(t *testing.T) {
	sandbox(t)
	// Only its eager timing can run without a GPU.
	got := output(t, "python", inCheckout("bench/torch_update.py"), "--binary", binary, "--device", "cpu", "--sizes", "1")
	if !regexp.MustCompile(`64,64 +64 +[\d.]+ +[\d.]+ +[\d.]+x`).MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

func TestAsyncActsOnTheGPUBesideTheLearner(t *testing.T) {
	onDouble(t)
	// So many environments and weights have the GPU choose the actions too.
	const run = "--env Hopper-v5 --async --hidden 256,256 --num-envs 256 --num-steps 1 --num-minibatches 1 " +
		"--update-epochs 1 --recompute-adv=false --total-timesteps 768 --eval-interval off --num-eval-runs 1 --device "
	onGPU := lastUpdate(trainLines(t, run+"cuda"))
	onCPU := lastUpdate(trainLines(t, run+"cpu"))
	for _, tag := range []string{"losses/value_loss", gradientNorm} {
		if !near(onGPU[tag], onCPU[tag], 1e-3) {
			t.Errorf("%s is %v on the GPU, and %v on the CPU", tag, onGPU[tag], onCPU[tag])
		}
	}
}
