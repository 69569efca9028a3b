package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/rundir"
	"github.com/ppotui/ppotui/tui"
)

const sweepHelp = `
Given a sweep's DIR, it goes on with that sweep, and prints its table.

VALUES are A,B,C, with a value that is itself a list in brackets. With --trials
they may be a range: uniform:LOW:HIGH, log:LOW:HIGH, int:LOW:HIGH or
log-int:LOW:HIGH. A sweep may have 10,000 runs.

Returns do not compare across environments, their arguments or time limits, so
combinations that differ in those are ranked apart. See --rank-by.
`

type sweepOptions struct {
	Dir        string         `arg:"positional" placeholder:"DIR"`
	Seeds      sweep.Seeds    `arg:"--seeds" placeholder:"SEEDS" help:"A count from --seed on (3 by default), a list such as 1,4,7, or a range such as 101-105"`
	Vary       []string       `arg:"--vary,separate" placeholder:"NAME=VALUES" help:"A setting to vary; repeat it for more"`
	VaryArg    []string       `arg:"--vary-arg,separate" placeholder:"KEY=VALUES" help:"An argument of the environment to vary; repeat it for more"`
	Trials     *integer       `arg:"--trials" placeholder:"N" help:"Draw this many combinations at random, instead of trying all"`
	SearchSeed *integer       `arg:"--search-seed" placeholder:"N" help:"The source of those draws; 1 by default"`
	RankBy     *sweep.Measure `arg:"--rank-by" placeholder:"TAG" help:"A figure of the final evaluation to rank by, across the environment's arguments too: env/x_position, or min:env/distance where less is better"`
	Jobs       *integer       `arg:"--jobs" placeholder:"N" help:"Runs that train at a time; by default one a core, each with one worker"`
	MaxTime    duration       `arg:"--max-time" placeholder:"TIME" help:"Save the runs and stop after training for this long, such as 3m or 1h30m; sweep DIR goes on from there"`
	DryRun     bool           `arg:"--dry-run" help:"Check and list the combinations, and train none"`
	configOption
	envArgOption
	RunDir string `arg:"--run-dir" placeholder:"DIR" help:"Where the sweep goes; by default a new directory under runs/. The same command with the same DIR goes on with it"`
	uiOption
	asciiOption
}

func (a app) sweep(c command, args []string) error {
	if sweep.IsChild() {
		return a.trainForSweep()
	}
	var o sweepOptions
	var flags settings.Layer
	if err := parse(a, c, args, &o, &flags); err != nil {
		return err
	}
	flags.EnvArgs = o.list()
	screen := a.wantsScreen(&launchOptions{uiOption: o.uiOption})
	if screen && !a.onTerminal() {
		return usage.Errorf("--ui tui needs a terminal (with ssh, add -t); use --ui plain")
	}
	if err := o.check(flags); err != nil {
		return err
	}

	console := &sweep.Console{Out: a.stdout, JSON: o.UI == jsonUI}
	open := func() (*sweep.Sweep, error) { return sweep.Open(o.Dir) }
	if o.Dir == "" {
		plan, err := a.planSweep(&o, flags)
		if err != nil {
			return err
		}
		if o.DryRun {
			return console.Preview(plan)
		}
		open = func() (*sweep.Sweep, error) { return sweep.Create(plan, o.RunDir) }
	}
	s, err := open()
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
	if s.Warning != "" {
		a.warn(s.Warning)
	}
	gym.CloseIdle() // The trainers start processes of their own.
	return a.runSweep(s, &o, console, screen)
}

func (o *sweepOptions) check(flags settings.Layer) error {
	const mostJobs = 4096
	plans := len(flags.Values)+len(flags.EnvArgs)+len(o.Vary)+len(o.VaryArg) > 0 ||
		!o.Seeds.IsZero() || o.Trials != nil || o.SearchSeed != nil || o.DryRun || o.Config != "" || o.RunDir != ""
	switch {
	case o.Dir != "" && plans:
		return usage.Errorf("%s would be a sweep to go on with, which takes only --jobs, --max-time, --rank-by, --ui and --ascii; "+
			"for a new one, join values with commas and name its directory with --run-dir", format.ShellPath(o.Dir))
	case o.Jobs != nil && (*o.Jobs < 1 || *o.Jobs > mostJobs):
		return usage.Errorf("--jobs: %d is out of range (1 to %d)", *o.Jobs, mostJobs)
	case o.Trials != nil && (*o.Trials < 1 || *o.Trials > sweep.MostRuns):
		return usage.Errorf("--trials: %d is out of range (1 to %d)", *o.Trials, sweep.MostRuns)
	case o.SearchSeed != nil && o.Trials == nil:
		return usage.Errorf("--search-seed is for a random search; add --trials, or use --seeds for the runs' own")
	}
	return nil
}

