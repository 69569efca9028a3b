//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	py "github.com/ppotui/ppotui/internal/python"
)

// bridgeSandbox is a sandbox with some modules in it. At the end, no process may
// still be working there.
func bridgeSandbox(t *testing.T) {
	t.Helper()
	sandbox(t)
	t.Setenv("DISPLAY", "")
	t.Setenv("PPOTUI_PYTHON", "")
	for _, path := range []string{"bridged.py", "../examples/python/catch.py"} {
		source := readFile(t, filepath.Join(scripts, path))
		must(t, os.WriteFile(filepath.Base(path), source, 0o666))
	}
	here, err := os.Getwd()
	must(t, err)
	t.Cleanup(func() {
		gym.CloseIdle()
		must(t, os.Chdir(scripts)) //nolint:usetesting // t.Chdir would undo it too soon.
		defer t.Chdir(here)
		eventually(t, func() string { return processesIn(here) })
	})
}

// processesIn describes the processes whose working directory is dir.
func processesIn(dir string) (found string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd") // The pattern is valid.
	for _, link := range links {
		// A process may end at any time, so errors are expected.
		if target, _ := os.Readlink(link); target == dir {
			command, _ := os.ReadFile(filepath.Join(link, "..", "cmdline"))
			found += fmt.Sprintf("%s is left: %q\n", link, command)
		}
	}
	return found
}

// envArgs reads words of the form KEY=VALUE.
func envArgs(words string) (args []envs.Arg) {
	for word := range strings.FieldsSeq(words) {
		key, value, _ := strings.Cut(word, "=")
		args = append(args, envs.Arg{Key: key, Value: value})
	}
	return args
}

// pythons returns the newest and the oldest that are tested.
func pythons(t *testing.T) map[string]string {
	t.Helper()
	return map[string]string{"new": "python", "old": filepath.Join(tools(t, "old"), "python")}
}

func makeBridged(t *testing.T, python, id string, args ...envs.Arg) (envs.Env, []envs.Outcome) {
	t.Helper()
	env, err := envs.MakeWith(gym.Options{Python: python}, id, args...)
	must(t, err)
	t.Cleanup(func() { _ = env.(io.Closer).Close() })
	out := env.Spec().NewOutcomes()
	must(t, env.Reset(42, out))
	return env, out
}

func render(env envs.Env) (*image.RGBA, error) {
	return env.(interface{ Render() (*image.RGBA, error) }).Render()
}

func TestTheBridgeChangesNoBitOfHopper(t *testing.T) {
	bridgeSandbox(t)
	const direct = `
import gymnasium, json, numpy, sys
env = gymnasium.make("Hopper-v5", ctrl_cost_weight=0.5)
env.reset(seed=int(sys.argv[1]))
for action in json.load(sys.stdin):
    obs, reward, *_ = env.step(numpy.float32(action))
    print(json.dumps([*obs, float(reward)]))`
	var printed bytes.Buffer
	must(t, py.Run(t.Context(), "", py.Program{
		Source: direct, Needs: gym.Package, Args: []string{"42"},
		Stdin: strings.NewReader("[[0.3, -1, 0.7], [0.3, -1, 0.7]]"), Stdout: &printed,
	}))

	env, out := makeBridged(t, "", "gym:Hopper-v5", envs.Arg{Key: "ctrl-cost-weight", Value: "0.5"})
	if spec := env.Spec(); spec.TimeLimit != 1000 || spec.StepSeconds != 0.008 {
		t.Errorf("the spec is %+v", spec)
	}
	steps := decode[[]float64](t, printed.String())
	if len(steps) != 2 {
		t.Fatalf("Gymnasium gave %v", steps)
	}
	for _, want := range steps {
		must(t, env.Step([]envs.Action{{Continuous: []float32{0.3, -1, 0.7}}}, out))
		got := append(slices.Clone(out[0].Obs), out[0].Reward)
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestNestedSpacesCrossTheBridge(t *testing.T) {
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			bridgeSandbox(t)
			env, out := makeBridged(t, python, "gym:bridged:Echo-v0")
			edge := math.Nextafter32(0.1, 0) // As a float32, 0.1 is outside the space.
			space := envs.ActionSpace{
				Low:     []float32{-edge, -edge, 0},
				High:    []float32{edge, edge, 9},
				Integer: []bool{false, false, true},
				Choices: []int{3, 2, 2, 2, 3},
			}
			if !reflect.DeepEqual(env.Spec().Action, space) {
				t.Fatalf("the action space is %+v", env.Spec().Action)
			}
			action := envs.Action{Continuous: []float32{edge, -0.0625, 6.7}, Discrete: []int{0, 1, 0, 1, 2}}
			must(t, env.Step([]envs.Action{action}, out))
			want := []float64{float64(edge), -0.0625, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 7}
			const reward = -0.0625 + 2 + 5 + 8 + 11 + 7*12
			if !slices.Equal(out[0].Obs, want) || out[0].Reward != reward {
				t.Errorf("got %+v", out[0])
			}

			_, out = makeBridged(t, python, "gym:bridged:Faulty-v0", envs.Arg{Key: "fail", Value: "image"})
			if !slices.Equal(out[0].Image, []uint8{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}) {
				t.Errorf("the image is %v", out[0].Image)
			}
			makeBridged(t, python, "gym:bridged:Faulty-v0", []envs.Arg{
				{Key: "a", Value: "true"},
				{Key: "b", Value: "0.7,inf"},
				{Key: "c", Value: "4x4"},
				{Key: "d", Value: "{'k': [-1, None]}"},
				{Key: "e", Value: "'7'"},
				{Key: "expected", Value: `"{'a': True, 'b': (0.7, inf), 'c': '4x4', 'd': {'k': [-1, None]}, 'e': '7'}"`},
			}...)
		})
	}
}

