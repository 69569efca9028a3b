package cli

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/train/rundir"
)

func TestTrainingAndThenEvaluating(t *testing.T) {
	sandbox(t)
	lines := decode(t, ppotui(t, tiny+"--ui json --exp-name my/../run"))
	done := lines[len(lines)-1]
	counts := map[string]int{}
	for _, l := range lines {
		counts[l.Event]++
	}
	rightCounts := counts["update"] == 40 && counts["eval"] == 10 && len(counts) == 4
	if done.Event != "done" || done.Step != 5120 || *done.Metrics["charts/SPS"] <= 0 || !rightCounts {
		t.Fatalf("got %v, ending with %+v", counts, done)
	}
	if !strings.HasPrefix(done.RunDir, "runs/Hopper-v5__my-..-run__1__") {
		t.Errorf("the run is in %s", done.RunDir)
	}

	name := filepath.Base(done.RunDir)
	got := decode(t, ppotui(t, "eval --json "+name))[0]
	if got.Mean != *done.Metrics["eval/avg_return"] || len(got.Returns) != 2 {
		t.Errorf("eval gives %+v, and the run's own evaluation %v", got, *done.Metrics["eval/avg_return"])
	}
	for _, flags := range []string{"--seed 5", "--stochastic", "--env-arg healthy_reward=2", "--episodes 3"} {
		if got := decode(t, ppotui(t, "eval --json "+name+" "+flags))[0]; got.Mean == *done.Metrics["eval/avg_return"] {
			t.Errorf("%s changes nothing", flags)
		}
	}
	o := try("eval " + name + " --env Walker2d-v5 --record r.jsonl")
	if o.status != 2 || !strings.Contains(o.stderr, "a policy for Hopper-v5 does not fit Walker2d-v5") {
		t.Errorf("another environment gives %+v", o)
	}

	ppotui(t, "--run-dir again --config "+done.RunDir+"/config.yaml")
	if !slices.Equal(weights(t, "again"), weights(t, done.RunDir)) {
		t.Error("the config does not repeat the run")
	}
	frame := ppotui(t, "watch runs again --once")
	if !strings.Contains(frame, "again") || !strings.Contains(frame, "Return") {
		t.Errorf("watch shows\n%s", frame)
	}
}

func TestARunKilledAtAnyMomentEndsWithTheSameWeights(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts many processes, each of them slow under the race detector")
	}
	sandbox(t)
	const flags = tiny + "--total-timesteps 30k --save-interval 2 --keep-last 3 --run-dir "
	ppotui(t, flags+"alone")

	// Most of such a run's time goes on checkpoints, so most kills land in one.
	rng := rand.New(rand.NewPCG(1, 2))
	kills := 0
	for ; ; kills++ {
		words := flags + "killed"
		if rundir.IsRun("killed") {
			words = "resume killed --workers " + []string{"1", "2"}[kills%2]
		}
		p := start(t, words)
		killer := time.AfterFunc(time.Duration(rng.IntN(30+5*kills))*time.Millisecond, func() { _ = p.Process.Kill() })
		for p.lines.Scan() {
		}
		err := p.Wait()
		killer.Stop()
		if err == nil {
			break
		}
		if p.ProcessState.Exited() || strings.Contains(p.stderr.String(), "corrupt") {
			t.Fatalf("%s: %v: %s", words, err, &p.stderr)
		}
	}
	if kills < 3 || !slices.Equal(weights(t, "killed"), weights(t, "alone")) {
		t.Errorf("the weights differ, or %d kills are too few to tell", kills)
	}
	for _, pattern := range []string{"killed/.*[0-9]", "killed/checkpoints/.*", "killed/checkpoints/*/.*"} {
		if leftovers, _ := filepath.Glob(pattern); leftovers != nil {
			t.Errorf("the kills have left %v", leftovers)
		}
	}
}

func TestSignalsSaveBeforeTheyExit(t *testing.T) {
	sandbox(t)
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		p := start(t, tiny+"--total-timesteps 1B --save-interval off")
		p.until("update")
		testenv.Must(t, p.Process.Signal(signal))
		done := p.until("done")
		testenv.Must(t, p.Wait())
		found, err := rundir.Newest(done.RunDir)
		if err != nil || found.Step != done.Step || done.Step == 0 || done.State != "stopped" {
			t.Errorf("%v: got %+v; %v", signal, done, err)
		}
	}
}

