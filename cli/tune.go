package cli

import (
	"cmp"
	"context"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

const tuneHelp = `
It searches around the preset's settings, and keeps fixed any that you give.
It then trains the leaders and the preset on fresh seeds, and writes the winner
to best.yaml, for --config.

Given a tuning's DIR, it goes on with that tuning, and prints its result.

VALUES are A,B,C, with a value that is itself a list in brackets, or a range:
uniform:LOW:HIGH, log:LOW:HIGH, int:LOW:HIGH or log-int:LOW:HIGH.
`

const usualBudget = 10 * time.Minute

// sampler is the value of --sampler.
type sampler tune.Sampler

func (sampler) choices() []string { return []string{string(tune.TPE), string(tune.Random)} }

func (s *sampler) UnmarshalText(text []byte) error { return choose(s, string(text)) }

type tuneOptions struct {
	Dir        string         `arg:"positional" placeholder:"DIR"`
	Budget     duration       `arg:"--budget" placeholder:"TIME"`
	Vary       []string       `arg:"--vary,separate" placeholder:"NAME=VALUES"`
	OnlyVaried bool           `arg:"--only-varied"`
	RankBy     *sweep.Measure `arg:"--rank-by" placeholder:"TAG"`
	Sampler    sampler        `arg:"--sampler" placeholder:"NAME"`
	NoPrune    bool           `arg:"--no-prune"`
	DryRun     bool           `arg:"--dry-run"`
	configOption
	envArgOption
	RunDir string `arg:"--run-dir" placeholder:"DIR"`
	studyOptions
}

func (tuneOptions) help() flagHelp {
	return flagHelp{
		"budget":      "The wall time for everything, such as 8m or 2h; 10m by default. With DIR, a higher total",
		"vary":        "A setting's values, in place of its default ones or as a further axis; repeat it for more",
		"only-varied": "Search only what --vary names",
		"rank-by": "A figure of the final evaluation to go by, instead of the return: " +
			"env/x_position, or min:env/distance where less is better",
		"sampler":  "tpe, the default, chooses each trial from the results so far; random draws it blindly",
		"no-prune": "Train every trial to its end",
		"dry-run":  "Check and list the space, and train nothing",
		"run-dir": "Where the tuning goes; by default a new directory under runs/. " +
			"The same command with the same DIR goes on with it",
	}
}

func (a app) tune(c command, args []string) error {
	began := time.Now()
	var o tuneOptions
	var flags settings.Layer
	if err := parse(a, c, args, &o, &flags); err != nil {
		return err
	}
	flags.EnvArgs = o.EnvArgs.list()
	if err := cmp.Or(o.studyOptions.check(a), o.check(flags)); err != nil {
		return err
	}

	console := &tune.Console{Printer: a.printer(o.UI)}
	if o.DryRun {
		return a.previewTuning(&o, flags, console)
	}
	t, err := a.openTuning(&o, flags, began)
	if err != nil {
		return err
	}
	defer t.Close()
	repeatsFirstBudget := o.Dir == "" && time.Duration(o.Budget) == t.Progress().Plan.Asked.Budget
	if o.Budget > 0 && !repeatsFirstBudget {
		if err := t.Extend(time.Duration(o.Budget)); err != nil {
			return err
		}
	}
	if err := t.CheckSecrets(); err != nil {
		return err
	}
	if t.Warning != "" {
		a.warn(t.Warning)
	}
	return a.runTuning(t, &o, console)
}

func (o *tuneOptions) check(flags settings.Layer) error {
	describesNewTuning := len(flags.Values)+len(flags.EnvArgs)+len(o.Vary) > 0 || o.OnlyVaried || o.RankBy != nil ||
		o.Sampler != "" || o.NoPrune || o.DryRun || o.Config != "" || o.RunDir != ""
	if o.Dir != "" && describesNewTuning {
		return usage.Errorf("%s would be a tuning to go on with, which takes only --budget, --jobs, --detach, --ui and "+
			"--ascii; for a new one, join values with commas and name its directory with --run-dir", format.ShellPath(o.Dir))
	}
	return nil
}

// jobs returns how many of a plan's runs train at a time.
func (o *tuneOptions) jobs(plan *tune.Plan) int {
	if plan.OneAtATime() {
		return 1
	}
	return int(o.Jobs.or(int64(plan.Jobs(runtime.GOMAXPROCS(0)))))
}

func (a app) previewTuning(o *tuneOptions, flags settings.Layer, console *tune.Console) error {
	request, err := o.request(a, flags)
	if err != nil {
		return err
	}
	plan, err := a.planTuning(request)
	if err != nil {
		return err
	}
	return console.Preview(plan)
}

// openTuning takes the tuning that DIR or --run-dir holds, or else makes a new one, whose budget counts from began.
func (a app) openTuning(o *tuneOptions, flags settings.Layer, began time.Time) (*tune.Tuning, error) {
	if o.Dir != "" {
		return tune.Open(o.Dir)
	}
	if o.RunDir != "" {
		if err := supervisor.CheckFree(o.RunDir); err != nil {
			return nil, err
		}
	}
	request, err := o.request(a, flags)
	if err != nil {
		return nil, err
	}
	if o.RunDir != "" && rundir.IsTuning(o.RunDir) {
		return request.Reopen(o.RunDir)
	}
	plan, err := a.planTuning(request)
	if err != nil {
		return nil, err
	}
	return a.createTuning(plan, o, began)
}

// request reads the config file.
func (o *tuneOptions) request(a app, flags settings.Layer) (*tune.Request, error) {
	file, err := o.layerUnder(a, flags)
	if err != nil {
		return nil, err
	}
	request := &tune.Request{
		File: file, Flags: flags, Vary: o.Vary, OnlyVaried: o.OnlyVaried,
		Sampler: cmp.Or(tune.Sampler(o.Sampler), tune.TPE), Prune: !o.NoPrune,
		Budget: cmp.Or(time.Duration(o.Budget), usualBudget),
	}
	if o.RankBy != nil {
		request.RankBy = *o.RankBy
	}
	return request, nil
}

func (a app) planTuning(request *tune.Request) (*tune.Plan, error) {
	loaded := a.tellIfSlow(loadingEnv(request.File, request.Flags))
	plan, err := request.Plan()
	loaded()
	if err != nil {
		return nil, err
	}
	for _, note := range plan.Notes {
		a.warn(note)
	}
	return plan, nil
}

// createTuning fits a plan to its budget and stores it.
func (a app) createTuning(plan *tune.Plan, o *tuneOptions, began time.Time) (*tune.Tuning, error) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	defer stop()
	defer a.tellIfSlow("measuring how fast " + plan.Env() + " trains")()
	warning, err := plan.ChooseDevice()
	if err != nil {
		return nil, err
	}
	if warning != "" {
		a.warn(warning)
	}
	gym.CloseIdle() // The trainers start processes of their own.
	if err := plan.Fit(ctx, o.jobs(plan), began); err != nil {
		return nil, err
	}
	return tune.Create(plan, o.RunDir, began)
}
