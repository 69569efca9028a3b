//go:build e2e

package e2e

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// smallestRun is a run of one update, with one Python process.
const smallestRun = " --num-envs 2 --workers 1 --num-steps 16 --total-timesteps 32 --eval-interval off --run-dir run"

// suggestedCommand returns the first command that a message quotes.
func suggestedCommand(t *testing.T, message string) string {
	t.Helper()
	match := regexp.MustCompile("`([^`]+)`").FindStringSubmatch(message)
	if match == nil {
		t.Fatalf("no command in %s", message)
	}
	return match[1]
}

func TestARunFollowsItsPythonFileThroughChangesAndMoves(t *testing.T) {
	bridgeSandbox(t)
	writeModules(t, map[string]string{"my envs/counter.py": counter, "my envs/length.py": "STEPS = 3"})
	writeModules(t, map[string]string{"config.yaml": "env: gym:my envs/counter.py:Counter"})
	ppotui(t, "--config config.yaml --env-arg pay=2"+smallestRun)

	edited := strings.Replace(counter, "self.pay = pay", "self.pay = 10 * pay", 1)
	writeModules(t, map[string]string{"my envs/counter.py": edited})
	expectExit(t, "resume run --total-timesteps 64", 0, "counter.py has changed")
	first, second := readFile(t, "run/files/python/env/1/counter.py"), readFile(t, "run/files/python/env/2/counter.py")
	if string(first) != counter || string(second) != edited {
		t.Error("the run lacks a version of its file")
	}

	// First the file goes, and then its directory.
	writeModules(t, map[string]string{"length.py": "STEPS = 3"})
	for _, path := range []string{"my envs/counter.py", "my envs"} {
		must(t, os.RemoveAll(path))
		expectExit(t, "eval run", 2, "is gone", "run/files/python/env/2/counter.py")
		lost := attempt("", "resume run")
		fromCopy := resultOf(exec.Command("sh", "-c", suggestedCommand(t, lost.stderr)), "")
		if lost.status != 2 || fromCopy.status != 0 || strings.Contains(fromCopy.stderr, "has changed") {
			t.Errorf("%v\nand then %v", lost, fromCopy)
		}
	}

	writeModules(t, map[string]string{"moved/counter.py": counter})
	expectExit(t, "resume run --env gym:moved/counter.py:Counter", 0, "counter.py has changed")
	if got := meanReturn(t, "run/checkpoints/step-32.safetensors"); got != 6 {
		t.Errorf("the first checkpoint scores %v in the moved file, want 6", got)
	}
}

func TestARunRemembersThePythonOfItsShell(t *testing.T) {
	bridgeSandbox(t)
	writeModules(t, map[string]string{
		"counter.py": counter, "length.py": "STEPS = 3", "venv/python": "#!/bin/sh\nexec python3 \"$@\"",
	})
	must(t, os.Chmod("venv/python", 0o755))
	if got := attempt("PPOTUI_PYTHON=venv/python", "--env gym:counter:Counter"+smallestRun); got.status != 0 {
		t.Fatal(got)
	}
	if got := attempt("PPOTUI_PYTHON=/bin/false", "export run --onnx policy.onnx"); got.status != 0 {
		t.Fatal(got)
	}
	dir, err := filepath.Abs(".")
	must(t, err)
	if bytes.Contains(readFile(t, "policy.onnx"), []byte(dir)) || !exists("run/files/python/env/1/counter.py") {
		t.Error("the model holds a path, or the run lacks its module")
	}

	must(t, os.RemoveAll("venv"))
	expectExit(t, "resume run --total-timesteps 64", 0, "venv/python, is gone")
	if bytes.Contains(readFile(t, "run/config.yaml"), []byte("venv")) {
		t.Error("the run still names the Python that is gone")
	}
}

// stuck has a constructor that takes for ever, in every process but the first few.
const stuck = `
import os, time
from counter import Counter

def make(quick):
    with open("made", "a") as made:
        print(os.getpid(), file=made)
    if len(set(open("made"))) > quick:
        open("stuck", "w").close()
        time.sleep(1000)
    return Counter()
`

func TestCtrlCEndsASlowStart(t *testing.T) {
	bridgeSandbox(t) // It checks that no process is left.
	writeModules(t, map[string]string{"counter.py": counter, "length.py": "STEPS = 3", "stuck.py": stuck})
	terminal := newTerminal(t, 100, 30)
	for _, tt := range []struct{ flags, message string }{
		{"--env-arg quick=0", "loading gym:stuck.py:make"},
		{"--env-arg quick=1", "starting the trainer"},
		{"--env-arg quick=1 --ui plain --num-envs 2 --workers 2", "starting the trainer"},
	} {
		must(t, errors.Join(os.RemoveAll("made"), os.RemoveAll("stuck")))
		terminal.enter("ppotui --env gym:stuck.py:make --run-dir run " + tt.flags)
		eventually(t, func() string {
			if !exists("stuck") {
				return "no constructor is stuck"
			}
			return ""
		})
		terminal.shows(tt.message + `.*Ctrl\+C cancels`)
		terminal.press("C-c")
		terminal.isUsable()
		terminal.shows("status 130")
		if exists("run") {
			t.Errorf("%s left a run", tt.flags)
		}
	}
}

// chatty has a wrapper that prints lines of 1 kB at each step, and reports a bonus under an awkward key.
const chatty = `
import gymnasium

class Chatty(gymnasium.Wrapper):
    def __init__(self, env, lines=0, bonus=0):
        super().__init__(env)
        self.lines, self.bonus = lines, bonus

    def step(self, action):
        print(("x" * 999 + "\n") * self.lines, end="")
        *outcome, _ = self.env.step(action)
        return *outcome, {"is_success": True, "=a, b": self.bonus}
`

func TestAnEnvironmentThatPrintsCannotFillItsLog(t *testing.T) {
	bridgeSandbox(t)
	writeModules(t, map[string]string{"counter.py": counter, "length.py": "STEPS = 3", "chatty.py": chatty})
	ppotui(t, "--env gym:counter.py:Counter --wrapper chatty:Chatty(100) --detach"+smallestRun+" --total-timesteps 1M")
	awaitText(t, "run/trainer.log", "left out some output")
	ppotui(t, "ctl run stop")
}

func TestASweepVariesWrappersAndRanksByAKeyOfInfo(t *testing.T) {
	bridgeSandbox(t)
	writeModules(t, map[string]string{"counter.py": counter, "length.py": "STEPS = 3", "chatty.py": chatty})
	args := strings.Fields("sweep --env gym:counter.py:Counter --seeds 1 --jobs 2" + smallestRun + " --num-envs 1")
	args = append(args, "--vary", "wrapper=chatty:Chatty(0, bonus=1),chatty.py:Chatty(0, bonus=2)", "--rank-by", "=a, b")
	got := resultOf(exec.Command(binary, args...), "")
	best := regexp.MustCompile(`(?s)SUCCESS.*\n  ppotui .*--wrapper 'chatty.py:Chatty\(0, bonus=2\)'`)
	if !got.endedWith(0, "one run trains at a time") || !best.MatchString(got.stdout) {
		t.Error(got)
	}
	awaitText(t, "run/summary.csv", `"env/=a, b",env/success_rate`)
	expectExit(t, "sweep run --rank-by is_success", 2, "choose among env/=a, b, env/success_rate")
}
