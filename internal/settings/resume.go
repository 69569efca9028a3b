package settings

import (
	"cmp"
	"slices"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/usage"
)

// Resume applies the settings given with a resume at step. A fixed setting may
// only be repeated. It returns the live settings' changes.
func (t *Timeline) Resume(step int64, layer Layer) ([]Change, error) {
	return t.continueWith(step, layer, OnResume)
}

// Fork is [Timeline.Resume] for a new run, which may also take a new seed and name.
// The seed is an edit at step, so that the fork's config repeats it.
func (t *Timeline) Fork(step int64, layer Layer) ([]Change, error) {
	return t.continueWith(step, layer, OnFork)
}

// continueWith applies a layer at step. It refuses to change a setting whose
// mutability is below least.
func (t *Timeline) continueWith(step int64, layer Layer, least Mutability) ([]Change, error) {
	wanted, err := t.Now.override([]Layer{layer})
	if err != nil {
		return nil, err
	}
	if layer.Sets(Python) {
		wanted.pinPython()
	}
	resumed := *t
	if t.Now.hasMovedTo(&wanted) {
		wanted.followEnvFile(gym.ReferenceOf(t.Now.Env).File)
		resumed.Relocate(&wanted)
	}
	if wanted.EnvArgsText() != resumed.Now.EnvArgsText() {
		return nil, usage.Errorf("the checkpoint is of %s with other env-args, which cannot change on resume", t.Now.Env)
	}

	if wanted.Contract != resumed.Now.Contract {
		return nil, usage.Errorf("the checkpoint's policy has another %s, which cannot change on resume", contractKey)
	}

	decayed := resumed.At(step)
	resumed.SetLocal(resumed.Now.Local.With(Local{Secrets: wanted.Local.Secrets}))
	var edits []Edit
	for _, s := range wanted.Settings() {
		value, was := s.Get(&wanted), s.Get(&resumed.Now)
		switch {
		case value == was && (!layer.Sets(s.Name) || value == s.Get(&decayed)):
			// Nothing changes. A starting rate that is given again does restart the decay.
		case s.Name == Env:
			return nil, usage.Errorf("the checkpoint is of %s, not %s; start a new run for another environment", was, value)
		case s.Change == Fixed:
			return nil, usage.Errorf("%s cannot change on resume: the run has %s, not %s", s.Name, cmp.Or(was, "none"), value)
		case s.Change < least:
			return nil, usage.Errorf("%s cannot change on resume: the run has %s, not %s; add --run-dir NEW to fork it",
				s.Name, cmp.Or(was, "none"), value)
		case s.Change == Live || s.Name == Seed:
			edits = append(edits, Edit{step, Assignment{Name: s.Name, Value: value}})
		default:
			if err := resumed.setThroughout(s, value); err != nil {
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
	adopted.Start.Schedule = schedule
	if !adopted.overdue(step) {
		*t = adopted
	}
}

// Inherit takes from another timeline of the same run the settings that only a
// resume can change.
func (t *Timeline) Inherit(from *Timeline) error {
	t.Relocate(&from.Start)
	for _, s := range All() {
		value := s.Get(&from.Start)
		switch {
		case s.Change == OnResume:
			if err := t.setThroughout(s, value); err != nil {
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

// setThroughout changes a setting as if the run had always had that value.
func (t *Timeline) setThroughout(s *Setting, value string) error {
	if err := s.Set(&t.Start, value); err != nil {
		return err
	}
	return s.Set(&t.Now, value)
}
