package cli

import (
	"cmp"
	"slices"

	"github.com/ppotui/ppotui/cli/internal/child"
	"github.com/ppotui/ppotui/cli/internal/supervisor"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
)

const sweepHelp = `
Given a sweep's DIR, it goes on with that sweep, and prints its table. With DIR,
--seeds and --total-timesteps extend it, and keep what has been trained.

VALUES are A,B,C, with a value that is itself a list in brackets. With --trials
they may be a range: uniform:LOW:HIGH, log:LOW:HIGH, int:LOW:HIGH or
log-int:LOW:HIGH. A sweep may have 10,000 runs.

Returns do not compare across environments, their arguments or time limits, so
combinations that differ in those are ranked apart. See --rank-by.
`

type sweepOptions struct {
	Dir        string         `arg:"positional" placeholder:"DIR"`
	Seeds      sweep.Seeds    `arg:"--seeds" placeholder:"SEEDS"`
	Vary       []string       `arg:"--vary,separate" placeholder:"NAME=VALUES"`
	VaryArg    []string       `arg:"--vary-arg,separate" placeholder:"KEY=VALUES"`
	Trials     *integer       `arg:"--trials" placeholder:"N"`
	SearchSeed *integer       `arg:"--search-seed" placeholder:"N"`
	RankBy     *sweep.Measure `arg:"--rank-by" placeholder:"TAG"`
	MaxTime    duration       `arg:"--max-time" placeholder:"TIME"`
	DryRun     bool           `arg:"--dry-run"`
	configOption
	envArgOption
	RunDir string `arg:"--run-dir" placeholder:"DIR"`
	studyOptions
}

func (sweepOptions) help() flagHelp {
	return flagHelp{
		"seeds":       "A count from --seed on (3 by default), a list such as 1,4,7, or a range such as 101-105",
		"vary":        "A setting to vary; repeat it for more",
		"vary-arg":    "An argument of the environment to vary; repeat it for more",
		"trials":      "Draw this many combinations at random, instead of trying all",
		"search-seed": "The source of those draws; 1 by default",
		"rank-by": "A figure of the final evaluation to rank by, across the environment's arguments too: " +
			"env/x_position, or min:env/distance where less is better",
		"max-time": "Save the runs and stop after training for this long, such as 3m or 1h30m; sweep DIR goes on from there",
		"dry-run":  "Check and list the combinations, and train none",
		"run-dir": "Where the sweep goes; by default a new directory under runs/. " +
			"The same command with the same DIR goes on with it",
	}
}

func (a app) sweep(c command, args []string) error {
	if child.IsChild() {
		return a.trainAsChild()
	}
	var o sweepOptions
	var flags settings.Layer
	if err := parse(a, c, args, &o, &flags); err != nil {
		return err
	}
	flags.EnvArgs = o.EnvArgs.list()
	if err := cmp.Or(o.studyOptions.check(a), o.check(flags)); err != nil {
		return err
	}

	console := &sweep.Console{Printer: a.printer(o.UI)}
	if o.DryRun {
		return a.previewSweep(&o, flags, console)
	}
	s, err := a.openSweep(&o, flags)
	if err != nil {
		return err
	}
	defer s.Close()
	if o.RankBy != nil {
		if err := s.RankBy(*o.RankBy); err != nil {
			return err
		}
	}
	if err := s.CheckSecrets(); err != nil {
		return err
	}
	if o.Dir != "" {
		if err := extendSweep(s, o.Seeds, flags); err != nil {
			return err
		}
	}
	if s.Warning != "" {
		a.warn(s.Warning)
	}
	warning, err := s.ChooseDevice()
	if err != nil {
		return err
	}
	if warning != "" {
		a.warn(warning)
	}
	gym.CloseIdle() // The trainers start processes of their own.
	return a.runSweep(s, &o, console)
}

