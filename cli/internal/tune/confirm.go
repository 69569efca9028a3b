package tune

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/rundir"
)

// consensusName is the finalist that no trial has tried: the mean of the good ones.
const consensusName = "consensus"

// chooseFinalists ends the search. If no trial has a score, it ends the tuning.
func (p *Progress) chooseFinalists(jobs int, left time.Duration) {
	if len(p.ranked()) == 0 {
		p.Phase = Done
		return
	}
	candidates := p.candidates()
	count, seeds := confirmationSize(timesOf(candidates), jobs, left)
	p.Phase = Confirming
	p.Finalists = candidates[:count]
	for i := range p.Finalists {
		for _, seed := range p.Plan.confirmationSeeds(p.Round, seeds) {
			p.Finalists[i].Runs = append(p.Finalists[i].Runs, Outcome{Seed: seed, State: sweep.Waiting})
		}
	}
}

// candidates returns the baseline, and then the other values that are worth confirming, the likeliest first.
func (p *Progress) candidates() (all []Finalist) {
	add := func(name string, values []string, run time.Duration) {
		if !slices.ContainsFunc(all, func(f Finalist) bool { return slices.Equal(f.Values, values) }) {
			all = append(all, Finalist{Name: name, Values: values, Time: run})
		}
	}
	add(baselineName, p.Trials[0].Values, p.baselineTime())
	if point := p.Plan.space.Consensus(p.observations()); point != nil && p.Plan.Sampler == TPE {
		if values, err := p.Plan.valuesAt(point); err == nil {
			add(consensusName, values, p.leadersTime())
		}
	}
	for _, trial := range p.ranked() {
		if len(all) < mostFinalists {
			add(trial.name(), trial.Values, trial.Time)
		}
	}
	return all
}

func timesOf(finalists []Finalist) (times []time.Duration) {
	for _, f := range finalists {
		times = append(times, f.Time)
	}
	return times
}

// confirm trains the finalists in a sweep, and adds seeds to it for as long as they fit.
func (t *Tuning) confirm(ctx context.Context, jobs int) error {
	s, err := t.openConfirmation()
	if err != nil {
		return err
	}
	defer s.Close()
	t.change(func(*Progress) { t.confirmation = s })
	defer t.change(func(p *Progress) {
		p.adoptRuns(s.Progress())
		t.confirmation = nil
	})

	for {
		if err := s.Train(ctx, jobs); err != nil || s.Progress().State() == sweep.Stopped {
			return err
		}
		seeds := len(s.Plan.Seeds)
		more := min(seedsThatFit(timesOf(t.Progress().Finalists), jobs, timeLeft(ctx)), mostSeeds-seeds)
		if more <= 0 {
			t.change(func(p *Progress) { p.Phase = Done })
			return nil
		}
		if err := s.Extend(sweep.SeedCount(seeds+more), 0); err != nil {
			return err
		}
	}
}

// openConfirmation takes the finalists' sweep, and makes it if need be. It has a config file for each.
func (t *Tuning) openConfirmation() (*sweep.Sweep, error) {
	p := t.Progress()
	dir := p.ConfirmationDir()
	if rundir.IsSweep(dir) {
		s, err := sweep.Open(dir)
		if err != nil {
			return nil, err
		}
		s.Patience = stopPatience
		if err := s.RenewSecrets(p.Plan.Secrets()); err != nil {
			s.Close()
			return nil, err
		}
		return s, nil
	}

	var variables []sweep.Variable
	for _, axis := range p.Plan.axes {
		variables = append(variables, axis.Variable)
	}
	plan := sweep.NewPlan(variables, p.Plan.confirmationSeeds(p.Round, len(p.Finalists[0].Runs)), p.Plan.RankBy)
	plan.Device = p.Plan.Device
	files := map[string][]byte{}
	for _, f := range p.Finalists {
		name := strings.ReplaceAll(f.Name, " ", "-")
		path := filepath.Join(dir, name+".yaml")
		config, err := p.Plan.runConfig(f.Values)
		if err == nil {
			files[path], err = p.Plan.configFile(f.Values, "A finalist of `ppotui tune`: "+f.Name+".")
		}
		if err != nil {
			return nil, err
		}
		flags := append([]settings.Assignment{{Name: "config", Value: path}}, p.Plan.runChanges()...)
		plan.Add(sweep.Combination{Name: name, Label: f.Name, Values: f.Values, Flags: flags}, config)
	}
	s, err := sweep.Create(plan, dir)
	if err != nil {
		return nil, err
	}
	s.Patience = stopPatience
	for path, contents := range files {
		if err := rundir.WriteFile(path, contents); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// adoptRuns takes the finalists' runs from their sweep.
func (p *Progress) adoptRuns(confirmation *sweep.Progress) {
	for i := range p.Finalists {
		var runs []Outcome
		for j := range confirmation.Runs {
			if r := &confirmation.Runs[j]; r.Combination.Label == p.Finalists[i].Name {
				runs = append(runs, Outcome{Seed: r.Seed, State: r.State, Step: r.Step, Evaluation: r.Evaluation(), Error: r.Error})
			}
		}
		p.Finalists[i].Runs = runs
	}
}