func TestImagesCrossTheBridgeWithChannelsLast(t *testing.T) {
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			bridgeSandbox(t)
			const y, x = 2, 3
			for shape, want := range map[string][]int{ // where each channel of one pixel comes from
				"36,40":     {40*y + x},
				"36,40,2":   {2 * (40*y + x), 2*(40*y+x) + 1},
				"2,36,40":   {40*y + x, 36*40 + 40*y + x},
				"2,36,40,1": {40*y + x, 36*40 + 40*y + x},
			} {
				env, out := makeBridged(t, python, "gym:bridged:Lamp-v0", envArgs("within=tuple shape="+shape)...)
				space := envs.ObservationSpace{Size: 1, Image: envs.ImageShape{Height: 36, Width: 40, Channels: len(want)}}
				if got := env.Spec().Observation; got != space {
					t.Fatalf("%s: got %+v", shape, got)
				}
				for channel, place := range want {
					if got := int(out[0].Image[(40*y+x)*len(want)+channel]); got%150 != place%101 {
						t.Errorf("%s: channel %d is %d, want %d", shape, channel, got%150, place%101)
					}
				}
			}
		})
	}
}

func TestAPolicyLearnsFromABridgedImageAndTheVectorBesideIt(t *testing.T) {
	bridgeSandbox(t)
	done := train(t, "--env gym:bridged:Lamp-v0 --env-arg within=dict --channels 8,8 --encoder-size 16 "+
		"--gamma 0 --lr 3e-3 --num-steps 16 --total-timesteps 5120")
	if got := done.Metrics[evalReturn]; got < 9.5 { // Either input alone gives 7.5.
		t.Errorf("it returns only %v of 10", got)
	}
}

func TestThePythonExampleLearnsAndOpensFromElsewhere(t *testing.T) {
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			bridgeSandbox(t)
			done := train(t, "--env gym:catch:Catch-v0 --total-timesteps 50k --run-dir run --python "+python)
			if got := done.Metrics[evalReturn]; got < 15 {
				t.Errorf("it returns only %v of 20", got)
			}
			must(t, os.Mkdir("elsewhere", 0o777))
			t.Chdir("elsewhere")
			if got := meanReturn(t, "../run"); got != done.Metrics[evalReturn] {
				t.Errorf("eval gives %v, and the run gave %v", got, done.Metrics[evalReturn])
			}
			expectExit(t, "resume ../run --total-timesteps 54k", 0, "goes on with fresh episodes")
		})
	}
}

