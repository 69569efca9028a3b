package train_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/train"
)

// aim is a game of one step: see a target, and hit it.
type aim struct{ target float64 }

func (*aim) Spec() envs.Spec {
	return envs.Spec{Observation: envs.ObservationSpace{Size: 1}, Action: envs.Box(1, -1, 1)}
}

func (a *aim) Reset(seed uint64, out []envs.Outcome) error {
	a.target = 2*rand.New(rand.NewPCG(seed, 0)).Float64() - 1
	out[0].Obs[0] = a.target
	return nil
}

func (a *aim) Step(actions []envs.Action, out []envs.Outcome) error {
	out[0].Reward = -math.Abs(float64(actions[0].Continuous[0]) - a.target)
	out[0].Terminated = true
	return nil
}

func init() {
	envs.Register("Aim-v0", func(*envs.Args) (envs.Env, error) { return new(aim), nil })
}

func ExampleRun() {
	dir, err := os.MkdirTemp("", "aim")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)

	result, err := train.Run(context.Background(), train.Options{
		Env:      "Aim-v0",
		Settings: []string{"total-timesteps=20k", "hidden=16", "learning-rate=3e-3"},
		RunDir:   dir,
	})
	if err != nil {
		panic(err)
	}
	fmt.Println("finished:", result.Finished)
	fmt.Println("misses by less than 0.1:", result.EvalReturn > -0.1)
	// Output:
	// finished: true
	// misses by less than 0.1: true
}
