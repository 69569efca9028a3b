//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const tracked = "--env CartPole-v1 --num-envs 2 --num-steps 32 --num-eval-runs 1 --run-dir run --track "

// wandbSandbox keeps wandb offline and away from any account, and returns the
// Python that has it.
func wandbSandbox(t *testing.T) string {
	t.Helper()
	python := filepath.Join(tools(t, "wandb"), "python")
	bridgeSandbox(t)
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "WANDB_") || name == "NETRC" {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("WANDB_MODE", "offline")
	t.Setenv("WANDB_ERROR_REPORTING", "false")
	t.Setenv("PPOTUI_PYTHON", python)
	return python
}

// unplugged runs ppotui with no network at all. It returns the JSON lines and standard error.
func unplugged(t *testing.T, words string) ([]line, string) {
	t.Helper()
	args := append([]string{"--net", binary}, strings.Fields(words+" --ui json")...)
	got := resultOf(exec.Command("unshare", args...), "")
	if got.status != 0 {
		t.Fatalf("%s: %v", words, got)
	}
	return decode[line](t, got.stdout), got.stderr
}

// wandbLog is what one trainer gave to wandb.
type wandbLog struct {
	ID, Name, Group, Project, Entity string
	Config                           map[string]json.RawMessage
	Axes                             map[string]string
	Exit                             int
	Rows                             []struct {
		Numbers    map[string]float64
		Histograms []string
		Video      string
	}
}

func wandbLogs(t *testing.T, python, run string) []wandbLog {
	t.Helper()
	return decode[wandbLog](t, output(t, python, filepath.Join(scripts, "wandb_read.py"), run))
}

// curve returns a tag's steps and values in the order that they were logged.
func (l wandbLog) curve(tag string) (points [][2]float64) {
	for _, row := range l.Rows {
		if value, ok := row.Numbers[tag]; ok {
			points = append(points, [2]float64{row.Numbers["global_step"], value})
		}
	}
	return points
}

func TestWandBGetsARunAndItsResume(t *testing.T) {
	python := wandbSandbox(t)
	unplugged(t, tracked+"--total-timesteps 256 --eval-interval 2 --capture-video --video-max-steps 5 "+
		"--wandb-project-name poles --wandb-entity team --paused --detach")
	ctl(t, "run", "set gamma=0.5", "continue")
	awaitExit(t, "run")
	lines, stderr := unplugged(t, "resume run --total-timesteps 384")
	if stderr != "" || exists("run/trainer.log") {
		t.Errorf("something reached trainer.log, or standard error: %s", stderr)
	}

	logs := wandbLogs(t, python, "run")
	if len(logs) != 2 {
		t.Fatalf("want two logs, got %+v", logs)
	}
	first, second := logs[0], logs[1]
	// Uploading a log replaces the curves of any other with its id.
	if first.ID == second.ID || first.Name != second.Name || first.Group != "run" || second.Group != "run" {
		t.Errorf("the logs are %s of %s/%s, and %s of %s/%s",
			first.ID, first.Group, first.Name, second.ID, second.Group, second.Name)
	}
	identity := fmt.Sprintln(first.Name, first.Project, first.Entity, first.Axes["*"], first.Exit)
	if identity != "run poles team global_step 0\n" {
		t.Errorf("the run is %s", identity)
	}
	settings := fmt.Sprintf("%s %s %s %s",
		first.Config["env"], first.Config["num_steps"], first.Config["gamma"], second.Config["total_timesteps"])
	if settings != `"CartPole-v1" 32 0.5 384` {
		t.Errorf("the settings are %s", settings)
	}
	if got := first.curve("hyper/gamma"); len(got) != 2 || got[0][1] == 0.5 || got[1] != [2]float64{0, 0.5} {
		t.Errorf("the edit shows as %v", got)
	}
	for _, l := range lines {
		for tag, value := range l.Metrics {
			// A value that is not finite is null there, and so 0 here.
			if l.Event != "done" && value != 0 && !slices.Contains(second.curve(tag), [2]float64{float64(l.Step), value}) {
				t.Errorf("%s is %v at step %d, but wandb has %v", tag, value, l.Step, second.curve(tag))
			}
		}
	}

	var filmed []float64
	histograms := 0
	for _, row := range first.Rows {
		histograms += len(row.Histograms)
		if row.Video != "" {
			step := row.Numbers["global_step"]
			filmed = append(filmed, step)
			output(t, "cmp", row.Video, fmt.Sprintf("run/videos/step-%v.gif", step))
		}
	}
	updates := len(first.curve(approxKL))
	if updates != 4 || histograms == 0 || !slices.Equal(filmed, []float64{128, 256}) {
		t.Errorf("wandb has %d updates, %d histograms, and videos at %v", updates, histograms, filmed)
	}

	unplugged(t, "resume run --total-timesteps 448 --run-dir fork")
	if forked := onlyMatch(t, "fork/wandb/offline-run-*/*.wandb"); strings.Contains(forked, first.ID) {
		t.Errorf("the fork of %s has the log %s", first.ID, forked)
	}
}

func TestWandBThatCannotStartGivesOneWarning(t *testing.T) {
	wandbSandbox(t)
	t.Setenv("WANDB_MODE", "online")
	t.Setenv("WANDB_BASE_URL", "http://127.0.0.1:1") // in a network of its own, where not even loopback is up
	for flags, want := range map[string]string{
		"--run-dir a":                 "wandb login",
		"--run-dir b --python python": "pip install wandb",
	} {
		lines, stderr := unplugged(t, tracked+"--total-timesteps 64 "+flags)
		if last(lines).State != "finished" || strings.Count(stderr, "\n") != 1 || !strings.Contains(stderr, want) {
			t.Errorf("%s ends with %+v, and warns:\n%s", flags, last(lines), stderr)
		}
	}
}

// The sandbox fails the test if a process is left.
func TestWandBEndsWithAKilledTrainer(t *testing.T) {
	wandbSandbox(t)
	lines, _ := unplugged(t, tracked+"--paused --detach")
	awaitText(t, "run/journal.jsonl", "wandb sync") // wandb has started.
	must(t, syscall.Kill(lines[0].PID, syscall.SIGKILL))
}
