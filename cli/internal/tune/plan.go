package tune

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ppotui/ppotui/cli/internal/devices"
	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/cli/internal/tune/strategy"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
)

// Sampler is a way to choose trials.
type Sampler string

// The samplers.
const (
	TPE    Sampler = "tpe"
	Random Sampler = "random"
)

// Plan is what a tuning searches, and how.
type Plan struct {
	// Asked is how the search was described, so that the same command is known again.
	Asked asked `json:"asked"`
	// Settings is the baseline's whole config, so that a changed preset cannot change a tuning that is under way.
	Settings string `json:"settings"`
	// Space has an axis for each setting that is searched, as NAME=VALUES.
	Space []string `json:"space"`
	// Held are sizes that the user has given, which every trial keeps whatever its rollout.
	Held    []settings.Assignment `json:"held,omitempty"`
	Sampler Sampler               `json:"sampler"`
	Prune   bool                  `json:"prune"`
	RankBy  sweep.Measure         `json:"rank_by"`
	// Seed is the source of the sampler's draws, and of the runs' seeds.
	Seed   int64         `json:"seed"`
	Budget time.Duration `json:"budget_ns"`
	// Steps is the length of every run. It is below the baseline's if the budget cannot afford
	// that, unless the user has fixed it. Expected is how long the baseline then takes.
	Steps       int64         `json:"steps"`
	FixedLength bool          `json:"fixed_length,omitempty"`
	Expected    time.Duration `json:"expected_ns"`
	// Device is what the runs train on, unless the settings name a device. The baseline decides it.
	Device devices.Kind `json:"device,omitempty"`
	// Notes are what the user should know of how the request was read.
	Notes []string `json:"notes,omitempty"`

	baseline settings.Config
	axes     []sweep.Axis
	space    strategy.Space
	// origin is the baseline's point, or nil if it lies outside the space.
	origin strategy.Point
}

// adopt makes some settings the baseline, less what would undo a trial's.
func (p *Plan) adopt(baseline settings.Config) error {
	if err := p.parseSpace(); err != nil {
		return err
	}
	var kept []settings.Edit
	for _, edit := range baseline.Schedule {
		searched := slices.ContainsFunc(p.axes, func(axis sweep.Axis) bool { return sets(axis.Key(), edit.Name) })
		if !searched && edit.Name != settings.TotalTimesteps && edit.Name != settings.Seed {
			kept = append(kept, edit)
			continue
		}
		if edit.Name == settings.TotalTimesteps {
			baseline.TotalTimesteps, _ = literal.Int(edit.Value) // The schedule has been checked.
		}
		if note := "the config's scheduled edits of " + edit.Name + " are left out"; !slices.Contains(p.Notes, note) {
			p.Notes = append(p.Notes, note)
		}
	}
	baseline.Schedule = kept
	baseline.Seed = 1 // as in a config that names none

	p.Settings = sweep.StoredSettings(&baseline)
	p.baseline = baseline
	p.locateBaseline()
	return nil
}

// restore checks a plan that has been read, and parses its settings.
func (p *Plan) restore() (err error) {
	knownSampler := p.Sampler == TPE || p.Sampler == Random
	if len(p.Space) == 0 || !knownSampler || p.Seed < 0 || p.Budget <= 0 || p.Steps <= 0 || p.Expected <= 0 {
		return errors.New("its plan is incomplete")
	}
	p.baseline, err = sweep.RestoreSettings("settings", p.Settings)
	if err != nil {
		return err
	}
	if err := p.parseSpace(); err != nil {
		return err
	}
	p.locateBaseline()
	return nil
}

func (p *Plan) parseSpace() error {
	p.axes = nil
	for _, text := range p.Space {
		axis, err := sweep.ParseAxis(text, false)
		if err != nil {
			return err
		}
		p.axes = append(p.axes, axis)
	}
	return nil
}

