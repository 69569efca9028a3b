// Package sweep trains a run for each seed of each combination of some settings,
// several at a time, and ranks the combinations by their final evaluations.
//
// A [Search] makes a [Plan], which a [Sweep] stores and trains. The runs' own
// directories are the only record of how far it has got.
package sweep

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/run"
)

// MostRuns is the size of the largest sweep, in combinations times seeds.
const MostRuns = 10_000

const (
	workersSetting = "workers"
	// These flags of a combination's command are not settings.
	configFlag, envArgFlag = "config", "env-arg"
)

var errTooMany = usage.Errorf(
	"a sweep may have %s runs at most; list fewer values or seeds, or draw some with --trials", format.Count(MostRuns))

// Search is what the user has asked for.
type Search struct {
	// File is the settings read from ConfigPath, if any, and Flags override them.
	ConfigPath  string
	File, Flags settings.Layer
	Axes        []Axis
	Seeds       Seeds
	// Trials is how many combinations to draw from Seed, or 0 for the whole grid.
	Trials, Seed int64
	RankBy       Measure
}

// Given returns the flags and the axes' variables as one layer, to be asked what it sets.
func (s *Search) Given() settings.Layer {
	layer := s.Flags
	for _, a := range s.Axes {
		a.set(&layer, "")
	}
	return layer
}

// Plan works out every combination's settings, and checks that each can train.
// It writes nothing.
func (s *Search) Plan() (*Plan, error) {
	if err := s.checkAxes(); err != nil {
		return nil, err
	}
	points, err := s.points()
	if err != nil {
		return nil, err
	}
	p := &Plan{Format: planFormat, Variables: s.variables(), RankBy: s.RankBy, ConfigKeys: s.File.Keys()}
	for i, shown := range hideValues(p.Variables, points) {
		c, err := s.combine(points[i])
		if err != nil {
			return nil, p.errorWith(shown, err)
		}
		c.Name = directoryName(i+1, len(points), p.label(shown))
		c.Values = shown
		p.Combinations = append(p.Combinations, c)
	}
	p.Seeds, err = s.Seeds.from(p.Combinations[0].config.Seed)
	if err != nil {
		return nil, err
	}
	p.findVariants()
	if err := p.checkTrainers(); err != nil {
		return nil, err
	}
	return p, p.RankBy.check(p.all())
}

func (s *Search) variables() (variables []Variable) {
	for _, a := range s.Axes {
		variables = append(variables, a.Variable)
	}
	return variables
}

func (s *Search) checkAxes() error {
	var fixed, varied []string
	for _, a := range s.Flags.Values {
		fixed = append(fixed, Variable{Name: a.Name}.Key())
	}
	for _, arg := range s.Flags.EnvArgs {
		fixed = append(fixed, Variable{arg.Key, true}.Key())
	}
	if s.Seeds.list != nil && slices.Contains(fixed, seedSetting) {
		return usage.Errorf("--seed says where a count of seeds starts, but --seeds lists them; leave it out")
	}
	for _, a := range s.Axes {
		name := literal.Quote(a.Name)
		switch {
		case slices.Contains(varied, a.Key()):
			return usage.Errorf("%s is varied twice; list all of its values at once", name)
		case slices.Contains(fixed, a.Key()):
			return usage.Errorf("%s is both set and varied; leave one out", name)
		case a.span != nil && s.Trials == 0:
			return usage.Errorf("%s has a range, so add --trials with the number of combinations to draw", name)
		}
		varied = append(varied, a.Key())
	}
	return nil
}

// points returns the axes' values in each combination.
func (s *Search) points() (points [][]string, err error) {
	// A random search tries each trial on every environment, as their returns do not compare.
	crossed := func(a Axis) bool { return s.Trials == 0 || a.Key() == settings.Env && a.span == nil }
	runs := int64(s.Seeds.size()) * min(max(s.Trials, 1), MostRuns+1)
	for _, a := range s.Axes {
		if crossed(a) {
			runs = min(runs, MostRuns+1) * int64(len(a.values))
		}
	}
	if runs > MostRuns {
		return nil, errTooMany
	}

	points = [][]string{make([]string, len(s.Axes))}
	if s.Trials > 0 {
		points, err = s.draw(crossed)
		if err != nil {
			return nil, err
		}
	}
	for i, a := range s.Axes {
		if !crossed(a) {
			continue
		}
		var more [][]string
		for _, point := range points {
			for _, value := range a.values {
				point[i] = value
				more = append(more, slices.Clone(point))
			}
		}
		points = more
	}
	return points, nil
}

