package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

// Extend gives the sweep more seeds unless those are zero, and more steps unless total is 0.
// It keeps all that has been trained, and must not be called during [Sweep.Train].
func (s *Sweep) Extend(seeds Seeds, total int64) error {
	added, err := seeds.beyond(s.Plan.Seeds)
	if err != nil {
		return err
	}
	if (len(s.Plan.Seeds)+len(added))*len(s.Plan.Combinations) > MostRuns {
		return usage.Errorf("a sweep may have %s runs at most; ask for fewer seeds", format.Count(MostRuns))
	}
	shorter, err := s.Plan.shorterThan(total)
	if err != nil {
		return err
	}
	if len(added)+len(shorter) == 0 {
		return nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.Plan.Seeds = slices.Concat(s.Plan.Seeds, added)
	s.Plan.AddedSeeds += len(added)
	for _, c := range shorter {
		c.Extensions = append(c.Extensions, total)
	}
	s.runs = s.Plan.runsIn(s.Dir())
	return s.rewritePlan()
}

// beyond returns the seeds that some present ones lack. A count goes on from the highest of those.
func (s *Seeds) beyond(present []int64) ([]int64, error) {
	switch {
	case s.IsZero() || s.count == len(present):
		return nil, nil
	case s.count > len(present):
		more := Seeds{count: s.count - len(present)}
		return more.from(slices.Max(present) + 1)
	case s.count > 0:
		return nil, usage.Errorf("the sweep has %s, and can only grow; --seeds is the new number in all",
			format.Plural(len(present), "seed"))
	}
	for _, seed := range present {
		if !slices.Contains(s.list, seed) {
			return nil, usage.Errorf("--seeds leaves out the sweep's seed %d, and a sweep can only grow; "+
				"list its seeds too, or start a new sweep", seed)
		}
	}
	isPresent := func(seed int64) bool { return slices.Contains(present, seed) }
	return slices.DeleteFunc(slices.Clone(s.list), isPresent), nil
}

// shorterThan returns the combinations that a new total of steps would extend. A total of 0 extends none.
func (p *Plan) shorterThan(total int64) (shorter []*Combination, err error) {
	if total == 0 {
		return nil, nil
	}
	if p.variesLength() {
		return nil, usage.Errorf("this sweep varies %s, so one total cannot extend it; start a new sweep",
			settings.TotalTimesteps)
	}
	for _, c := range p.all() {
		present := c.TotalTimesteps()
		if total < present {
			return nil, usage.Errorf("the sweep has runs of %s steps, and can only grow; "+
				"give a higher --%s, or start a new sweep", format.Count(present), settings.TotalTimesteps)
		}
		if total > present {
			shorter = append(shorter, c)
		}
	}
	return shorter, nil
}

func (p *Plan) variesLength() bool {
	return slices.ContainsFunc(p.Variables, func(v Variable) bool { return v.Key() == settings.TotalTimesteps })
}

// totals returns the steps that the combination's settings end at, and then its extensions.
func (c *Combination) totals() []int64 {
	first := c.config.TotalTimesteps
	for _, edit := range c.config.Schedule { // The config of a run that was extended has such edits.
		if edit.Name == settings.TotalTimesteps {
			first, _ = literal.Int(edit.Value) // The schedule has been checked.
		}
	}
	return append([]int64{first}, c.Extensions...)
}

// TotalTimesteps returns the length of the combination's runs, with any extensions.
func (c *Combination) TotalTimesteps() int64 { return slices.Max(c.totals()) }

func (c *Combination) lastStep() int64 { return c.endOf(c.TotalTimesteps()) }

// endOf rounds a total of steps up to whole updates.
func (c *Combination) endOf(total int64) int64 {
	config := c.config
	config.TotalTimesteps = total
	return config.LastStep()
}

// totalAfter returns the first extension that takes a run past a step, or 0.
func (c *Combination) totalAfter(step int64) int64 {
	for _, total := range c.Extensions {
		if total > step {
			return total
		}
	}
	return 0
}

// withoutExtensions returns a run's schedule, less the edits that the plan's extensions have made.
func (c *Combination) withoutExtensions(schedule []settings.Edit) []settings.Edit {
	totals := c.totals()
	return slices.DeleteFunc(slices.Clone(schedule), func(edit settings.Edit) bool {
		if edit.Name != settings.TotalTimesteps {
			return false
		}
		total, _ := literal.Int(edit.Value) // The schedule has been checked.
		stage := slices.Index(totals, total)
		return stage > 0 && edit.Step == c.endOf(totals[stage-1])
	})
}

// unplannedLengths returns the lengths of an environment's combinations, if they differ though
// no variable says so. A preset may bring its own.
func (p *Plan) unplannedLengths(env string) (lengths []int64) {
	for _, c := range p.all() {
		if c.config.Env == env {
			lengths = append(lengths, c.TotalTimesteps())
		}
	}
	lengths = slices.Compact(slices.Sorted(slices.Values(lengths)))
	if len(lengths) < 2 || p.variesLength() {
		return nil
	}
	return lengths
}

// lengthWarnings tells of runs that are ranked together at unequal lengths, and of annealing that began again.
func (p *Plan) lengthWarnings() (lines []string) {
	told := map[string]bool{}
	for _, c := range p.all() {
		if told[c.config.Env] {
			continue
		}
		told[c.config.Env] = true
		if lengths := p.unplannedLengths(c.config.Env); lengths != nil {
			lines = append(lines, fmt.Sprintf("the combinations of %s train for different numbers of steps (%s); "+
				"--%s gives them all the same", c.config.Env, joinSteps(lengths), settings.TotalTimesteps))
		}
	}
	annealsAgain := func(c Combination) bool { return c.config.AnnealLR && len(c.Extensions) > 0 }
	if i := slices.IndexFunc(p.Combinations, annealsAgain); i >= 0 {
		lines = append(lines, fmt.Sprintf("the sweep was extended, so each run's rate anneals to zero more than once "+
			"(at %s steps); a command of the full length anneals once, and only a run's config.yaml repeats it exactly",
			joinSteps(p.Combinations[i].totals())))
	}
	return lines
}

func joinSteps(totals []int64) string {
	var texts []string
	for _, total := range totals {
		texts = append(texts, format.Compact(float64(total)))
	}
	return strings.Join(texts, ", ")
}
