//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

// task is a built-in task that Gymnasium has too.
type task struct {
	env string
	// So many steps with the default settings give a policy that returns trainedReturn or
	// more. That is far better than chance, so it visits other states than a random one.
	steps         string
	trainedReturn float64
	// exported says that the policy is also played by onnxruntime in Gymnasium.
	exported bool
}

// quickTasks are learnt in a second or two.
var quickTasks = []task{
	{"InvertedPendulum-v5", "100k", 500, false},
	{"Acrobot-v1", "100k", -150, false},
	{"CartPole-v1", "200k", 475, false},
	{"MountainCarContinuous-v0", "200k", 80, false},
	{"Pendulum-v1", "200k", -300, false},
}

// slowTasks are trained only by a long test. The quick one plays the policies that it has stored.
var slowTasks = []task{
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
	{"InvertedDoublePendulum-v5", "200k", 1000, false},
	{"MountainCar-v0", "400k", -150, false},
}

// train trains with the default settings, and returns the last checkpoint.
func (task task) train(t *testing.T, steps string) string {
	t.Helper()
	const flags = "--workers 1 --keep-last off --eval-interval off"
	run := filepath.Join(t.TempDir(), "run")
	train(t, flags+" --env "+task.env+" --total-timesteps "+steps+" --run-dir "+run)
	return filepath.Join(run, "checkpoints", "final.safetensors")
}

// expectLearnt expects that a checkpoint's policy is a good one.
func (task task) expectLearnt(t *testing.T, checkpoint string) {
	t.Helper()
	got := meanReturn(t, checkpoint)
	t.Logf("the trained policy returns %.1f", got)
	if got < task.trainedReturn {
		t.Errorf("that is less than %v", task.trainedReturn)
	}
}

// comparison is how some steps fared in `envs verify`.
type comparison struct {
	Case            string
	Judged          bool
	Steps, Agreeing int
	Worst           float64
}

// leastJudged is how many steps must be judged. A trained Pusher spends most of its steps
// on the object, and those are not.
const leastJudged = 1000

// compareSteps replays a policy's steps in Gymnasium, and returns the comparison that is judged.
// With no checkpoint, the policy is a random one.
func (task task) compareSteps(t *testing.T, checkpoint string, steps int) comparison {
	t.Helper()
	words := fmt.Sprintf("envs verify %s --json --python python --steps %d", task.env, steps)
	policy := "random"
	if checkpoint != "" {
		words += " --policy " + checkpoint
		policy = "trained"
	}
	got := attempt("", words) // It fails if too few agree, which the caller judges.
	reports := decode[struct{ Comparisons []comparison }](t, got.stdout)
	if len(reports) != 1 || !reports[0].Comparisons[0].Judged {
		t.Fatalf("%s policy: %v", policy, got)
	}
	for _, c := range reports[0].Comparisons {
		t.Logf("%s policy, %s: %d of %d agree, and the largest error is %.0e",
			policy, c.Case, c.Agreeing, c.Steps, c.Worst)
	}
	return reports[0].Comparisons[0]
}

// expectSameSteps expects that 99.9% of 10,000 steps agree with Gymnasium's.
func (task task) expectSameSteps(t *testing.T, checkpoint string) {
	t.Helper()
	c := task.compareSteps(t, checkpoint, 10_000)
	if c.Steps < leastJudged || 1000*c.Agreeing < 999*c.Steps {
		t.Errorf("too few steps agree: %+v", c)
	}
}

// expectSameStepsQuickly is expectSameSteps, but stops after 2,000 steps if every one of them agrees.
// A fault in 0.2% of the steps, which is twice what is allowed, shows in those 98 times in 100.
func (task task) expectSameStepsQuickly(t *testing.T, checkpoint string) {
	t.Helper()
	c := task.compareSteps(t, checkpoint, 2000)
	if c.Steps < leastJudged || c.Agreeing < c.Steps {
		task.expectSameSteps(t, checkpoint)
	}
}

func TestQuickTasksAreLearntAndAgreeWithGymnasium(t *testing.T) {
	sandbox(t)
	for _, task := range quickTasks {
		t.Run(task.env, func(t *testing.T) {
			trained := task.train(t, task.steps)
			task.expectLearnt(t, trained)
			task.expectSameStepsQuickly(t, "")
			task.expectSameStepsQuickly(t, trained)
		})
	}
}

func TestSlowTasksAgreeWithGymnasiumUnderStoredPolicies(t *testing.T) {
	sandbox(t)
	for _, task := range slowTasks {
		t.Run(task.env, func(t *testing.T) {
			stored := storedPolicy(t, task.env)
			task.expectLearnt(t, stored)
			// The stored policy vouches for the default settings only while they are the ones that made it.
			expectSameSettings(t, stored, task.train(t, "1"))
			task.expectSameStepsQuickly(t, "")
			task.expectSameStepsQuickly(t, stored)
			if task.exported {
				expectSameActions(t, stored)
				expectSameScore(t, task.env, stored, 10)
			}
		})
	}
}

func TestLongEveryTaskIsLearntAndAgreesWithGymnasium(t *testing.T) {
	sandbox(t)
	for _, task := range slices.Concat(slowTasks, quickTasks) {
		t.Run(task.env, func(t *testing.T) {
			t.Parallel()
			trained := task.train(t, task.steps)
			task.expectLearnt(t, trained)
			task.expectSameSteps(t, "")
			task.expectSameSteps(t, trained)
			if task.exported {
				expectSameScore(t, task.env, trained, 50)
			}
			if storing(t) && slices.Contains(slowTasks, task) {
				storePolicy(t, task.env, trained)
			}
		})
	}
}

func TestVerifyFollowsArgumentsAndNoticesADifference(t *testing.T) {
	sandbox(t)
	const verify = "envs verify --python python --steps 300 "
	ppotui(t, verify+"Ant-v5 --env-arg gravity=3 --env-arg mass_scale=2 --env-arg friction_scale=0.5 "+
		"--env-arg gain_scale=0.7 --env-arg healthy_z_range=0.3,inf")
	expectExit(t, verify+"Hopper-v5 --env-arg mass_scale=0.5,2", 2, "give one number")
	ppotui(t, verify+"Humanoid-v4 --env-arg frame_skip=3") // Gymnasium's takes none.

	// Gymnasium 1.2 takes this argument, and ignores it.
	expectExit(t, verify+"HumanoidStandup-v5 --env-arg uph_cost_weight=2", 1, "fewer than 99.9% of the steps agree")
}
