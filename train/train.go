// Package train runs PPO from a Go program. A run is the same as one from the
// command line: it has a run directory that ppotui's commands and TensorBoard open.
package train

import (
	"cmp"
	"context"
	"io"
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/logging"
	"github.com/ppotui/ppotui/train/run"
)

// Options describe a run.
type Options struct {
	// Env is the id of a built-in environment, of one registered with package envs,
	// or of one in Python: "gym:LunarLander-v3", "pettingzoo:pettingzoo.classic.rps_v2".
	Env     string
	EnvArgs []envs.Arg
	// Settings override the preset, each as KEY=VALUE: "preset=cleanrl",
	// "total-timesteps=1M". The keys are the command line's flags, and "wrapper" may repeat.
	Settings []string
	// RunDir is where the run goes; by default a new directory under runs/.
	RunDir string
	// Log, if not nil, gets the lines that `ppotui --ui plain` prints.
	Log io.Writer
}

// Result is what came of a run.
type Result struct {
	// RunDir holds the last checkpoint. It is not the directory that was asked for if
	// that was renamed, or could not take the checkpoint; the latter is also an error.
	RunDir string
	// Steps is the number of environment steps taken.
	Steps int64
	// Finished is false if the run was stopped early.
	Finished bool
	// TrainingReturn is the mean of the last 100 episodes, and EvalReturn that of
	// the latest evaluation. Each is NaN if there was none.
	TrainingReturn, EvalReturn float64
}

// Run trains a policy. Cancelling ctx saves and stops the run, which is not an error.
func Run(ctx context.Context, o Options) (Result, error) {
	defer gym.CloseIdle()
	layer := settings.Layer{Values: []settings.Assignment{{Name: settings.Env, Value: o.Env}}, EnvArgs: o.EnvArgs}
	for _, text := range o.Settings {
		a, err := settings.ParseAssignment(text)
		if err != nil {
			return Result{}, err
		}
		layer.Values = append(layer.Values, a)
	}
	config, err := run.Resolve(layer)
	if err != nil {
		return Result{}, err
	}
	r, err := run.New(config, o.RunDir, nil)
	if err != nil {
		return Result{}, err
	}
	defer r.Close()

	log := o.Log
	if log == nil {
		log = io.Discard
	}
	output := logging.StartPump(&r.Hub, logging.NewPlain(log, log, func() {}))
	done, err := r.Train(ctx, run.Mode{})
	r.Close()                       // before waiting for the log, which may be slow
	_ = output.Close(math.MaxInt64) // A log that fails does not fail the run.
	return Result{
		RunDir: cmp.Or(done.Rescued, done.RunDir), Steps: done.Step, Finished: done.State == protocol.Finished,
		TrainingReturn: done.Metrics.Get(protocol.TagReturn100), EvalReturn: done.Metrics.Get(protocol.TagEvalReturn),
	}, err
}
