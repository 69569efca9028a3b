package settings

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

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
	c.LearningRate, c.KLCoef = t.Rate(step), t.KLCoef(step)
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
			return nil, usage.Errorf("%s cannot change while a run trains; fork it with `ppotui resume RUN --run-dir NEW --seed N`", Seed)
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
	setting, before := Find(edit.Name), t.At(edit.Step)
	if err := setting.Set(&t.Now, edit.Value); err != nil {
		return Change{}, err
	}
	switch {
	case setting.Name == LearningRate:
		t.RateStep = edit.Step
	case setting.Name == KLCoef:
		t.KLStep = edit.Step
	case t.Now.AnnealLR != before.AnnealLR:
		// The rate carries on from where it is, unless that is the end of the slope.
		t.Now.LearningRate, t.RateStep = cmp.Or(before.LearningRate, t.Now.LearningRate), edit.Step
	}
	t.Applied++
	return Change{edit, setting.Get(&before)}, nil
}

func normalizeSchedule(c Config) ([]Edit, error) {
	edits, err := normalize(c, c.Schedule)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Step, b.Step) })
	return edits, err
}

// normalize checks edits, and spells them as they are stored. Whether an edit is
// valid depends only on its step and on c's fixed settings.
func normalize(c Config, edits []Edit) (normal []Edit, err error) {
	for _, edit := range edits {
		a, err := normalizeEdit(c, edit)
		if err != nil {
			return nil, edit.blame(err)
		}
		normal = append(normal, Edit{edit.Step, a})
	}
	return normal, nil
}

func normalizeEdit(c Config, edit Edit) (Assignment, error) {
	a := edit.Assignment
	if canonical(a.Name) == MinibatchSize {
		size, err := parseSize(a)
		if err = cmp.Or(err, sizes{minibatch: size}.expand(&c)); err != nil {
			return a, err
		}
		a = Assignment{Name: numMinibatches, Value: strconv.Itoa(c.NumMinibatches)}
	}
	setting := Find(a.Name)
	switch {
	case setting == nil && canonical(a.Name) != BatchSize:
		return a, unknown(a.Name)
	case setting == nil || setting.Change != Live && setting.Name != Seed: // A fork's new seed is an edit.
		return a, usage.Errorf("%s cannot change while a run trains", canonical(a.Name))
	case edit.Step < 0 || edit.Step > 2*mostSteps:
		return a, usage.Errorf("step %d is out of range", edit.Step)
	}
	if err := cmp.Or(setting.Set(&c, a.Value), c.validate()); err != nil {
		return a, err
	}
	if setting.Name == TotalTimesteps && c.LastStep() < edit.Step {
		return a, usage.Errorf("%s: the run is already at step %d, past %d", TotalTimesteps, edit.Step, c.TotalTimesteps)
	}
	return Assignment{Name: setting.Name, Value: setting.Get(&c)}, nil
}

// Resume applies the settings given with a resume at step. A fixed setting may
// only be repeated. It returns the live settings' changes.
func (t *Timeline) Resume(step int64, layer Layer) ([]Change, error) {
	return t.goOn(step, layer, OnResume)
}

// Fork is [Timeline.Resume] for a new run, which may also take a new seed and name.
// The seed is an edit at step, so that the fork's config repeats it.
func (t *Timeline) Fork(step int64, layer Layer) ([]Change, error) {
	return t.goOn(step, layer, OnFork)
}

// goOn applies a layer at step, of which settings at least as free as least may change.
func (t *Timeline) goOn(step int64, layer Layer, least Mutability) ([]Change, error) {
	wanted, err := t.Now.override([]Layer{layer})
	if err != nil {
		return nil, err
	}
	if wanted.EnvArgsText() != t.Now.EnvArgsText() {
		return nil, usage.Errorf("the checkpoint is of %s with other env-args, which cannot change on resume", t.Now.Env)
	}

	resumed, decayed := *t, t.At(step)
	resumed.SetLocal(t.Now.Local.With(Local{Secrets: wanted.Local.Secrets}))
	var edits []Edit
	for _, s := range All() {
		value, was := s.Get(&wanted), s.Get(&t.Now)
		switch {
		case value == was && (!layer.Sets(s.Name) || value == s.Get(&decayed)):
		case s.Name == Env:
			return nil, usage.Errorf("the checkpoint is of %s, not %s; start a new run for another environment", was, value)
		case s.Change == Fixed:
			return nil, usage.Errorf("%s cannot change on resume: the run has %s, not %s", s.Name, cmp.Or(was, "none"), value)
		case s.Change < least:
			return nil, usage.Errorf("%s cannot change on resume: the run has %s, not %s; add --run-dir NEW to fork it", s.Name, cmp.Or(was, "none"), value)
		case s.Change == Live || s.Name == Seed:
			edits = append(edits, Edit{step, Assignment{Name: s.Name, Value: value}})
		default:
			if err := cmp.Or(s.Set(&resumed.Start, value), s.Set(&resumed.Now, value)); err != nil {
				return nil, err
			}
		}
	}
	changes, err := resumed.insert(step, edits)
	if err == nil {
		*t = resumed
	}
	return changes, err
}

// Adopt replaces the schedule with a later version of it, which may hold edits
// made after the timeline was saved at step. It leaves the timeline as it is if
// the other schedule has a different past.
func (t *Timeline) Adopt(step int64, schedule []Edit) {
	schedule, err := normalize(t.Start, schedule)
	past := t.Start.Schedule[:t.Applied]
	if err != nil || len(schedule) < len(t.Start.Schedule) || !slices.Equal(schedule[:len(past)], past) {
		return
	}
	adopted := *t
	if adopted.Start.Schedule = schedule; !adopted.overdue(step) {
		*t = adopted
	}
}

// Inherit takes from another timeline of the same run the settings that only a
// resume can change.
func (t *Timeline) Inherit(from *Timeline) error {
	for _, s := range All() {
		switch value := s.Get(&from.Start); {
		case s.Change == OnResume:
			if err := cmp.Or(s.Set(&t.Start, value), s.Set(&t.Now, value)); err != nil {
				return err
			}
		case s.Change != Live && value != s.Get(&t.Start):
			return usage.Errorf("the checkpoint is of another run: its %s is %s, not %s", s.Name, s.Get(&t.Start), value)
		}
	}
	if t.Start.EnvArgsText() != from.Start.EnvArgsText() {
		return usage.Errorf("the checkpoint is of another run: its env-args differ")
	}
	t.SetLocal(t.Start.Local.With(Local{Secrets: from.Start.Local.Secrets}))
	return nil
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
	return Timeline{Now: t.Now, RateStep: t.RateStep, KLStep: t.KLStep}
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
	if step > laterStep || t.Applied > later.Applied || !slices.Equal(t.Start.Schedule[:t.Applied], later.Start.Schedule[:t.Applied]) {
		return false
	}
	between := *later
	between.Start.Schedule, between.Applied = later.Start.Schedule[:later.Applied], t.Applied
	return !between.overdue(step)
}
