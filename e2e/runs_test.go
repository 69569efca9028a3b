//go:build e2e

package e2e

import (
	"encoding/json"
	"path/filepath"
	"testing"
	"time"
)

// This file has the helpers that start, steer and read runs.

// The tags that most tests read.
const (
	evalReturn   = "eval/avg_return"
	recentReturn = "charts/episodic_return_last100"
	approxKL     = "losses/approx_kl"
	gradientNorm = "losses/unclipped_grad_norm"
)

// small makes updates of 256 steps, in 4 minibatches and 2 epochs.
const small = "--env Hopper-v5 --hidden 16 --num-envs 4 --num-steps 64 --num-minibatches 4 --update-epochs 2 " +
	"--target-kl off --eval-interval off --num-eval-runs 2 "

// quickCartPole learns its task in 120k cheap steps.
const quickCartPole = "--env CartPole-v1 --hidden 32 --lr 5e-3 --update-epochs 4 --total-timesteps 120k " +
	"--optimizer adamw --adam-beta2 0.999 --desired-kl off "

// endless is a run that outlasts any test, and leaves a core for the rest.
const endless = "--env Hopper-v5 --total-timesteps 1B --workers 1 --run-dir run"

// line is what --ui json and ctl status print, and a line of the journal.
type line struct {
	Event, State, Text string
	Step               int64
	PID                int
	RunDir             string `json:"run_dir"`
	Metrics            map[string]float64
	Settings           map[string]json.RawMessage
	Health             []struct{ Problem string }
}

// trainLines returns every line of a run.
func trainLines(t *testing.T, words string) []line {
	t.Helper()
	return decode[line](t, ppotui(t, words+" --ui json"))
}

// train returns the last line of a run.
func train(t *testing.T, words string) line {
	t.Helper()
	return last(trainLines(t, words))
}

// only returns the lines of one kind of event.
func only(event string, lines []line) (some []line) {
	for _, l := range lines {
		if l.Event == event {
			some = append(some, l)
		}
	}
	return some
}

// lastUpdate returns the metrics of a run's last update.
func lastUpdate(lines []line) map[string]float64 { return last(only("update", lines)).Metrics }

// meanReturn returns the result of ppotui eval.
func meanReturn(t *testing.T, target string) float64 {
	t.Helper()
	return decode[struct{ Mean float64 }](t, output(t, binary, "eval", target, "--json"))[0].Mean
}

// ctl gives a run some commands in turn.
func ctl(t *testing.T, run string, commands ...string) {
	t.Helper()
	for _, command := range commands {
		ppotui(t, "ctl "+run+" "+command)
	}
}

// runUpdates has a paused run make n updates.
func runUpdates(t *testing.T, run string, n int) {
	t.Helper()
	for range n {
		ctl(t, run, "step")
	}
}

func status(t *testing.T, run string) line {
	t.Helper()
	return decode[line](t, ppotui(t, "ctl "+run+" status"))[0]
}

func journal(t *testing.T, run string) []line {
	t.Helper()
	return decode[line](t, string(readFile(t, filepath.Join(run, "journal.jsonl"))))
}

// warnings returns the warnings in a run's journal, one to a line.
func warnings(t *testing.T, run string) (text string) {
	t.Helper()
	for _, note := range only("warning", journal(t, run)) {
		text += note.Text + "\n"
	}
	return text
}

func awaitStatus(t *testing.T, run, what string, holds func(line) bool) (s line) {
	t.Helper()
	eventually(t, func() string {
		s = status(t, run)
		if holds(s) {
			return ""
		}
		return "the run is " + s.State + ", and never " + what
	})
	return s
}

func awaitExit(t *testing.T, run string) line {
	t.Helper()
	return awaitStatus(t, run, "without a trainer", func(s line) bool { return s.PID == 0 })
}

// awaitProgress waits until the run in the directory "run" has taken more steps, for as long as it keeps moving.
func awaitProgress(t *testing.T, steps int64) line {
	t.Helper()
	const run = "run"
	now := status(t, run)
	goal := now.Step + steps
	for now.Step < goal {
		time.Sleep(200 * time.Millisecond) // Each look starts a process, which takes time from the run.
		now = awaitStatus(t, run, "further on", func(s line) bool { return s.Step > now.Step })
	}
	return now
}