// writeCart writes a model for InvertedPendulum-v5, whose pole a spring holds up.
func writeCart(t *testing.T, path string, stiffness float64) {
	t.Helper()
	const model = `<mujoco><option timestep="0.02" integrator="RK4"/><worldbody>
		<body><joint name="slide" type="slide" axis="1 0 0"/><geom size="0.1"/>
			<body><joint axis="0 1 0" stiffness="%g"/><geom size="0.05" pos="0 0 0.3"/></body>
		</body></worldbody><actuator><motor joint="slide" ctrlrange="-1 1"/></actuator></mujoco>`
	must(t, os.WriteFile(path, fmt.Appendf(nil, model, stiffness), 0o666))
}

func TestAModelOfTheUsersOwnTrainsAndOpensFromElsewhere(t *testing.T) {
	bridgeSandbox(t)
	writeCart(t, "sprung.xml", 20)
	// With Gymnasium's own model, an untrained policy drops the pole in under 100 steps.
	done := train(t, "--env gym:InvertedPendulum-v5 --env-arg xml_file=sprung.xml --time-limit 300 "+
		"--num-envs 1 --num-steps 64 --total-timesteps 64 --num-eval-runs 1 --run-dir run")
	must(t, os.Remove("sprung.xml")) // The run holds a copy.
	t.Chdir("run")
	if again := meanReturn(t, "."); done.Metrics[evalReturn] != 300 || again != 300 {
		t.Errorf("the pole stood for %v steps, and for %v in eval", done.Metrics[evalReturn], again)
	}
}

func TestTheFlagThenTheVariableThenPython3(t *testing.T) {
	bridgeSandbox(t)
	old := pythons(t)["old"]
	for _, c := range []struct{ variable, flag, want string }{
		{"", "", "Gymnasium 1."},
		{old, "", "Gymnasium 0.26."},
		{old, " --python python", "Gymnasium 1."},
	} {
		t.Setenv("PPOTUI_PYTHON", c.variable)
		if report := ppotui(t, "doctor"+c.flag); !strings.Contains(report, c.want) {
			t.Errorf("with %+v doctor says\n%s", c, report)
		}
	}
	// Only the old one lacks this version.
	expectExit(t, "--env gym:Hopper-v5", 2, "`v5` for environment `Hopper` doesn't exist")
}

func TestWorkersDoNotChangeABridgedRun(t *testing.T) {
	bridgeSandbox(t)
	const run = "--env gym:LunarLander-v3 --num-envs 3 --num-steps 200 --total-timesteps 1800 " +
		"--num-eval-runs 2 --eval-interval off --workers "
	one := train(t, run+"1").Metrics
	three := train(t, run+"3").Metrics
	for _, tag := range []string{evalReturn, recentReturn} {
		if one[tag] == 0 || one[tag] != three[tag] {
			t.Errorf("%s is %v with one worker, and %v with three", tag, one[tag], three[tag])
		}
	}
}

func TestTheTimeLimitGoesBothWays(t *testing.T) {
	for name, python := range pythons(t) {
		t.Run(name, func(t *testing.T) {
			bridgeSandbox(t)
			for limit, want := range map[string]float64{"auto": 10, "4": 4, "25": 25} {
				done := train(t, "--env gym:bridged:Faulty-v0 --norm-obs=false --num-envs 1 --num-steps 32 --total-timesteps 32 "+
					"--time-limit "+limit+" --python "+python)
				if got := done.Metrics[evalReturn]; got != want {
					t.Errorf("with the limit %s an episode has %v steps", limit, got)
				}
			}
		})
	}
}

func TestBridgedEnvironmentsRenderWithNoDisplay(t *testing.T) {
	bridgeSandbox(t)
	for id, size := range map[string]image.Point{"gym:catch:Catch-v0": {192, 192}, "gym:LunarLander-v3": {600, 400}} {
		env, out := makeBridged(t, "", id)
		first, err := render(env)
		must(t, err)
		for range 3 {
			must(t, env.Step(env.Spec().NewActions(), out))
		}
		later, err := render(env)
		if err != nil || later.Rect.Size() != size || slices.Equal(first.Pix, later.Pix) {
			t.Errorf("%s: the frames are of %v, or do not move; %v", id, first.Rect, err)
		}
	}
	for id, want := range map[string]string{
		"gym:bridged:Echo-v0":   "no rgb_array render mode",
		"gym:bridged:Faulty-v0": "died (signal: abort",
	} {
		env, _ := makeBridged(t, "", id)
		if _, err := render(env); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", id, err)
		}
	}
}
