package cli

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/ppotui/ppotui/cli/internal/sb3"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/run"
)

type importOptions struct {
	Model        string `arg:"positional,required" placeholder:"FILE"`
	VecNormalize string `arg:"--vec-normalize" placeholder:"FILE"`
	envArgOption
	RunDir string `arg:"--run-dir" placeholder:"DIR"`
}

func (importOptions) help() flagHelp {
	return flagHelp{
		"vec-normalize": "The file that VecNormalize.save wrote, or none; " +
			"by default it is looked for where CheckpointCallback and the RL Zoo put it",
		"run-dir": "Where the run goes; by default a new directory under runs/",
	}
}

const importHelp = `
FILE is the .zip that model.save wrote, of PPO, MaskablePPO, A2C or TRPO with
a perceptron. Give the environment, its arguments and its wrappers as they were
in training. The run has the model's steps and hyperparameters, and is evaluated
once. Python reads the files with NumPy alone, and runs no code from them.
`

// importSettings are those that import lists. It takes any other that leaves the policy as it is.
var importSettings = []string{
	settings.Env, settings.Wrapper, settings.Python, "exp-name", "time-limit", "num-eval-runs",
}

func (a app) importModel(c command, args []string) error {
	var o importOptions
	var flags settings.Layer
	if err := parse(a, c, args, &o, &flags); err != nil {
		return err
	}
	flags.EnvArgs = o.EnvArgs.list()
	if settings.NamedEnv(flags) == "" {
		return usage.Errorf("--env is required, since a model does not name its environment; the usage is: ppotui %s",
			c.synopsis)
	}

	loaded := a.tellIfSlow(loadingEnv(flags))
	converted, err := sb3.Convert(sb3.Request{Model: o.Model, Normalizer: o.VecNormalize, Flags: flags}, a.warn)
	loaded()
	if err != nil {
		return err
	}

	ctx, stop := stopOnSignals()
	defer stop()
	evaluated := a.tellIfSlow("evaluating " + o.Model)
	done, err := run.Import(ctx, converted.Imported, o.RunDir, a.warn)
	evaluated()
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(a.stdout, describeImport(converted, done))
	return err
}

// describeImport says what was imported, how it plays, and what to do with its run.
func describeImport(converted *sb3.Converted, done *protocol.Done) string {
	var b strings.Builder
	for _, note := range converted.Notes {
		fmt.Fprintln(&b, format.Printable(note))
	}
	fmt.Fprintf(&b, "return %s on %s, with deterministic actions",
		format.Number(done.Metrics.Get(protocol.TagEvalReturn)), format.Printable(converted.Config.ShortEnv()))
	if recent := converted.RecentReturns; len(recent) > 0 {
		fmt.Fprintf(&b, "; its last %s had %s",
			format.Plural(len(recent), "training episode"), format.Number(stat.Mean(recent, nil)))
	}

	dir := format.Printable(format.ShellPath(done.RunDir))
	fmt.Fprintf(&b, "\nsaved in %s, at step %s\n\n", dir, format.Count(done.Step))
	fmt.Fprintf(&b, "  watch it:     ppotui attach %s\n", dir)
	fmt.Fprintf(&b, "  fine-tune it: ppotui --init-from %s\n", dir)
	fmt.Fprintf(&b, "  train on:     ppotui resume %s --total-timesteps %d\n", dir, 2*converted.Config.TotalTimesteps)
	return b.String()
}
