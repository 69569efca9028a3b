package settings

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/ppotui/ppotui/internal/usage"
)

// Edit changes a live setting at the first update boundary that is not before Step.
type Edit struct {
	Step int64 `json:"step"`
	Assignment
}

// Change is an edit that has taken effect.
type Change struct {
	Edit
	// Was is the value before.
	Was string `json:"was"`
}

// Timeline follows a run's settings through its edits. The settings at any step
// depend only on Start, so that config repeats the run.
type Timeline struct {
	// Start holds the settings at step 0 and the whole schedule, of which the
	// first Applied edits have taken effect.
	Start   Config
	Applied int
	// Now holds the settings in force. Its learning rate is the one at
	// RateStep, from which annealing starts, and its kl-coef the one at KLStep.
	Now              Config
	RateStep, KLStep int64
	// RateEditStep is the step of the last edit of the learning rate, or 0.
	RateEditStep int64
	// RewardStep is where a reward weight last changed, or 0.
	RewardStep int64
}

// NewTimeline returns the timeline after the first edits of start's schedule.
func NewTimeline(start Config, applied int) (Timeline, error) {
	t := Timeline{Start: start, Now: start}
	t.Now.Schedule = nil
	if applied < 0 || applied > len(start.Schedule) {
		return t, fmt.Errorf("%d of the schedule's %d edits cannot have been applied", applied, len(start.Schedule))
	}
	for t.Applied < applied {
		if _, err := t.applyNext(); err != nil {
			return t, err
		}
	}
	return t, nil
}

// Rate returns the learning rate of the update that starts at step.
func (t *Timeline) Rate(step int64) float64 {
	c := &t.Now
	switch {
	case !c.AnnealLR || step <= t.RateStep:
		return c.LearningRate
	case step >= c.TotalTimesteps:
		return 0
	}
	return c.LearningRate * (1 - float64(step-t.RateStep)/float64(c.TotalTimesteps-t.RateStep))
}

// KLCoef returns the kl-coef of the update that starts at step.
func (t *Timeline) KLCoef(step int64) float64 {
	c := &t.Now
	if c.KLCoef == 0 || step <= t.KLStep {
		return c.KLCoef
	}
	return c.KLCoef * math.Pow(c.KLCoefDecay, float64((step-t.KLStep)/c.BatchSize()))
}

// At returns the settings in force, with the learning rate and kl-coef as they are at step.
func (t *Timeline) At(step int64) Config {
	c := t.Now
	c.LearningRate = t.Rate(step)
	c.KLCoef = t.KLCoef(step)
	return c
}

// Advance applies the scheduled edits that are due at step, an update boundary.
func (t *Timeline) Advance(step int64) (changes []Change, err error) {
	for t.Applied < len(t.Start.Schedule) && t.Start.Schedule[t.Applied].Step <= step {
		change, err := t.applyNext()
		if err != nil {
			return changes, err
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// Edit applies assignments at step, all or none, and adds them to the schedule.
// The edits that were already due must have been applied.
func (t *Timeline) Edit(step int64, assignments ...Assignment) ([]Change, error) {
	edits := make([]Edit, len(assignments))
	for i, a := range assignments {
		if Find(a.Name) == Find(Seed) {
			return nil, usage.Errorf("%s cannot change while a run trains; "+
				"fork it with `ppotui resume RUN --run-dir NEW --seed N`", Seed)
		}
		edits[i] = Edit{step, a}
	}
	return t.insert(step, edits)
}

func (t *Timeline) insert(step int64, edits []Edit) ([]Change, error) {
	edits, err := normalize(t.Now, edits)
	if err != nil {
		return nil, err
	}
	// A new total moves the rate, and so does annealing, so the rate comes last.
	order := map[string]int{TotalTimesteps: -1, LearningRate: 1}
	slices.SortStableFunc(edits, func(a, b Edit) int { return order[a.Name] - order[b.Name] })

	edited := *t
	edited.Start.Schedule = slices.Insert(slices.Clone(t.Start.Schedule), t.Applied, edits...)
	changes, err := edited.Advance(step)
	if err != nil {
		return nil, err
	}
	*t = edited
	return changes, nil
}

func (t *Timeline) applyNext() (Change, error) {
	edit := t.Start.Schedule[t.Applied]
	edit.Step = ceilDiv(edit.Step, t.Now.BatchSize()) * t.Now.BatchSize()
	setting := Find(edit.Name)
	before := t.At(edit.Step)
	if err := setting.Set(&t.Now, edit.Value); err != nil {
		return Change{}, err
	}
	switch {
	case setting.Name == LearningRate:
		t.RateStep = edit.Step
		t.RateEditStep = edit.Step
	case setting.Name == KLCoef:
		t.KLStep = edit.Step
	case !slices.Equal(t.Now.RewardWeights, before.RewardWeights):
		t.RewardStep = edit.Step
	case t.Now.AnnealLR != before.AnnealLR:
		// The rate carries on from where it is, unless annealing has brought it to 0.
		t.Now.LearningRate = cmp.Or(before.LearningRate, t.Now.LearningRate)
		t.RateStep = edit.Step
	}
	t.Applied++
	return Change{edit, setting.Get(&before)}, nil
}

// SetLocal gives the timeline what its run holds beside the settings.
func (t *Timeline) SetLocal(local Local) { t.Start.Local, t.Now.Local = local, local }

// ReseedsBy reports whether the schedule changes the seed between now and step.
func (t *Timeline) ReseedsBy(step int64) bool {
	for _, edit := range t.Start.Schedule[t.Applied:] {
		if edit.Step > step {
			break
		}
		if edit.Name == Seed {
			return true
		}
	}
	return false
}

// Present returns a timeline with the same settings and rate, and no schedule.
func (t *Timeline) Present() Timeline {
	return Timeline{Now: t.Now, RateStep: t.RateStep, KLStep: t.KLStep, RateEditStep: t.RateEditStep}
}

// Edited returns the names of the settings that edits have touched.
func (t *Timeline) Edited() (names []string) {
	for _, edit := range t.Start.Schedule[:t.Applied] {
		if !slices.Contains(names, edit.Name) {
			names = append(names, edit.Name)
		}
	}
	return names
}

// overdue reports whether an edit that has not been applied belongs before step.
func (t *Timeline) overdue(step int64) bool {
	pending := t.Start.Schedule[t.Applied:]
	return len(pending) > 0 && pending[0].Step <= step-t.Now.BatchSize()
}

// LeadsTo reports whether the run that t describes at step is an earlier moment
// of the one that later describes at laterStep.
func (t *Timeline) LeadsTo(step int64, later *Timeline, laterStep int64) bool {
	if step > laterStep || t.Applied > later.Applied {
		return false
	}
	if !slices.Equal(t.Start.Schedule[:t.Applied], later.Start.Schedule[:t.Applied]) {
		return false
	}
	between := *later
	between.Start.Schedule = later.Start.Schedule[:later.Applied]
	between.Applied = t.Applied
	return !between.overdue(step)
}