func (a app) planSweep(o *sweepOptions, flags settings.Layer) (_ *sweep.Plan, err error) {
	search := sweep.Search{ConfigPath: o.Config, Flags: flags, Seeds: o.Seeds, Seed: 1}
	if o.Trials != nil {
		search.Trials = int64(*o.Trials)
	}
	if o.SearchSeed != nil {
		search.Seed = int64(*o.SearchSeed)
	}
	if o.RankBy != nil {
		search.RankBy = *o.RankBy
	}
	for i, text := range slices.Concat(o.Vary, o.VaryArg) {
		axis, err := sweep.ParseAxis(text, i >= len(o.Vary))
		if err != nil {
			return nil, err
		}
		search.Axes = append(search.Axes, axis)
	}
	if search.File, err = o.layerUnder(a, search.Given()); err != nil {
		return nil, err
	}
	return search.Plan()
}

// runSweep trains a sweep while it is shown, and then tells the results.
func (a app) runSweep(s *sweep.Sweep, o *sweepOptions, console *sweep.Console, screen bool) error {
	ctx, stop := stopOnSignals()
	defer stop()
	if o.MaxTime > 0 {
		defer time.AfterFunc(time.Duration(o.MaxTime), stop).Stop()
	}
	jobs := s.Plan.Jobs(runtime.GOMAXPROCS(0))
	if o.Jobs != nil {
		jobs = int(*o.Jobs)
	}

	first := s.Progress()
	training, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		s.Train(ctx, jobs)
	}()
	var shown error
	switch waiting := first.Count(sweep.Waiting); {
	case waiting == 0:
	case screen:
		shown = showSweep(ctx, training, s, o.terminal(a))
		if training.Err() == nil {
			fmt.Fprintln(a.stderr, "saving the runs; press Ctrl+C to end them at once")
		}
	default:
		shown = console.Start(first, min(jobs, waiting))
		for over := false; shown == nil && !over; {
			over = pause(training, time.Second/4)
			shown = console.Update(s.Progress())
		}
	}
	stop()
	<-training.Done()

	last := s.Progress()
	if err := cmp.Or(s.WriteCSV(last), shown, console.Done(last)); err != nil {
		return err
	}
	for _, warning := range last.Warnings() {
		a.warn(warning)
	}
	if failed := last.Count(sweep.Failed); failed > 0 {
		return fmt.Errorf("%d of %d runs failed; `ppotui sweep %s` tries them again", failed, len(last.Runs), format.ShellPath(s.Dir()))
	}
	return nil
}

// pause waits for a while, or reports that ctx has ended.
func pause(ctx context.Context, d time.Duration) (ended bool) {
	select {
	case <-time.After(d):
		return false
	case <-ctx.Done():
		return true
	}
}

// showSweep shows the screen until the user leaves it, or either context ends.
func showSweep(ctx, training context.Context, s *sweep.Sweep, terminal tui.Terminal) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	defer context.AfterFunc(training, leave)()
	updates := make(chan tui.Update)
	go func() {
		var curves sweep.Curves
		for over := false; !over; over = pause(ctx, time.Second/2) {
			select {
			case updates <- tui.Update{Sweep: describeSweep(s.Progress(), &curves)}:
			case <-ctx.Done():
			}
		}
	}()
	return tui.WatchSweep(ctx, updates, len(s.Plan.Combinations) > 1, terminal)
}

func describeSweep(p *sweep.Progress, curves *sweep.Curves) *tui.Sweep {
	view := &tui.Sweep{
		Dir: p.Dir, Total: len(p.Runs), Finished: p.Count(sweep.Finished), Running: p.Count(sweep.Running), Failed: p.Count(sweep.Failed),
		Share: p.Share, Elapsed: p.Elapsed, Left: p.Left, Table: p.Table(),
		Curve: p.Plan.RankBy.Curve(), Caution: p.Plan.Caution(),
	}
	view.Runs, view.Means = curves.Poll(p)
	for i := range p.Runs {
		if r := &p.Runs[i]; r.State == sweep.Failed {
			view.Failure = r.String()
		}
	}
	return view
}

// trainForSweep is the main function of a sweep's child.
func (a app) trainForSweep() error {
	order, err := sweep.TakeOrder(a.stdin)
	if err != nil {
		return err
	}
	j := job{Config: order.Config, RunDir: order.Dir}
	if rundir.IsRun(order.Dir) {
		j = job{Resume: order.Dir}
		j.Changes.Local.Secrets = order.Config.Secrets() // They may have been renewed.
	}
	return a.trainHere(jsonUI, j, nil)
}
