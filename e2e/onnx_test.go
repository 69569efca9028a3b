//go:build e2e

package e2e

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestONNXRuntimeTakesTheRecordedActions(t *testing.T) {
	t.Setenv("PYTHONPATH", scripts)
	t.Setenv("PYTHONDONTWRITEBYTECODE", "1")
	const mimic = "--env gym:mimic:Mimic-v0 --python python --lr 3e-3 --gamma 0 --env-arg action="
	for _, tt := range []struct{ name, flags, element string }{
		{"a robot", "--env Hopper-v5", "float32"},
		{"continuous", mimic + "values --env-arg offset=1e6", "float32"},
		{"one choice", mimic + "choice --no-norm-obs", "int64"},
		{"several choices", mimic + "choices --env-arg offset=1e6 --activation relu", "int64"},
		{"elu", mimic + "values --activation elu --critic-hidden 16", "float32"},
		{"mixed", mimic + "mixed --activation relu --no-norm-obs --hidden 32", "float32"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			sandbox(t)
			train(t, "--run-dir run --total-timesteps 10240 "+tt.flags)
			ppotui(t, "eval run --episodes 100 --record steps.jsonl")
			ppotui(t, "export run --onnx policy.onnx")
			got := decode[struct {
				Error    float64
				Type     string
				Varies   bool
				Metadata struct{ Env, Step string }
			}](t, python(t, "act_from_onnx.py", "policy.onnx", "steps.jsonl"))[0]
			t.Logf("the largest error in an action is %.0e", got.Error)
			if got.Error > 1e-5 || got.Type != tt.element || !got.Varies {
				t.Errorf("got %+v", got)
			}
			if got.Metadata.Env != strings.Fields(tt.flags)[1] || got.Metadata.Step != "10240" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestONNXRuntimeFollowsMemoryImagesAndTeamsThroughEpisodes(t *testing.T) {
	const (
		network = " --channels 4,8,8 --encoder-size 16 --lstm-hidden-size 12 --lstm-layers 2 --hidden 16"
		batches = " --num-envs 4 --num-steps 32 --seq-len 8 --num-minibatches 2"
		signal  = "--env Signal-v0 --use-last-action-reward --env-arg agent_resolution=40 --env-arg obs="
	)
	for _, tt := range []struct {
		name, flags string
		models      []string // one for each agent
	}{
		{
			"a team with pixels", signal + "pixels --env-arg time_till_end=true",
			[]string{"policy.agent_0.onnx", "policy.agent_1.onnx"},
		},
		{"a shared policy", signal + "vector --share-policy", []string{"policy.onnx", "policy.onnx"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			sandbox(t)
			train(t, "--run-dir run --total-timesteps 2048 --lr 3e-3 --num-eval-runs 1 "+tt.flags+network+batches)
			ppotui(t, "eval run --episodes 8 --record steps.jsonl")
			ppotui(t, "export run --onnx policy.onnx")
			for agent, model := range tt.models {
				got := decode[struct {
					Error    float64
					Distinct int
				}](t, python(t, "act_from_onnx.py", model, "steps.jsonl", "--agent", strconv.Itoa(agent)))[0]
				t.Logf("the largest error in agent %d's %d distinct actions is %.0e", agent, got.Distinct, got.Error)
				if got.Error > 1e-5 || got.Distinct < 2 {
					t.Errorf("agent %d: got %+v", agent, got)
				}
			}
		})
	}
}

func TestONNXRuntimeFollowsMasksScaledActionsAndGrids(t *testing.T) {
	const (
		dials  = "--env gym:observed:Dials-v0 --lr 3e-3 --gamma 0 --use-last-action-reward --total-timesteps 4096"
		memory = " --lstm-hidden-size 8 --hidden 16"
		grids  = "--env gym:observed:Shows-v0 --channels 4,4 --encoder-size 8 --num-steps 8 --total-timesteps 128 " +
			"--env-arg action=Box(-500,500,(2,)) --env-arg " +
			"space=Dict(a=Box(0,1,(2,13,14)),b=Discrete(3),c=pixels(36,40,3),d=Mission(),e=pixels(9,9,3))"
		dialsLayout = "observation['action_mask'] -> obs[0:4]\nobservation['signal'] -> obs[4:5]"
		gridsLayout = "observation['a'] -> obs[0:364]\nobservation['b'] -> obs[364:367]\nobservation['c'] -> image\n" +
			"observation['d'] -> left out\nobservation['e'] -> obs[367:610]"
	)
	for _, tt := range []struct{ name, flags, ports, layout string }{
		{"scaled and integer actions", dials, "last_action float32[batch, 6]", dialsLayout},
		{"masks with an LSTM", dials + memory, "action_mask bool[batch, 4]", dialsLayout},
		{"grids", grids, "image uint8[batch, 36, 40, 3], obs float32[batch, 610]", gridsLayout},
	} {
		t.Run(tt.name, func(t *testing.T) {
			observedSandbox(t)
			train(t, "--run-dir run --workers 1 --num-eval-runs 1 "+tt.flags)
			ppotui(t, "eval run --episodes 8 --record steps.jsonl")
			printed := ppotui(t, "export run --onnx policy.onnx")
			if !strings.Contains(printed, tt.ports) || !strings.Contains(strings.ReplaceAll(printed, "\n  ", "\n"), tt.layout) {
				t.Errorf("export printed\n%s", printed)
			}
			got := decode[struct {
				Error    float64
				Varies   bool
				Metadata struct{ Observation string }
			}](t, python(t, "act_from_onnx.py", "policy.onnx", "steps.jsonl"))[0]
			t.Logf("the largest error in an action is %.0e", got.Error)
			if got.Error > 1e-4 || !got.Varies || got.Metadata.Observation != tt.layout { // The values reach 30 or more.
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAnExportedPolicyScoresTheSameInGymnasium(t *testing.T) {
	sandbox(t)
	const env, episodes = "CartPole-v1", 50
	train(t, "--run-dir run --total-timesteps 4096 --env "+env) // so briefly that its returns vary
	expectSameScore(t, env, "run", episodes)

	untrained := returnsInGymnasium(t, env, "run/checkpoints/step-0.safetensors", episodes)
	gap, allowed := compareMeans(returnsInEval(t, "run", episodes), untrained)
	if gap <= allowed {
		t.Errorf("another policy passes too, with a gap of %.1f where %.1f is allowed", gap, allowed)
	}
}

// expectSameActions expects that onnxruntime takes the actions that a policy takes in an episode.
func expectSameActions(t *testing.T, target string) {
	t.Helper()
	recording := filepath.Join(t.TempDir(), "steps.jsonl")
	output(t, binary, "eval", target, "--episodes", "1", "--record", recording)
	got := decode[struct{ Error float64 }](t, python(t, "act_from_onnx.py", export(t, target), recording))[0]
	t.Logf("the largest error in an exported action is %.0e", got.Error)
	if got.Error > 1e-5 {
		t.Error("that is too much")
	}
}

// export returns the path of a policy's ONNX model.
func export(t *testing.T, target string) string {
	t.Helper()
	model := filepath.Join(t.TempDir(), "policy.onnx")
	output(t, binary, "export", target, "--onnx", model)
	return model
}

// expectSameScore expects that a run's policy, exported and played by
// onnxruntime in real Gymnasium, scores what eval reports, within sampling error.
func expectSameScore(t *testing.T, env, target string, episodes int) {
	t.Helper()
	ours := returnsInEval(t, target, episodes)
	theirs := returnsInGymnasium(t, env, target, episodes)
	gap, allowed := compareMeans(ours, theirs)
	t.Logf("%s over %d episodes: eval gives %s, and onnxruntime in Gymnasium %s; the gap is %.1f, and %.1f is allowed",
		env, episodes, summary(ours), summary(theirs), gap, allowed)
	if !(gap <= allowed) {
		t.Errorf("the exported policy scores otherwise in Gymnasium's %s", env)
	}
}

func summary(returns []float64) string {
	return fmt.Sprintf("%.1f ± %.1f", stat.Mean(returns, nil), stat.PopStdDev(returns, nil))
}

type scores struct{ Returns []float64 }

func returnsInEval(t *testing.T, target string, episodes int) []float64 {
	t.Helper()
	printed := output(t, binary, "eval", target, "--json", "--episodes", strconv.Itoa(episodes))
	return decode[scores](t, printed)[0].Returns
}

func returnsInGymnasium(t *testing.T, env, target string, episodes int) []float64 {
	t.Helper()
	printed := python(t, "score_onnx.py", env, export(t, target), "--episodes", strconv.Itoa(episodes))
	return decode[scores](t, printed)[0].Returns
}

// compareMeans returns the gap between the means of two independent samples of
// one size, and the gap that chance exceeds once in a thousand, by Student's t-test.
func compareMeans(a, b []float64) (gap, allowed float64) {
	const chance = 0.001
	n := float64(len(a))
	standardError := math.Sqrt((stat.Variance(a, nil) + stat.Variance(b, nil)) / n)
	critical := distuv.StudentsT{Sigma: 1, Nu: 2*n - 2}.Quantile(1 - chance/2)
	return math.Abs(stat.Mean(a, nil) - stat.Mean(b, nil)), critical * standardError
}
