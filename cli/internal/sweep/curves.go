package sweep

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/logging/history"
)

const (
	// usualCurves is as many as a chart has colours for. Runs under way may add
	// to them, up to mostCurves.
	usualCurves = 8
	mostCurves  = 32
)

// Curves follows the event files of a sweep's runs, for a screen. However large
// the sweep, it holds only what can be drawn. The zero value is ready.
type Curves struct {
	// runs and combinations index those that are shown.
	runs, combinations []int
	tails              map[int]*history.Tail
	ended              map[int]*endedRuns
}

// endedRuns is the average of those of a combination's runs that will not grow.
type endedRuns struct {
	*average
	has map[int]bool
}

// Poll reads what is new. It returns the latest runs, and the mean over seeds of
// the combinations that are training or are the best so far.
func (c *Curves) Poll(p *Progress) (runs, means []*history.Run) {
	c.choose(p)
	tails, read := map[int]*history.Tail{}, map[int]*history.Run{}
	curvesOf := func(i int) *history.Run {
		if read[i] != nil {
			return read[i]
		}
		r := &p.Runs[i]
		tail := c.tails[i]
		if tail == nil {
			name := fmt.Sprintf("%s seed %d", p.Plan.caption(r.Combination), r.Seed)
			tail = history.NewTail(r.Dir, strings.TrimSpace(name))
		}
		tail.Poll() // A run that has no files yet has no curves yet.
		run := tail.Run()
		if r.State == Running || slices.Contains(c.runs, i) {
			tails[i], read[i] = tail, run
		}
		return run
	}
	for _, i := range c.runs {
		runs = append(runs, curvesOf(i))
	}

	ended := map[int]*endedRuns{}
	for _, index := range c.combinations {
		combination := &p.Plan.Combinations[index]
		past := c.ended[index]
		if past == nil {
			past = &endedRuns{newAverage(combination.lastStep()), map[int]bool{}}
		}
		ended[index] = past
		var live []*history.Run
		for i := index; i < len(p.Runs); i += len(p.Plan.Combinations) {
			if state := p.Runs[i].State; state == Running {
				live = append(live, curvesOf(i))
			} else if state.Ended() && !past.has[i] {
				past.add(curvesOf(i))
				past.has[i] = true
			}
		}
		all := past.clone()
		for _, run := range live {
			all.add(run)
		}
		caption := cmp.Or(p.Plan.caption(combination), combination.config.Env)
		means = append(means, all.run(fmt.Sprintf("%s ×%d", caption, all.runs)))
	}
	c.tails, c.ended = tails, ended
	return runs, means
}

// choose decides what is shown.
func (c *Curves) choose(p *Progress) {
	var running, latest, training, best []int
	for i, r := range p.Runs {
		if r.State == Running {
			running = append(running, i)
			combination := i % len(p.Plan.Combinations)
			if !slices.Contains(training, combination) {
				training = append(training, combination)
			}
		} else if r.State.Ended() {
			latest = append(latest, i)
		}
	}
	slices.Reverse(latest)
	c.runs = AssignSlots(c.runs, running, latest)

	var rows []row
	for _, g := range p.groups() {
		rows = append(rows, g.rows...)
	}
	place := func(r row) int { return cmp.Or(r.rank, math.MaxInt) } // A row with no rank comes last.
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(place(a), place(b)) })
	for _, r := range rows[:min(len(rows), mostCurves)] {
		if len(r.missing) < len(p.Plan.Seeds) {
			best = append(best, slices.IndexFunc(p.Plan.Combinations, func(c Combination) bool { return c.Name == r.Name }))
		}
	}
	c.combinations = AssignSlots(c.combinations, training, best)
}

// AssignSlots returns the curves to show: those that are needed, and spare ones up to the
// usual number. Any that were shown before keep their slots, and so their colours.
func AssignSlots(before, needed, spare []int) []int {
	wanted := slices.Clone(needed[:min(len(needed), mostCurves)])
	for _, i := range spare {
		if len(wanted) < max(usualCurves, len(before)) && !slices.Contains(wanted, i) {
			wanted = append(wanted, i)
		}
	}
	added := slices.DeleteFunc(slices.Clone(wanted), func(i int) bool { return slices.Contains(before, i) })
	var slots []int
	for _, i := range before {
		if slices.Contains(wanted, i) {
			slots = append(slots, i)
		} else if len(added) > 0 {
			slots = append(slots, added[0])
			added = added[1:]
		}
	}
	return append(slots, added...)
}
