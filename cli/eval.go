package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/internal/device/cpu"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/policy"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

type evalOptions struct {
	Target     string   `arg:"positional,required" placeholder:"RUN|CHECKPOINT"`
	Episodes   *integer `arg:"--episodes" placeholder:"N" help:"Episodes to play; by default the run's num-eval-runs"`
	Seed       *integer `arg:"--seed" placeholder:"N" help:"The source of the episodes' starts; by default the run's eval-seed"`
	Stochastic bool     `arg:"--stochastic" help:"Sample actions as training does, instead of taking the most likely"`
	Env        string   `arg:"--env" placeholder:"ID" help:"Another environment with the same observations and actions"`
	envArgOption
	JSON   bool   `arg:"--json" help:"Print the result as one JSON object"`
	Record string `arg:"--record" placeholder:"FILE.jsonl" help:"Write every step to a file, one JSON object a line"`
}

type evalResult struct {
	Mean    float64          `json:"mean"`
	Std     float64          `json:"std"`
	Returns []float64        `json:"returns"`
	Lengths []int            `json:"lengths"`
	Metrics protocol.Metrics `json:"metrics"`
}

func (a app) eval(c command, args []string) error {
	var o evalOptions
	if err := parse(a, c, args, &o, nil); err != nil {
		return err
	}
	found, err := rundir.Load(o.Target)
	if err != nil {
		return err
	}
	for _, warning := range found.Warnings() {
		a.warn(warning)
	}
	config, options, err := o.apply(found.Timeline.Now)
	if err != nil {
		return err
	}
	p, err := policy.Load(found.Checkpoint, config, cpu.New())
	if err != nil {
		return err
	}
	result, err := evaluate(p, options, o.Record)
	if err != nil {
		return err
	}

	mean, std := result.MeanStd()
	if o.JSON {
		return json.NewEncoder(a.stdout).Encode(evalResult{mean, std, result.Returns, result.Lengths, result.Metrics()})
	}
	actions := "deterministic"
	if o.Stochastic {
		actions = "sampled"
	}
	_, err = fmt.Fprintf(a.stdout, "%s on %s, step %s\nreturn %s +/- %s over %d episodes (lowest %s, highest %s), mean length %s, %s actions\n",
		format.Printable(found.Path), format.Printable(config.Env), format.Count(found.Step),
		format.Number(mean), format.Number(std), options.Episodes, format.Number(slices.Min(result.Returns)), format.Number(slices.Max(result.Returns)),
		format.Number(result.Metrics().Get(protocol.TagEvalLength)), actions)
	return err
}

// apply lets the options override a checkpoint's settings.
func (o *evalOptions) apply(c settings.Config) (settings.Config, policy.EvalOptions, error) {
	options := policy.EvalOptions{Episodes: c.NumEvalRuns, Seed: c.EvalSeed, Stochastic: o.Stochastic}
	if o.Episodes != nil {
		if *o.Episodes < 1 || *o.Episodes > settings.MostEpisodes {
			return c, options, usage.Errorf("--episodes: %d is out of range (1 to %d)", *o.Episodes, settings.MostEpisodes)
		}
		options.Episodes = int(*o.Episodes)
	}
	if o.Seed != nil {
		if options.Seed = int64(*o.Seed); options.Seed < 0 {
			return c, options, usage.Errorf("--seed: %d is out of range (0 or more)", options.Seed)
		}
	}
	if o.Env != "" && o.Env != c.Env {
		c.Env, c.EnvArgs = o.Env, nil
	}
	for _, arg := range o.list() {
		c.SetEnvArg(arg)
	}
	return c, options, nil
}

func evaluate(p *policy.Policy, options policy.EvalOptions, recordPath string) (policy.Evaluation, error) {
	ctx, stop := stopOnSignals()
	defer stop()
	finish := func() error { return nil }
	if recordPath != "" {
		recorder, err := policy.NewRecorder(recordPath)
		if err != nil {
			return policy.Evaluation{}, err
		}
		options.Step, finish = recorder.Step, recorder.Close
	}
	result, err := p.Evaluate(ctx, options)
	if errors.Is(err, context.Canceled) {
		err = errors.New("the evaluation was interrupted")
	}
	return result, cmp.Or(err, finish())
}
