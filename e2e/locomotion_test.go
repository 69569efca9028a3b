//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"
)

const quadruped = "envs/internal/locomotion/quadruped.xml"

var walking = task{env: "Locomotion-v0", steps: "4M"}

func TestTheExamplePlaysAnExportedRobotAsWeDo(t *testing.T) {
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	servos := string(readFile(t, inCheckout(quadruped)))
	motors := strings.NewReplacer(
		`<position kp="30" kv="0.6" forcerange="-25 25" inheritrange="1"/>`, `<motor gear="5" ctrlrange="-5 5"/>`,
		"<position ", "<motor ",
	).Replace(servos)
	for _, tt := range []struct{ name, robot, flags string }{
		{"servos", servos, ""},
		{"geared motors", motors, "--env-arg observe_linear_velocity=false --env-arg action_scale=0.4 --env-arg kp=35"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			sandbox(t)
			must(t, os.WriteFile("robot.xml", []byte(tt.robot), 0o666))
			train(t, "--env Locomotion-v0 --env-arg xml_file=robot.xml --env-arg randomize=false --run-dir run "+
				"--total-timesteps 16k --num-envs 16 --time-limit 100 --eval-interval off --num-eval-runs 1 "+tt.flags)
			must(t, os.Rename("robot.xml", "moved.xml")) // The run has its own copy.
			ppotui(t, "eval run --episodes 3 --record steps.jsonl")
			ppotui(t, "export run --onnx policy.onnx")

			report := python(t, "replay_locomotion.py", "policy.onnx", "moved.xml", "steps.jsonl")
			got := decode[struct{ Start, Observation, Action, State, Spread float64 }](t, report)[0]
			t.Logf("the errors are %+v", got)
			if got.Start > 1e-6 || got.Observation > 1e-5 || got.Action > 1e-5 || got.State > 1e-4 || got.Spread < 0.01 {
				t.Errorf("got %+v", got)
			}

			played := output(t, "python", inCheckout("examples/python/play_locomotion.py"), "policy.onnx", "moved.xml")
			if !strings.Contains(played, " 10 s: ") {
				t.Errorf("the example printed\n%s", played)
			}
		})
	}
}

// expectWalks has real MuJoCo judge a checkpoint of the task's own quadruped, under five commands.
func expectWalks(t *testing.T, checkpoint string) {
	t.Helper()
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	ppotui(t, "export "+checkpoint+" --onnx policy.onnx")
	table := output(t, "python", inCheckout("bench/locomotion.py"), "judge", "policy.onnx", inCheckout(quadruped))
	t.Log("\n" + table)
	if strings.Count(table, " pass") != 5 {
		t.Error("it does not follow every command")
	}
}

func TestAStoredQuadrupedWalksInMuJoCo(t *testing.T) {
	sandbox(t)
	stored := storedPolicy(t, walking.env)
	expectSameSettings(t, stored, walking.train(t, "1"))
	expectWalks(t, stored)
}

func TestLongTheQuadrupedLearnsToWalkInMuJoCo(t *testing.T) {
	sandbox(t)
	trained := walking.train(t, walking.steps)
	expectWalks(t, trained)
	if storing(t) {
		storePolicy(t, walking.env, trained)
	}
}