// draw returns distinct trials, with no value yet on the axes that are crossed.
func (s *Search) draw(crossed func(Axis) bool) (points [][]string, err error) {
	// Drawing all of n equally likely combinations takes about n ln n tries.
	const triesPerTrial = 30
	if !slices.ContainsFunc(s.Axes, func(a Axis) bool { return !crossed(a) }) {
		return nil, usage.Errorf("--trials has nothing to draw; add an axis such as --vary lr=log:1e-5:1e-3")
	}
	rng := rand.New(rand.NewPCG(uint64(s.Seed), 0))
	seen := map[string]bool{}
	for range triesPerTrial * (s.Trials + 10) {
		point := make([]string, len(s.Axes))
		for i, a := range s.Axes {
			if crossed(a) {
				continue
			}
			point[i], err = a.draw(rng)
			if err != nil {
				return nil, err
			}
		}
		if key := strings.Join(point, "\x00"); !seen[key] {
			points = append(points, point)
			seen[key] = true
		}
		if int64(len(points)) == s.Trials {
			return points, nil
		}
	}
	return nil, usage.Errorf("the axes gave only %d different combinations for %d trials; "+
		"lower --trials, or leave it out to try every listed value", len(points), s.Trials)
}

// flagsAt returns the search's flags, with the axes' values as further ones.
func (s *Search) flagsAt(values []string) settings.Layer {
	flags := s.Flags
	for i, a := range s.Axes {
		a.set(&flags, values[i])
	}
	return flags
}

// commandOf returns some flags as a combination holds them: after any --config, and with no credential.
func (s *Search) commandOf(flags settings.Layer) (command []settings.Assignment) {
	if s.ConfigPath != "" {
		command = append(command, settings.Assignment{Name: configFlag, Value: s.ConfigPath})
	}
	command = append(command, flags.Values...)
	for _, arg := range flags.EnvArgs {
		command = append(command, settings.Assignment{Name: envArgFlag, Value: arg.Key + "=" + arg.Value})
	}
	hideFlags(command)
	return command
}

// combine resolves the settings just as training would, given the values as flags.
func (s *Search) combine(values []string) (Combination, error) {
	flags := s.flagsAt(values)
	config, err := run.Resolve(s.File, flags)
	if err != nil {
		return Combination{}, err
	}
	if config.Workers == 0 && !flags.Sets(workersSetting) { // An earlier run's config.yaml says auto without meaning it.
		config.Workers = 1
	}
	return Combination{Flags: s.commandOf(flags), Settings: StoredSettings(&config), config: config}, nil
}

// checkTrainers finds the bad input that only building a trainer shows, such as a
// network too large for memory. Any other failure is left to the run that has it.
func (p *Plan) checkTrainers() error {
	defer debug.FreeOSMemory() // The runs need it.
	built := map[string]bool{}
	for _, c := range p.Combinations {
		// A trainer takes any value of a live setting, so one build stands for them all.
		shape := c.config.EnvArgsText() + c.variant // Only the variant tells credentials apart.
		for _, s := range settings.All() {
			if s.Change != settings.Live {
				shape += "\n" + s.Get(&c.config)
			}
		}
		if built[shape] {
			continue
		}
		built[shape] = true
		if err := run.Check(c.config); usage.Is(err) {
			return p.errorWith(c.Values, c.config.Scrub(err))
		}
	}
	return nil
}

// errorWith names the combination that an error came from.
func (p *Plan) errorWith(values []string, err error) error {
	if len(values) == 0 || errors.Is(err, settings.ErrNoEnv) {
		return err
	}
	return fmt.Errorf("with %s: %w", p.label(values), err)
}