// locateBaseline centres the space on the baseline.
func (p *Plan) locateBaseline() {
	p.space, p.origin = nil, nil
	allInside := true
	for _, axis := range p.axes {
		centre, inside := axis.ShareOf(axis.ValueIn(&p.baseline))
		p.space = append(p.space, strategy.Dimension{Levels: axis.Levels(), Unordered: !axis.IsOrdered(), Centre: centre})
		p.origin = append(p.origin, centre)
		allInside = allInside && inside
	}
	if !allInside {
		p.origin = nil
	}
}

// Env returns the short name of the environment.
func (p *Plan) Env() string { return p.baseline.ShortEnv() }

// OneAtATime reports whether a run needs its environment to itself.
func (p *Plan) OneAtATime() bool { return p.baseline.OneInstance }

// ChooseDevice settles what the runs train on. It returns a warning, or "".
func (p *Plan) ChooseDevice() (warning string, err error) {
	p.Device, warning, err = devices.Choose([]*settings.Config{&p.baseline})
	return warning, err
}

// Jobs returns how many runs some cores can train at a time.
func (p *Plan) Jobs(cores int) int { return max(cores/max(p.baseline.Workers, 1), 1) }

func (p *Plan) baselineValues() []string {
	values := make([]string, len(p.axes))
	for i, axis := range p.axes {
		values[i] = axis.ValueIn(&p.baseline)
	}
	return values
}

// valuesAt returns each axis's value at a point. The error says why they cannot go together, if they cannot.
func (p *Plan) valuesAt(point strategy.Point) (values []string, err error) {
	values = make([]string, len(p.axes))
	for i := range p.axes {
		values[i], err = p.axes[i].At(point[i])
		if err != nil {
			return nil, err
		}
	}
	_, err = p.configWith(values)
	return values, err
}

// configWith returns the baseline with some values of the axes, at its full length.
func (p *Plan) configWith(values []string) (settings.Config, error) {
	if slices.Equal(values, p.baselineValues()) {
		return p.baseline, nil
	}
	changes := slices.Clone(p.Held)
	for i, axis := range p.axes {
		changes = append(changes, settings.Assignment{Name: axis.Key(), Value: values[i]})
	}
	return p.baseline.With(changes...)
}

// runChanges turn a config into that of one of the tuning's runs. Only the length changes its result.
// Evaluations along the way can cost as much as training, and checkpoints would fill the disk.
func (p *Plan) runChanges() []settings.Assignment {
	changes := []settings.Assignment{{Name: settings.TotalTimesteps, Value: fmt.Sprint(p.Steps)}}
	if p.baseline.EvalInterval == (settings.Interval{}) {
		changes = append(changes, settings.Assignment{Name: "eval-interval", Value: "off"})
	}
	if p.baseline.SaveInterval == (settings.Interval{}) {
		changes = append(changes, settings.Assignment{Name: "save-interval", Value: "5m"})
	}
	if p.baseline.Workers == 0 {
		changes = append(changes, settings.Assignment{Name: "workers", Value: "1"})
	}
	return changes
}

// runConfig returns the settings of a run with some values, but for its seed.
func (p *Plan) runConfig(values []string) (settings.Config, error) {
	config, err := p.configWith(values)
	if err != nil {
		return config, err
	}
	return config.With(p.runChanges()...)
}

// The runs' seeds are far from those that people type, so that any of those is a fair test of the result.
const (
	seedsPerTuning = 1_000_000
	seedsPerRound  = 10_000
)

func (p *Plan) trialSeed(number int) int64 { return (p.Seed%1e12+1)*seedsPerTuning + int64(number) }

// confirmationSeeds returns seeds that no trial and no earlier round has had.
func (p *Plan) confirmationSeeds(round, count int) (seeds []int64) {
	for i := range count {
		seeds = append(seeds, p.trialSeed(round*seedsPerRound+i+1))
	}
	return seeds
}

// differences writes the values that are not the baseline's, as NAME=VALUE.
func (p *Plan) differences(values []string) string {
	var pairs []string
	for i, own := range p.baselineValues() {
		if values[i] != own {
			pairs = append(pairs, p.axes[i].Key()+"="+values[i])
		}
	}
	return strings.Join(pairs, " ")
}
