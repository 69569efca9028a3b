package gym_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

// inThirdUpdate has an environment misbehave when two updates have yet to be saved.
const inThirdUpdate = tiny + "--norm-obs=false --save-interval off --eval-interval off --env-arg at=40 --env-arg fail="

func TestAFailureIsNamedAndTheRunIsSaved(t *testing.T) {
	for fail, want := range map[string]string{
		"raise": "ppotui: gym:Fake-v0 (environment 0): step raised ValueError\n" +
			"  Traceback:\n    File \"mine.py\" [2J\n  ValueError\n",
		"exit":   "the Python process died (exit status 3)",
		"hang":   "the Python process hung: step got no answer in 500ms; if that is too soon, raise PPOTUI_PYTHON_TIMEOUT",
		"garble": "garbled reply",
		"nan":    "(environment 0): observation 1 is NaN",
	} {
		t.Run(fail, func(t *testing.T) {
			sandbox(t)
			if fail == "hang" {
				t.Setenv("PPOTUI_PYTHON_TIMEOUT", "0.5")
			}
			start(t, inThirdUpdate+fail).ends(1, want)
			if got := savedStep(t); got != 128 {
				t.Errorf("the newest checkpoint is of step %d", got)
			}
			start(t, "resume run").ends(0, "goes on with fresh episodes")
		})
	}
}

func TestWhatCannotStartIsBadInput(t *testing.T) {
	for words, want := range map[string]string{
		"--python nowhere":         "Python is needed, but nowhere is not found",
		"--env gym:NoGymnasium-v0": "has no Gymnasium; install it, or choose another Python with --python",
		"--env-arg fail=make":      "gym:Fake-v0: make raised TypeError",
		"--env gym:":               "write gym:ID, gym:MODULE:NAME or gym:FILE.py:NAME",
	} {
		t.Run(words, func(t *testing.T) {
			sandbox(t)
			start(t, tiny+words).ends(2, want)
			if _, err := os.Stat("run"); err == nil {
				t.Error("a run directory was made")
			}
		})
	}
}

func TestADetachedRunLogsTheTraceback(t *testing.T) {
	sandbox(t)
	start(t, inThirdUpdate+"raise --detach").ends(0)
	eventually(t, "the log has the traceback", func() bool {
		log, _ := os.ReadFile("run/" + rundir.LogFile)
		return strings.Contains(string(log), "\n    File \"mine.py\"")
	})
}

func TestPrintsStayOutOfStandardOutput(t *testing.T) {
	sandbox(t)
	stdout := start(t, inThirdUpdate+"print --ui json").ends(0, "gym:Fake-v0 printed: hello \n")
	for line := range strings.Lines(stdout) {
		if !json.Valid([]byte(line)) {
			t.Errorf("standard output has %q", line)
		}
	}
}

func TestWorkersSeeNoLauncherAndShowNoArgument(t *testing.T) {
	sandbox(t)
	t.Setenv("PMI_SIZE", "1")
	testenv.Must(t, os.Mkdir("private", 0o700))
	j := start(t, inThirdUpdate+"expose --env-arg api_token=private --env-arg module_dir=private --workers 1")
	j.until("exposing")
	said, _ := j.stderr.ReadString(0)
	if !strings.Contains(said, "Fake-v0") || strings.Contains(said, "private") || !strings.Contains(said, "PMI_SIZE=\n") {
		t.Errorf("a worker says\n%s", said)
	}
	j.ends(0)
}

func TestCtrlCDoesNotReachTheWorkers(t *testing.T) {
	sandbox(t)
	j := start(t, inThirdUpdate+"doze --total-timesteps 1B")
	j.until("dozing")
	testenv.Must(t, syscall.Kill(-j.Process.Pid, syscall.SIGINT))
	if out := j.ends(0); !strings.Contains(out, "stopped at step") || savedStep(t) < 192 {
		t.Errorf("the update under way was not saved:\n%s", out)
	}
}

func TestASignalToEveryProcessIsAStop(t *testing.T) {
	sandbox(t)
	j := start(t, inThirdUpdate+"hang --workers 1")
	j.until("hanging")
	testenv.Must(t, j.Process.Signal(syscall.SIGTERM))
	time.Sleep(200 * time.Millisecond)
	testenv.Must(t, syscall.Kill(started(t)[0], syscall.SIGTERM))
	j.ends(0, "warning: gym:Fake-v0 (environment 0): the Python process died")
	if savedStep(t) != 128 {
		t.Error("the run was not saved")
	}
}

func TestAKilledTrainerLeavesNotEvenAHungWorker(t *testing.T) {
	sandbox(t)
	j := start(t, inThirdUpdate+"hang")
	j.until("hanging")
	testenv.Must(t, j.Process.Kill())
	j.ends(-1) // The sandbox looks for what is left.
}

func TestASuspendedJobHasNotHung(t *testing.T) {
	sandbox(t)
	t.Setenv("PPOTUI_PYTHON_TIMEOUT", "1s")
	j := start(t, inThirdUpdate+"doze --workers 1 --num-envs 1")
	j.until("dozing")
	for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGCONT} {
		for _, pid := range append(started(t), j.Process.Pid) {
			testenv.Must(t, syscall.Kill(pid, signal))
		}
		if signal == syscall.SIGSTOP {
			time.Sleep(1300 * time.Millisecond)
		}
	}
	j.ends(0)
}

func TestWorkersChangeNothingAndProcessesAreReused(t *testing.T) {
	var first []float32
	for workers, text := range map[int]string{1: "workers=1", 3: "workers=3"} {
		t.Run(text, func(t *testing.T) {
			sandbox(t)
			_, err := train.Run(t.Context(), train.Options{
				Env: "gym:Fake-v0", RunDir: "run",
				Settings: []string{text, "num-envs=5", "num-steps=32", "hidden=8", "total-timesteps=800", "time-limit=25"},
			})
			testenv.Must(t, err)
			// The warm-up and the five evaluations share one.
			if pids := started(t); len(pids) != workers+1 || slices.ContainsFunc(pids, alive) {
				t.Errorf("the processes %v were started, or some are left", pids)
			}
			found, err := rundir.Newest("run")
			testenv.Must(t, err)
			p, err := policy.Load(found.Checkpoint, found.Timeline.Now, cpu.New())
			testenv.Must(t, err)
			if first == nil {
				first = p.Members[0].Net.Params
			} else if !slices.Equal(first, p.Members[0].Net.Params) {
				t.Error("the weights differ")
			}
		})
	}
}

func TestARecordingHasTheActionsThatPythonGot(t *testing.T) {
	sandbox(t)
	start(t, tiny).ends(0)
	start(t, "eval run --stochastic --episodes 3 --record steps.jsonl").ends(0)
	recording, err := os.ReadFile("steps.jsonl")
	testenv.Must(t, err)
	lines := slices.Collect(strings.Lines(string(recording)))
	for _, line := range lines {
		var step struct {
			Action [2]float64
			Reward float64
		}
		if json.Unmarshal([]byte(line), &step) != nil || step.Action[0]+(step.Action[1]+1)-1 != step.Reward {
			t.Errorf("the reward is not the sum of the actions: %s", line)
		}
	}
	if len(lines) != 3*7 {
		t.Errorf("%d steps were recorded", len(lines))
	}
}