func (o *sweepOptions) check(flags settings.Layer) error {
	isNotTotal := func(flag settings.Assignment) bool {
		return settings.Find(flag.Name) != settings.Find(settings.TotalTimesteps)
	}
	describesNewSweep := slices.ContainsFunc(flags.Values, isNotTotal) ||
		len(flags.EnvArgs)+len(o.Vary)+len(o.VaryArg) > 0 ||
		o.Trials != nil || o.SearchSeed != nil || o.DryRun || o.Config != "" || o.RunDir != ""
	if o.Dir != "" && describesNewSweep {
		return usage.Errorf("%s would be a sweep to go on with, "+
			"which takes only --jobs, --max-time, --rank-by, --seeds, --total-timesteps, --detach, --ui and --ascii; "+
			"for a new one, join values with commas and name its directory with --run-dir", format.ShellPath(o.Dir))
	}
	if err := o.Trials.checkCount("--trials", sweep.MostRuns); err != nil {
		return err
	}
	if o.SearchSeed != nil && o.Trials == nil {
		return usage.Errorf("--search-seed is for a random search; add --trials, or use --seeds for the runs' own")
	}
	return nil
}

func (a app) previewSweep(o *sweepOptions, flags settings.Layer, console *sweep.Console) error {
	search, err := o.search(a, flags)
	if err != nil {
		return err
	}
	plan, err := a.planSweep(search)
	if err != nil {
		return err
	}
	return console.Preview(plan)
}

// openSweep takes the sweep that DIR or --run-dir holds, or else makes a new one.
func (a app) openSweep(o *sweepOptions, flags settings.Layer) (*sweep.Sweep, error) {
	if o.Dir != "" {
		return sweep.Open(o.Dir)
	}
	if o.RunDir != "" {
		if err := supervisor.CheckFree(o.RunDir); err != nil {
			return nil, err
		}
	}
	search, err := o.search(a, flags)
	if err != nil {
		return nil, err
	}
	if o.RunDir != "" && rundir.IsSweep(o.RunDir) {
		return search.Reopen(o.RunDir)
	}
	plan, err := a.planSweep(search)
	if err != nil {
		return nil, err
	}
	return sweep.Create(plan, o.RunDir)
}

func (a app) planSweep(search *sweep.Search) (*sweep.Plan, error) {
	defer a.tellIfSlow(loadingEnv(search.File, search.Flags) + ", to check the sweep")()
	return search.Plan()
}

// search reads the axes and the config file.
func (o *sweepOptions) search(a app, flags settings.Layer) (*sweep.Search, error) {
	search := &sweep.Search{
		ConfigPath: o.Config, Flags: flags, Seeds: o.Seeds,
		Trials: o.Trials.or(0), Seed: o.SearchSeed.or(1),
	}
	if o.RankBy != nil {
		search.RankBy = *o.RankBy
	}
	for i, text := range slices.Concat(o.Vary, o.VaryArg) {
		isEnvArg := i >= len(o.Vary)
		axis, err := sweep.ParseAxis(text, isEnvArg)
		if err != nil {
			return nil, err
		}
		search.Axes = append(search.Axes, axis)
	}
	file, err := o.layerUnder(a, search.Given())
	if err != nil {
		return nil, err
	}
	search.File = file
	return search, nil
}

// extendSweep adds the seeds and the steps that are asked for. flags set nothing but total-timesteps.
func extendSweep(s *sweep.Sweep, seeds sweep.Seeds, flags settings.Layer) error {
	var given settings.Config
	for _, flag := range flags.Values {
		if err := settings.Find(flag.Name).Set(&given, flag.Value); err != nil {
			return err
		}
	}
	return s.Extend(seeds, given.TotalTimesteps)
}

// trainAsChild is the main function of a process that trains one run of a study.
func (a app) trainAsChild() error {
	job, err := child.ReceiveJob(a.stdin)
	if err != nil {
		return err
	}
	return a.trainHere(jsonUI, job, nil)
}
