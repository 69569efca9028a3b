package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/internal/video"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

type evalOptions struct {
	Target     string   `arg:"positional,required" placeholder:"RUN|CHECKPOINT"`
	Episodes   *integer `arg:"--episodes" placeholder:"N" help:"Episodes to play; by default the run's num-eval-runs"`
	Seed       *integer `arg:"--seed" placeholder:"N" help:"The source of the episodes' starts; by default the run's eval-seed"`
	Stochastic bool     `arg:"--stochastic" help:"Sample actions as training does, instead of taking the most likely"`
	Env        string   `arg:"--env" placeholder:"ID" help:"Another environment with the same observations and actions"`
	envArgOption
	Python string `arg:"--python" placeholder:"PATH" help:"The Python that runs a gym: environment; by default the run's"`
	JSON   bool   `arg:"--json" help:"Print the result as one JSON object"`
	Record string `arg:"--record" placeholder:"FILE.jsonl" help:"Write every step to a file, one JSON object a line"`
	Video  string `arg:"--video" placeholder:"FILE" help:"Write the episodes to a .gif, or to an .mp4 if ffmpeg is installed"`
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
	result, err := o.evaluate(p, options)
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
	_, err = fmt.Fprintf(a.stdout, "%s on %s, step %s\nreturn %s +/- %s over %s (lowest %s, highest %s), mean length %s, %s actions\n",
		format.Printable(found.Path), format.Printable(config.Env), format.Count(found.Step),
		format.Number(mean), format.Number(std), format.Plural(options.Episodes, "episode"),
		format.Number(slices.Min(result.Returns)), format.Number(slices.Max(result.Returns)),
		format.Number(result.Metrics().Get(protocol.TagEvalLength)), actions)
	return cmp.Or(err, a.printBreakdown(&result, p.Spec.Agents))
}

// printBreakdown prints the environment's statistics, and in a team each agent's
// return and statistics beside the team's.
func (a app) printBreakdown(result *policy.Evaluation, agents int) error {
	if agents == 1 && len(result.Stats) == 0 {
		return nil
	}
	table, metrics := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0), result.Metrics()
	row := func(name, tag string) {
		fmt.Fprintf(table, "\n%s\t%s", format.Printable(name), format.Number(metrics.Get(tag)))
		for agent := 0; agent < agents && agents > 1; agent++ {
			fmt.Fprintf(table, "\t%s", format.Number(metrics.Get(protocol.AgentTag(agent, tag))))
		}
	}
	if agents > 1 {
		fmt.Fprint(table, "\n\tTEAM")
		for agent := range agents {
			fmt.Fprint(table, "\tAGENT ", agent)
		}
		row("return", protocol.TagEvalReturn)
	}
	for _, stat := range result.Stats {
		row(stat.Tag, "eval/env/"+stat.Tag)
	}
	fmt.Fprintln(table)
	return table.Flush()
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
	c.Python = cmp.Or(o.Python, c.Python)
	c.OverrideEnvArgs(o.list())
	return c, options, nil
}

// evaluate plays the episodes, and writes the files that the options ask for.
func (o *evalOptions) evaluate(p *policy.Policy, options policy.EvalOptions) (result policy.Evaluation, err error) {
	ctx, stop := stopOnSignals()
	defer stop()
	if o.Video == "" {
		result, err = o.record(ctx, p, options)
	} else {
		result, err = o.recordAndFilm(ctx, p, options)
	}
	if err != nil && ctx.Err() != nil {
		err = errors.New("the evaluation was interrupted")
	}
	return result, err
}

func (o *evalOptions) record(ctx context.Context, p *policy.Policy, options policy.EvalOptions) (policy.Evaluation, error) {
	if o.Record == "" {
		return p.Evaluate(ctx, options)
	}
	recorder, err := policy.NewRecorder(o.Record)
	if err != nil {
		return policy.Evaluation{}, err
	}
	options.Step = recorder.Step
	result, err := p.Evaluate(ctx, options)
	return result, cmp.Or(err, recorder.Close())
}

// recordAndFilm finds out what would keep it from making the video before it
// plays an episode or touches the recording.
func (o *evalOptions) recordAndFilm(ctx context.Context, p *policy.Policy, options policy.EvalOptions) (result policy.Evaluation, err error) {
	if filepath.Clean(o.Record) == filepath.Clean(o.Video) {
		return result, usage.Errorf("--record and --video both name %s; give each its own file", o.Video)
	}
	file, err := video.Create(o.Video)
	if err != nil {
		return result, fmt.Errorf("--video: %w", err)
	}
	defer file.Discard()
	filmer, err := p.NewFilmer(options, image.Pt(720, 480))
	if err != nil {
		return result, fmt.Errorf("--video: %w", err)
	}
	defer filmer.Close()

	if result, err = o.record(ctx, p, options); err != nil {
		return result, err
	}
	if _, err = filmer.Film(ctx, file, nil); err != nil {
		return result, err
	}
	return result, file.Close()
}
