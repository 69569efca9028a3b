//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"
)

// faulty misbehaves in its third update, when two have yet to be saved.
const faulty = "--env gym:bridged:Faulty-v0 --num-envs 2 --num-steps 16 --total-timesteps 128 --workers 1 " +
	"--norm-obs=false --save-interval off --eval-interval off --num-eval-runs 1 --run-dir run --env-arg fail="

func TestAFaultInPythonIsNamedAndTheRunIsSaved(t *testing.T) {
	for fail, want := range map[string][]string{
		"raise": {
			"step raised ValueError at bridged.py:",
			"Traceback (most recent call last):\n",
			`raise ValueError("the reactor melted")`,
		},
		"crash": {"the Python process died (signal: segmentation fault", `bridged.py", line`},
		"hang":  {"the Python process hung: step got no answer in 3s", `bridged.py", line`},
		"nan":   {"(environment 0): observation 1 is NaN"},
		"shape": {"the observation has the shape (3,), but its space has (2,)"},
		"short": {"step must return (observation, reward, terminated, truncated, info)"},
	} {
		t.Run(fail, func(t *testing.T) {
			bridgeSandbox(t)
			if fail == "hang" {
				t.Setenv("PPOTUI_PYTHON_TIMEOUT", "3")
			}
			expectExit(t, faulty+fail, 1, want...)
			if s := status(t, "run"); s.State != "failed" || s.Step != 64 {
				t.Errorf("the run is %s, and saved at step %d", s.State, s.Step)
			}
		})
	}
}

func TestWhatPythonCannotRunIsRefused(t *testing.T) {
	bridgeSandbox(t)
	output(t, "python", "-m", "venv", "--without-pip", "bare")
	for _, tt := range []struct{ words, want string }{
		{"--env gym:CartPole-v1 --python nowhere", "Python is needed, but nowhere is not found"},
		{
			"--env gym:CartPole-v1 --python bare/bin/python",
			"bare/bin/python has no Gymnasium; install it with `pip install gymnasium`",
		},
		{"--env LunarLander-v3", "use gym:LunarLander-v3 to run it in Gymnasium"},
		{"--env gym:Maze-v0", "write gym:MODULE:NAME or gym:FILE.py:NAME"},
		{"--env gym:nothing:Maze-v0", "No module named 'nothing'"},
		{"--env gym:CartPole-v1 --env-arg colour=red", "unexpected keyword argument 'colour'"},
		{faulty + "text", "the action is a Text space"},
		{faulty + "image --no-fit-obs", "has images of 2x2 pixels, and 3 convolutions need at least 36x36"},
	} {
		expectExit(t, tt.words, 2, tt.want)
	}
}

func TestPrintsFromPythonAndCGoToStandardError(t *testing.T) {
	bridgeSandbox(t)
	stdout := expectExit(t, faulty+"print --ui json", 0, "printed: from Python\n", "printed: from C\n")
	if done := last(decode[line](t, stdout)); done.State != "finished" {
		t.Errorf("the last line is %+v", done)
	}
}

func TestADivergingModelOfTheUsersOwnIsNamed(t *testing.T) {
	bridgeSandbox(t)
	writeCart(t, "stiff.xml", 1e9) // The spring is far too stiff for the time step.
	const flags = "--env gym:InvertedPendulum-v5 --env-arg xml_file=stiff.xml --norm-obs=false --workers 1 --run-dir run"
	expectExit(t, flags, 1, "the simulation diverged; MuJoCo says: Nan, Inf or huge value in Q")
	if !exists("run/checkpoints/step-0.safetensors") {
		t.Error("the run has no checkpoint")
	}
}

func TestATracebackReachesTheScreenAndTheLog(t *testing.T) {
	bridgeSandbox(t)
	s := newTerminal(t, 100, 30)
	s.enter("ppotui " + faulty + "raise --paused")
	s.shows("Hyperparameters", "paused")
	ctl(t, "run", "continue")
	s.shows(`ppotui: gym:bridged:Faulty-v0 .* step raised ValueError`, `\n +raise ValueError\("the reactor melted"\)`)
	awaitText(t, "run/trainer.log", "\n  Traceback")
}

func TestCtrlCSavesABridgedRun(t *testing.T) {
	bridgeSandbox(t)
	s := newTerminal(t, 100, 30)
	s.enter("ppotui --env gym:CartPole-v1 --total-timesteps 1B --workers 1 --run-dir run --ui plain")
	s.shows(`step 2,048 .* return`)
	s.press("C-c")
	s.shows(`stopped at step`)
	awaitExit(t, "run")
	for _, note := range journal(t, "run") {
		if strings.Contains(note.Text, "died") {
			t.Error(note.Text)
		}
	}
	if status(t, "run").Step == 0 {
		t.Error("nothing was saved")
	}
}

func TestAKilledTrainerLeavesNoPython(t *testing.T) {
	bridgeSandbox(t)
	ppotui(t, faulty+"hang --detach --paused")
	pid := status(t, "run").PID
	ctl(t, "run", "continue")
	awaitText(t, "run/trainer.log", "printed: hanging")
	must(t, syscall.Kill(pid, syscall.SIGKILL)) // The sandbox looks for what is left.
}
