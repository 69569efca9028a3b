package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/session"
)

type evalOptions struct {
	Target     string   `arg:"positional,required" placeholder:"RUN|CHECKPOINT"`
	Episodes   *integer `arg:"--episodes" placeholder:"N"`
	Seed       *integer `arg:"--seed" placeholder:"N"`
	TimeLimit  *integer `arg:"--time-limit" placeholder:"STEPS"`
	Stochastic bool     `arg:"--stochastic"`
	Opponent   string   `arg:"--opponent" placeholder:"random|RUN|CHECKPOINT"`
	Env        string   `arg:"--env" placeholder:"ID"`
	envArgOption
	Python string `arg:"--python" placeholder:"PATH"`
	JSON   bool   `arg:"--json"`
	Record string `arg:"--record" placeholder:"FILE.jsonl"`
	Video  string `arg:"--video" placeholder:"FILE"`
}

func (evalOptions) help() flagHelp {
	return flagHelp{
		"episodes":   "Episodes to play; by default the run's num-eval-runs",
		"seed":       "The source of the episodes' starts; by default the run's eval-seed",
		"time-limit": "Steps after which an episode is cut short; by default as in the run's own evaluations",
		"stochastic": "Sample actions as training does, instead of taking the most likely",
		"opponent":   "Who plays the other sides of a competitive game; after self-play, random by default",
		"env":        "Another environment with the same observations and actions",
		"python":     "The Python that runs a gym: or pettingzoo: environment; by default the run's",
		"json":       "Print the result as one JSON object",
		"record":     "Write every step to a file, one JSON object a line",
		"video":      "Write the episodes to a .gif, or to an .mp4 if ffmpeg is installed",
	}
}

func (o *evalOptions) check() error {
	if err := o.Episodes.checkCount("--episodes", settings.MostEpisodes); err != nil {
		return err
	}
	const mostSteps = 1e9
	if err := o.TimeLimit.checkCount("--time-limit", mostSteps); err != nil {
		return err
	}
	return o.Seed.checkSeed()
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
	if err := o.check(); err != nil {
		return err
	}
	overrides := session.Overrides{Env: o.Env, EnvArgs: o.EnvArgs.list(), Python: o.Python}
	overrides.TimeLimit = int(o.TimeLimit.or(0))
	loaded := a.tellIfSlow(loadingEnv())
	saved, err := session.LoadPolicy(o.Target, overrides.Apply, a.warn)
	loaded()
	if err != nil {
		return err
	}
	options := saved.EvalOptions()
	options.Episodes = int(o.Episodes.or(int64(options.Episodes)))
	options.Seed = o.Seed.or(options.Seed)
	options.Stochastic = o.Stochastic
	if o.Opponent != "" {
		options.Opponent, err = saved.LoadOpponent(o.Opponent, o.Python, a.warn)
		if err != nil {
			return fmt.Errorf("--opponent: %w", err)
		}
		// Two policies that always took their likeliest moves would repeat one game.
		options.Stochastic = o.Stochastic || options.Opponent.Policy != nil
	}

	ctx, stop := stopOnSignals()
	defer stop()
	result, err := saved.EvaluateTo(ctx, options, session.EvalFiles{Record: o.Record, Video: o.Video})
	if err != nil && ctx.Err() != nil {
		return errors.New("the evaluation was interrupted")
	}
	if err != nil {
		return err
	}

	if result.Cut > 0 {
		a.warn(fmt.Sprintf("%d of %s had not ended by step %s, and were cut there; --time-limit sets another step",
			result.Cut, format.Plural(len(result.Returns), "episode"), format.Count(int64(result.CutAt))))
	}
	if o.JSON {
		mean, std := result.MeanStd()
		return a.printJSON(evalResult{mean, std, result.Returns, result.Lengths, result.Metrics()})
	}
	if _, err := fmt.Fprintf(a.stdout, "%s\n%s\n", saved, describeEvaluation(&result, options.Stochastic)); err != nil {
		return err
	}
	if result.Games.Games() > 0 {
		fmt.Fprintf(a.stdout, "%s against %s\n", &result.Games, format.Printable(cmp.Or(o.Opponent, session.Random)))
	}
	return a.printBreakdown(&result, saved.Spec.Agents)
}

func describeEvaluation(result *policy.Evaluation, stochastic bool) string {
	actions := "deterministic"
	if stochastic {
		actions = "sampled"
	}
	mean, std := result.MeanStd()
	return fmt.Sprintf("return %s +/- %s over %s (lowest %s, highest %s), mean length %s, %s actions",
		format.Number(mean), format.Number(std), format.Plural(len(result.Returns), "episode"),
		format.Number(slices.Min(result.Returns)), format.Number(slices.Max(result.Returns)),
		format.Number(result.Metrics().Get(protocol.TagEvalLength)), actions)
}

// printBreakdown prints the environment's statistics, and in a team each agent's
// return and statistics beside the team's.
func (a app) printBreakdown(result *policy.Evaluation, agents int) error {
	isTeam := agents > 1
	if !isTeam && len(result.Stats) == 0 {
		return nil
	}
	table := format.Table{Columns: []format.Column{{Overflow: format.Wrap, Priority: 1}, {Priority: 2}}}
	metrics := result.Metrics()
	addRow := func(name, tag string) {
		cells := []string{name, format.Number(metrics.Get(tag))}
		if isTeam {
			for agent := range agents {
				cells = append(cells, format.Number(metrics.Get(protocol.AgentTag(agent, tag))))
			}
		}
		table.Add(cells...)
	}

	if isTeam {
		table.Columns[1].Title = "TEAM"
		for agent := range agents {
			table.Columns = append(table.Columns, format.Column{Title: fmt.Sprint("AGENT ", agent)})
		}
		addRow("return", protocol.TagEvalReturn)
	}
	if result.Games.Games() > 0 {
		table.Columns[1].Title = "ALL"
		for _, rate := range protocol.RateTags("") {
			addRow(rate, protocol.EvalGroup+rate)
		}
	}
	for _, stat := range result.Stats {
		addRow(stat.Tag, "eval/env/"+stat.Tag)
	}
	fmt.Fprintln(a.stdout)
	return table.Print(a.stdout)
}
