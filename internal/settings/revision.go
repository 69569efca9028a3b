package settings

import (
	"cmp"
	"slices"

	"github.com/ppotui/ppotui/internal/usage"
)

// Revision is what a user has changed by hand in a run's config.
type Revision struct {
	// Layer holds the settings that differ, to be given to a resume.
	Layer
	// Added and Removed are entries of the schedule.
	Added, Removed []Edit
}

// Revision compares the timeline with the layer of an edited config. A setting that
// the config leaves out stays as it is.
func (t *Timeline) Revision(edited Layer) (Revision, error) {
	base := t.Start
	if edited.Sets(Env) { // It is a whole config, so what it lacks has been taken out.
		base.EnvArgs = nil
		base.Schedule = nil
	}
	wanted, err := base.overlay([]Layer{edited})
	if err != nil {
		return Revision{}, err
	}
	if wanted.EnvArgsText() != t.Start.EnvArgsText() {
		return Revision{}, usage.Errorf("%s cannot change on resume: the run has %s",
			envArgsKey, cmp.Or(t.Start.EnvArgsText(), "none"))
	}

	r := Revision{
		Added:   missingFrom(t.Start.Schedule, wanted.Schedule),
		Removed: missingFrom(wanted.Schedule, t.Start.Schedule),
	}
	r.Local.Secrets = wanted.Local.Secrets
	for _, s := range wanted.Settings() {
		if value := s.Get(&wanted); value != s.Get(&t.Start) {
			r.Values = append(r.Values, Assignment{Name: s.Name, Value: value})
		}
	}
	return r, nil
}

// missingFrom returns those of the other edits that are not in a schedule.
func missingFrom(schedule, other []Edit) (edits []Edit) {
	has := map[Edit]bool{}
	for _, edit := range schedule {
		has[edit] = true
	}
	for _, edit := range other {
		if !has[edit] {
			edits = append(edits, edit)
		}
	}
	return edits
}

// Reschedule makes a revision's changes to the part of the schedule that is still to
// come at step. It returns the removed edits that stay, since they have been made.
func (t *Timeline) Reschedule(step int64, r Revision) (made []Edit, err error) {
	past, future := t.Start.Schedule[:t.Applied], t.Start.Schedule[t.Applied:]
	added := missingFrom(t.Start.Schedule, r.Added)
	for _, edit := range added {
		if edit.Step <= step-t.Now.BatchSize() {
			return nil, usage.Errorf("the schedule's %s at step %d is in the past, since the run is at step %d",
				edit.Name, edit.Step, step)
		}
	}
	future = append(missingFrom(r.Removed, future), added...)
	slices.SortStableFunc(future, func(a, b Edit) int { return cmp.Compare(a.Step, b.Step) })
	t.Start.Schedule = slices.Concat(past, future)
	notMade := missingFrom(past, r.Removed)
	return missingFrom(notMade, r.Removed), nil
}
