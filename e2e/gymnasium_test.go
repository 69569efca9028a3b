//go:build e2e

package e2e

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// Each policy is trained only until it does far better than chance, and so visits other states.
func TestTasksAgreeWithGymnasium(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	for _, tt := range []struct {
		env, steps    string
		trainedReturn float64
		exported      bool
	}{
		{"HumanoidStandup-v5", "100k", 50_000, false},
		{"Humanoid-v5", "200k", 300, false},
		{"Humanoid-v4", "200k", 300, false},
		{"Ant-v5", "600k", 1200, true},
		{"Hopper-v5", "600k", 1000, true},
		{"Walker2d-v5", "600k", 1000, true},
		{"HalfCheetah-v5", "600k", 1000, true},
		{"Pusher-v5", "600k", -50, false},
		{"Swimmer-v5", "200k", 30, false},
		{"Reacher-v5", "200k", -10, false},
		{"InvertedPendulum-v5", "100k", 500, false},
		{"InvertedDoublePendulum-v5", "200k", 1000, false},
		{"Acrobot-v1", "100k", -150, false},
		{"CartPole-v1", "200k", 475, false},
		{"MountainCar-v0", "400k", -150, false},
		{"MountainCarContinuous-v0", "200k", 80, false},
		{"Pendulum-v1", "200k", -300, false},
	} {
		t.Run(tt.env, func(t *testing.T) {
			t.Parallel()
			run := filepath.Join(t.TempDir(), "run")
			done := train(t, "--workers 1 --keep-last off --eval-interval off --run-dir "+run+" --env "+tt.env+" --total-timesteps "+tt.steps)
			if got := done.Metrics["eval/avg_return"]; got < tt.trainedReturn {
				t.Errorf("the trained policy returns only %v", got)
			}
			agreesWithGymnasium(t, "random", tt.env)
			agreesWithGymnasium(t, "trained", tt.env+" --policy "+run)
			if tt.exported {
				scoresTheSameInGymnasium(t, tt.env, run)
			}
		})
	}
}

func agreesWithGymnasium(t *testing.T, policy, words string) {
	t.Helper()
	report := decode[struct {
		Comparisons []struct {
			Case            string
			Judged          bool
			Steps, Agreeing int
			Worst           float64
		}
	}](t, ppotui(t, "envs verify --json --python python "+words))[0]
	for _, c := range report.Comparisons {
		t.Logf("%s policy, %s: %d of %d agree, and the largest error is %.0e", policy, c.Case, c.Agreeing, c.Steps, c.Worst)
	}
	// A trained Pusher spends most of its steps on the object, and those are not judged.
	if c := report.Comparisons[0]; !c.Judged || c.Steps < 1000 || 1000*c.Agreeing < 999*c.Steps {
		t.Errorf("%s policy: got %+v", policy, c)
	}
}

func TestVerifyFollowsArgumentsAndNoticesADifference(t *testing.T) {
	sandbox(t)
	const verify = "envs verify --python python --steps 300 "
	ppotui(t, verify+"Ant-v5 --env-arg gravity=3 --env-arg mass_scale=2 --env-arg friction_scale=0.5 --env-arg healthy_z_range=0.3,inf")
	ppotui(t, verify+"Humanoid-v4 --env-arg frame_skip=3") // Gymnasium's takes none.

	// Gymnasium 1.2 takes this argument, and ignores it.
	out, err := exec.Command(binary, strings.Fields(verify+"HumanoidStandup-v5 --env-arg uph_cost_weight=2")...).CombinedOutput()
	if err == nil || !strings.Contains(string(out), "fewer than 99.9% of the steps agree") {
		t.Errorf("got %v:\n%s", err, out)
	}
}

func TestPyTorchActsTheSameFromACheckpoint(t *testing.T) {
	sandbox(t)
	train(t, "--run-dir run --env Hopper-v5 --total-timesteps 50k")
	ppotui(t, "eval run --episodes 2 --record steps.jsonl")
	worst, err := strconv.ParseFloat(strings.TrimSpace(python(t, "act_from_checkpoint.py", "run/checkpoints/final.safetensors", "steps.jsonl")), 64)
	if err != nil || !(worst < 1e-5) {
		t.Errorf("the actions differ by %v; %v", worst, err)
	}
}
