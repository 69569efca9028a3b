package gym_test

import (
	"errors"
	"image"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/python"
	"github.com/ppotui/ppotui/internal/testenv"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/run"
)

func fake(t *testing.T, args map[string]string) *gym.Env {
	t.Helper()
	env, err := gym.Make(gym.Options{}, "gym:Fake-v0", args)
	testenv.Must(t, err)
	t.Cleanup(func() { _ = env.Close() })
	return env
}

func TestMakeGivesAnEnv(t *testing.T) {
	sandbox(t)
	env, err := envs.Make("gym:Fake-v0")
	testenv.Must(t, err)
	defer env.(io.Closer).Close()
	spec := envs.Spec{
		Observation: envs.ObservationSpace{Size: 3}, TimeLimit: 7, StepSeconds: 0.25,
		Action: envs.ActionSpace{Low: []float32{-2}, High: []float32{float32(math.Inf(1))}, Choices: []int{3}},
	}
	if !reflect.DeepEqual(env.Spec(), spec) {
		t.Fatalf("the spec is %+v", env.Spec())
	}

	actions, out := []envs.Action{{Continuous: []float32{0.5}, Discrete: []int{2}}}, spec.NewOutcomes()
	testenv.Must(t, env.Reset(1<<31+43, out))
	allocations := testing.AllocsPerRun(22, func() { testenv.Must(t, env.Step(actions, out)) })
	o := out[0]
	if !slices.Equal(o.Obs, []float64{23, 3, 0}) || o.Reward != 1.5 || !o.Terminated || o.Truncated || allocations > 0 {
		t.Errorf("got %+v, with %v allocations a step", o, allocations)
	}

	frame, err := env.(interface{ Render() (*image.RGBA, error) }).Render()
	want := []uint8{10, 20, 30, 255, 40, 50, 60, 255}
	if err != nil || frame.Rect.Size() != image.Pt(2, 1) || !slices.Equal(frame.Pix, want) {
		t.Errorf("rendered %v, %v", frame, err)
	}
}

func TestEpisodeStatsAllocateNothing(t *testing.T) {
	sandbox(t)
	env, err := envs.Make("gym:Fake-v0")
	testenv.Must(t, err)
	defer env.(io.Closer).Close()
	actions, out := env.Spec().NewActions(), env.Spec().NewOutcomes()
	allocations := testing.AllocsPerRun(3, func() {
		testenv.Must(t, env.Reset(0, out))
		for step := 1.0; step <= 20; step++ { // The last ends the episode.
			testenv.Must(t, env.Step(actions, out))
			stats, err := env.(envs.Reporter).EpisodeStats()
			if err != nil || len(stats) != 1 || stats[0] != (envs.Stat{Name: "steps", Value: step}) {
				t.Fatalf("got %v, %v at step %v", stats, err, step)
			}
		}
	})
	if allocations > 0 {
		t.Errorf("an episode took %v allocations", allocations)
	}
}

func TestAWorkersEnvironmentsShareEachRoundTrip(t *testing.T) {
	sandbox(t)
	start(t, tiny+"--env-arg count=1 --num-envs 6 --num-steps 32 --total-timesteps 192 --norm-obs=false").ends(0)
	ended, err := run.Inspect("run", true)
	testenv.Must(t, err)
	reward := ended.Metrics.Get(protocol.TagReturn) / ended.Metrics.Get(protocol.TagLength)
	if math.Abs(reward-3) > 1e-9 {
		t.Errorf("a round trip of two workers with six environments held %v of them", reward)
	}
}

func TestAFailureLeavesTheStepsBeforeIt(t *testing.T) {
	sandbox(t)
	young := fake(t, map[string]string{"at": "2", "fail": "raise"})
	old, err := young.Another(0)
	testenv.Must(t, err)
	defer old.Close()
	for _, e := range []*gym.Env{old, young, old} {
		e.Queue([]float32{1}, []int{1})
		if e == old {
			_, err = old.Await()
		}
	}
	if outcome, youngErr := young.Await(); err == nil || youngErr != nil || outcome.Obs[0] != 1 {
		t.Errorf("the one that raised got %v, and the other %v, %v", err, outcome, youngErr)
	}
}

func TestACrashInRenderSparesTheOthers(t *testing.T) {
	sandbox(t)
	camera, other := fake(t, map[string]string{"fail": "render"}), fake(t, nil)
	if _, err := camera.Render(); !errors.Is(err, python.ErrDied) {
		t.Errorf("got %v", err)
	}
	_ = camera.Close()
	for _, e := range []*gym.Env{other, fake(t, nil)} {
		_, err := e.Reset(0)
		testenv.Must(t, err)
	}
}

func TestAnIdleProcessThatHasDiedIsReplaced(t *testing.T) {
	sandbox(t)
	testenv.Must(t, fake(t, nil).Close())
	testenv.Must(t, syscall.Kill(started(t)[0], syscall.SIGKILL))
	_, err := fake(t, nil).Reset(0)
	testenv.Must(t, err)
}

func TestABadTimeoutIsRefused(t *testing.T) {
	sandbox(t)
	for _, text := range []string{"soon", "-1", "inf", "1ns"} {
		t.Setenv("PPOTUI_PYTHON_TIMEOUT", text)
		if _, err := envs.Make("gym:Fake-v0"); !usage.Is(err) || !strings.Contains(err.Error(), "PPOTUI_PYTHON_TIMEOUT") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestGymnasiumsIDsGetAHintWithoutPython(t *testing.T) {
	sandbox(t)
	for id, want := range map[string]string{
		"LunarLander-v3": "use gym:LunarLander-v3 to run it in Gymnasium",
		"Hopper-v4":      "use gym:Hopper-v4 to run it in Gymnasium, or the built-in Hopper-v5",
		"ALE/Pong-v5":    "use gym:ALE/Pong-v5",
		"mine:Maze-v0":   "use gym:mine:Maze-v0",
		"Hoper-v5":       "did you mean Hopper-v5?",
		"Hopper-v9":      "did you mean Hopper-v5?",
		"Elsewhere-v0":   "or write gym:ID",
	} {
		if _, err := envs.Make(id); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", id, err, want)
		}
	}
	if len(started(t)) > 0 {
		t.Error("Python was started")
	}
}
