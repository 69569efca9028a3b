package main

import (
	"math"
	"slices"
	"testing"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/train"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start returns an environment at the start of an episode, and its outcome.
func start(t *testing.T, seed uint64, args ...envs.Arg) (envs.Env, []envs.Outcome) {
	t.Helper()
	env, err := envs.Make("Puck-v0", args...)
	must(t, err)
	out := env.Spec().NewOutcomes()
	must(t, env.Reset(seed, out))
	return env, out
}

var pushRight = []envs.Action{{Continuous: []float32{1, 0}}}

func TestItLearnsToPark(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir()) // where runs are listed for `ppotui ls`
	result, err := train.Run(t.Context(), train.Options{
		Env:      "Puck-v0",
		Settings: []string{"total-timesteps=50k", "hidden=32", "learning-rate=3e-3", "gamma=0.95", "num-eval-runs=50"},
		RunDir:   t.TempDir(),
	})
	must(t, err)
	// Only parking pays, so a policy that seldom parks has a return below 0.
	if !(result.EvalReturn > 0) {
		t.Errorf("the return is %v", result.EvalReturn)
	}
}

func TestAPushInStillAir(t *testing.T) {
	env, out := start(t, 1, envs.Arg{Key: "gusts", Value: "0"}, envs.Arg{Key: "drag", Value: "0"})
	way := out[0].Obs[0]
	must(t, env.Step(pushRight, out))
	// 2 m/s² for 0.1 s gives 0.2 m/s, and so 0.02 m.
	if obs := out[0].Obs; obs[2] != 0.2 || obs[3] != 0 || math.Abs(way-obs[0]-0.02) > 1e-12 {
		t.Errorf("the way to the goal was %v, and the observation is %v", way, obs)
	}
}

func TestARestoredGameGoesOnTheSame(t *testing.T) {
	original, want := start(t, 1)
	must(t, original.Step(pushRight, want))
	saved, err := original.(envs.Saver).AppendBinary(nil)
	must(t, err)
	restored, got := start(t, 2)
	must(t, restored.(envs.Saver).UnmarshalBinary(saved))

	must(t, original.Step(pushRight, want))
	must(t, restored.Step(pushRight, got))
	if !slices.Equal(got[0].Obs, want[0].Obs) {
		t.Errorf("got %v, want %v", got[0].Obs, want[0].Obs)
	}
}

func TestThePictureShowsWhatIsObserved(t *testing.T) {
	env, out := start(t, 1)
	var scene envs.Scene
	env.(envs.Drawer).Draw(&scene)
	goal, puck := scene.Shapes[4].From, scene.Shapes[5].From // after the walls
	if way := []float64{goal.X - puck.X, goal.Y - puck.Y}; !slices.Equal(way, out[0].Obs[:2]) {
		t.Errorf("the goal is drawn %v from the puck, and observed at %v", way, out[0].Obs[:2])
	}
}