func TestCtlSteersADetachedRun(t *testing.T) {
	sandbox(t)
	detachRun(t, tiny+"--paused --save-interval off --eval-interval off")
	ctl := func(words, want string) {
		t.Helper()
		if got := ppotui(t, "ctl run "+words); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
	ctl("step", "to step 128")
	ctl("set lr=1e-3 gamma=0.9", "gamma 0.99 -> 0.9")
	ctl("checkpoint", "step-128.safetensors")
	ctl("step", "to step 256")
	ctl("eval", "evaluated: return")
	ctl("eval run/checkpoints/step-0.safetensors", "evaluated checkpoints/step-0")
	if o := try("ctl run set gamma=2"); o.status != 2 {
		t.Errorf("a bad edit gives %+v", o)
	}
	s := status(t)
	hasMetrics := s.Metrics["losses/approx_kl"] != nil && s.Metrics["eval/avg_return"] != nil
	if s.State != "paused" || s.Step != 256 || s.PID == 0 || string(s.Settings["gamma"]) != "0.9" || !hasMetrics {
		t.Errorf("the status is %+v", s)
	}
	if listed := ppotui(t, "ls"); !strings.Contains(listed, "live, paused  5% of 5.12k") {
		t.Errorf("ls shows\n%s", listed)
	}
	if o := try("resume run"); o.status != 2 || !strings.Contains(o.stderr, "in use") {
		t.Errorf("a second trainer gives %+v", o)
	}

	ctl("rollback step-128", "rolled back to step 128")
	ctl("continue", "training")
	awaitExit(t, "run") // by itself, once it has finished
	if s := status(t); s.State != "finished" || s.Step != 5120 || s.PID != 0 {
		t.Errorf("the status is %+v", s)
	}

	// Extending a finished run starts a trainer again, and its config repeats all of it.
	ctl("set total-timesteps=6400", "5120 -> 6400")
	awaitExit(t, "run")
	ppotui(t, "--config run/config.yaml --run-dir again")
	o := try("--config run/config.yaml --total-timesteps 5500")
	if !strings.Contains(o.stdout, "finished at step 5,504") || !strings.Contains(o.stderr, "overrides") {
		t.Errorf("a flag against the schedule gives %+v", o)
	}
	if status(t).Step != 6400 || !slices.Equal(weights(t, "again"), weights(t, "run")) {
		t.Error("the config does not repeat the steered run")
	}

	// What only looks, or is refused, leaves a finished run as it is.
	before, _ := os.ReadFile("run/journal.jsonl")
	ctl("eval", "evaluated final")
	ctl("checkpoint", "already saved")
	ctl("stop", "already finished")
	for _, words := range []string{"set lrr=1", "rollback nope", "continue", "pause"} {
		if o := try("ctl run " + words); o.status != 2 {
			t.Errorf("%s gives %+v", words, o)
		}
	}
	if after, _ := os.ReadFile("run/journal.jsonl"); !slices.Equal(before, after) {
		t.Errorf("the journal has grown by %s", after[len(before):])
	}
}

func TestACrashedTrainerIsReported(t *testing.T) {
	sandbox(t)
	detachRun(t, tiny+"--paused")
	ppotui(t, "ctl run checkpoint")
	testenv.Must(t, syscall.Kill(status(t).PID, syscall.SIGKILL))
	awaitExit(t, "run")
	o := try("ctl run pause")
	if o.status != 1 || !strings.Contains(o.stderr, "crashed") || !strings.Contains(o.stderr, "ppotui resume run") {
		t.Errorf("got %+v", o)
	}

	// A new login finds it from any directory.
	here, _ := os.Getwd()
	t.Chdir(t.TempDir())
	if listed := ppotui(t, "ls"); !strings.Contains(listed, here+"/run  Hopper-v5  crashed") {
		t.Errorf("ls shows\n%s", listed)
	}
	ppotui(t, "resume "+here+"/run")
}

func TestAMovedRunGoesOnAndNeverWritesIntoAnother(t *testing.T) {
	sandbox(t)
	detachRun(t, tiny+"--paused")
	ppotui(t, "ctl run step")
	testenv.Must(t, os.Rename("run", "moved"))
	ppotui(t, tiny+"--seed 2 --run-dir run")
	want := weights(t, "run")
	ppotui(t, "ctl moved continue")
	awaitExit(t, "moved")
	journal, _ := os.ReadFile("moved/journal.jsonl")
	if !slices.Equal(weights(t, "run"), want) || !strings.Contains(string(journal), "has been moved") {
		t.Errorf("the other run changed, or nothing was said in\n%s", journal)
	}
	ppotui(t, tiny+"--run-dir unmoved")
	if !slices.Equal(weights(t, "moved"), weights(t, "unmoved")) {
		t.Error("the moved run has another end")
	}
}

func TestDoctorAndBench(t *testing.T) {
	sandbox(t)
	t.Setenv("PPOTUI_PYTHON", "no-such-python")
	report := ppotui(t, "doctor")
	for _, want := range []string{"cpu portable: right", "\ndriver ", "no-such-python is not found", "\nmpi "} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is missing from\n%s", want, report)
		}
	}
	if table := ppotui(t, "bench --sizes 1"); !regexp.MustCompile(`64,64 +64 +[\d.]+ +[\d.]+  cpu`).MatchString(table) {
		t.Errorf("bench shows\n%s", table)
	}
}

func TestAForegroundRunCanBeSteeredToo(t *testing.T) {
	sandbox(t)
	p := start(t, tiny+"--paused --run-dir run")
	p.until("checkpoint")
	ppotui(t, "ctl run stop")
	held, _ := rundir.Held("run")
	done := p.until("done")
	if err := p.Wait(); err != nil || held || done.State != "stopped" {
		t.Error("ctl stop returned before the trainer had ended well")
	}
}

func TestLsLinesUpWideNames(t *testing.T) {
	sandbox(t)
	// Each takes four columns of a terminal.
	names := []string{"実験", "e\u0301te\u0301s", "🙂ok"}
	for _, name := range names {
		ppotui(t, tiny+"--total-timesteps 128 --run-dir runs/"+name)
	}
	listed := ppotui(t, "ls")
	for _, name := range names {
		if !strings.HasPrefix(listed, "RUN          ENV  ") || !strings.Contains(listed, "\n'runs/"+name+"'  Hopper-v5  ") {
			t.Errorf("%s is out of line in\n%s", name, listed)
		}
	}
}
