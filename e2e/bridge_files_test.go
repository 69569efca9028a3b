//go:build e2e

package e2e

import (
	"bytes"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/usage"
)

// counter has an environment whose episodes have as many steps as its sibling says.
const counter = `
import gymnasium
from length import STEPS

class Counter(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    metadata = {"render_modes": ["rgb_array"]}

    def __init__(self, pay=1):
        self.pay = pay

    def reset(self, seed=None, options=None):
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        return 0, self.pay, self.steps == STEPS, False, {}

    def render(self):
        return [[[0, 0, 0]]] if self.render_mode == "rgb_array" else None

class Pendulum(Counter):
    pass

class Both(Counter):
    pass

def doubled(**keywords):
    return Counter(2, **keywords)

def forgetful():
    Counter()

instance = Counter()
gymnasium.register("Both-v0", entry_point=Both, kwargs={"pay": 5})
`

func writeModules(t *testing.T, files map[string]string) {
	t.Helper()
	for path, source := range files {
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(source), 0o666))
	}
}

func TestAClassInAFileTrainsAndOpensFromElsewhere(t *testing.T) {
	bridgeSandbox(t)
	home, err := os.Getwd()
	must(t, err)
	t.Setenv("HOME", home)
	writeModules(t, map[string]string{
		"my envs/counter.py":   counter,
		"my envs/length.py":    "from common import STEPS",
		"common.py":            "STEPS = 3",
		"elsewhere/common.py":  "STEPS = 4",
		"elsewhere/counter.py": "raise SystemExit",
		"config.yaml":          "env: gym:~/my envs/counter.py:Counter",
	})
	train(t, "--config config.yaml --env-arg pay=2 --num-envs 1 --num-steps 32 --total-timesteps 32 --norm-obs=false")
	runs, _ := filepath.Glob("runs/gym-counter.py-Counter__*") // The pattern is valid.
	if len(runs) != 1 {
		t.Fatalf("the runs of that name are %v", runs)
	}

	t.Chdir("elsewhere")
	run := filepath.Join("..", runs[0])
	ppotui(t, "resume "+run+" --total-timesteps 64")
	if got := meanReturn(t, run); got != 6 {
		t.Errorf("eval gives %v, want 6", got)
	}
	ppotui(t, "export "+run+" --onnx policy.onnx")
	model := readFile(t, "policy.onnx")
	if bytes.Contains(model, []byte(home)) || !bytes.Contains(model, []byte("gym:counter.py:Counter")) {
		t.Error("the model holds a path, or lacks the environment's name")
	}
}

func TestAClassThatIsAlsoRegisteredTrainsWithoutAWarning(t *testing.T) {
	bridgeSandbox(t)
	writeModules(t, map[string]string{"counter.py": counter, "length.py": "STEPS = 3"})
	got := attempt("", "--env gym:counter.py:Both --num-envs 1 --num-steps 32 --total-timesteps 32 --norm-obs=false")
	if got.status != 0 || got.stderr != "" {
		t.Errorf("status %d, after\n%s", got.status, got.stderr)
	}
}

func TestANameIsAnIDOrAClassOrAFactory(t *testing.T) {
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			bridgeSandbox(t)
			writeModules(t, map[string]string{
				"counter.py":      counter,
				"length.py":       "STEPS = 3",
				"a:b/random.py":   "from counter import Counter\nimport random\nrandom.seed(0)",
				"pkg/__init__.py": "",
				"pkg/pay.py":      "PAY = 7",
				"pkg/pkg.py":      "from counter import Counter\nfrom .pay import PAY\nmake = lambda: Counter(PAY)",
			})
			for id, pay := range map[string]float64{
				"counter.py:doubled":    2,
				"counter.py:Both":       5,
				"counter.py:Pendulum":   1,
				"counter:Counter":       1,
				"a:b/random.py:Counter": 1,
				"pkg/pkg.py:make":       7,
			} {
				env, out := makeBridged(t, python, "gym:"+id, envArgs("max_episode_steps=9")...)
				if _, err := render(env); err != nil { // No constructor takes render_mode.
					t.Errorf("%s: %v", id, err)
				}
				must(t, env.Step(env.Spec().NewActions(), out))
				if out[0].Reward != pay || env.Spec().TimeLimit != 9 {
					t.Errorf("%s pays %v, and has the limit %d", id, out[0].Reward, env.Spec().TimeLimit)
				}
			}
		})
	}
}

func TestAWrongNameOrFileIsRefusedWithItsCause(t *testing.T) {
	bridgeSandbox(t)
	writeModules(t, map[string]string{
		"counter.py": counter,
		"length.py":  "STEPS = 3",
		"legacy.py":  "import gym",
		"broken.py":  "class",
	})
	const has = "; its environments are Both-v0, Counter, Pendulum, Both; its functions are doubled, forgetful"
	for _, tt := range []struct{ id, args, want string }{
		{"counter.py:Maze", "", "counter.py has no Maze" + has},
		{"counter.py", "", "add :NAME to choose from counter.py" + has},
		{"counter.py:instance", "", "but not as a class or a function"},
		{"counter.py:forgetful", "", "forgetful made None"},
		{"counter.py:Counter", "fee=1", "argument 'fee'; it takes pay"},
		{"legacy.py:Maze", "", "import gymnasium as gym"},
		{"broken.py:Maze", "", "SyntaxError: invalid syntax (broken.py, line 1)"},
	} {
		_, err := envs.Make("gym:"+tt.id, envArgs(tt.args)...)
		if !usage.Is(err) || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.id, err, tt.want)
		}
	}
}

func TestTheOldAPIWorks(t *testing.T) {
	file := "gym:" + filepath.Join(scripts, "old_api.py")
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			bridgeSandbox(t)
			for _, class := range []string{"Duck", "Pair", "HalfPorted", "Registered-v0", "wrapped", "remade"} {
				env, out := makeBridged(t, python, file+":"+class, envArgs("max_episode_steps=9")...)
				if frame, err := render(env); err != nil || frame.Rect.Size() != image.Pt(3, 2) {
					t.Errorf("%s does not render: %v", class, err)
				}
				for step := range 4 {
					o := out[0]
					flagsFit := o.Truncated == (step == 2) && o.Terminated == (step == 3)
					if !flagsFit || !slices.Equal(o.Obs, []float64{42, float64(step)}) {
						t.Errorf("%s gives %+v at step %d", class, o, step)
					}
					must(t, env.Step(env.Spec().NewActions(), out))
				}
			}
		})
	}
}

func TestAWrapperOfAHalfPortedEnvironmentGetsTheChangeToMake(t *testing.T) {
	bridgeSandbox(t)
	flags := "--env gym:" + filepath.Join(scripts, "old_api.py") + ":mixed --num-envs 1"
	expectExit(t, flags, 2, "each wrapper, step must return (observation, reward, terminated, truncated, info)")
}

func TestAnObjectArrayWithTextIsRefused(t *testing.T) {
	bridgeSandbox(t)
	flags := "--env gym:" + filepath.Join(scripts, "old_api.py") + ":Words --num-envs 1"
	if r := attempt("", flags); r.status == 0 || !strings.Contains(r.stderr, "which is not made of numbers") {
		t.Error(r)
	}
}
