package settings

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ppotui/ppotui/internal/usage"
)

// normalizeSchedule returns a config's schedule checked, and in order of step.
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
			return nil, edit.withOrigin(err)
		}
		normal = append(normal, Edit{edit.Step, a})
	}
	return normal, nil
}

func normalizeEdit(c Config, edit Edit) (Assignment, error) {
	a := edit.Assignment
	if canonical(a.Name) == MinibatchSize {
		size, err := parseSize(a)
		if err != nil {
			return a, err
		}
		sizes := shorthands{minibatch: size}
		if err := sizes.expand(&c); err != nil {
			return a, err
		}
		a = Assignment{Name: numMinibatches, Value: strconv.Itoa(c.NumMinibatches)}
	}
	setting := Find(a.Name)
	switch {
	case setting == nil && canonical(a.Name) != BatchSize && c.EnvArg(a.Name) != "":
		return a, usage.Errorf("env-arg %s cannot change while a run trains", ArgName(a.Name))
	case setting == nil && canonical(a.Name) != BatchSize:
		return a, c.unknown(a.Name)
	case IsRewardWeight(a.Name) && !c.hasRewardWeight(a.Name):
		return a, c.unknownWeight(setting.Name)
	case setting == nil || setting.Change != Live && setting.Name != Seed: // A fork's new seed is an edit.
		return a, usage.Errorf("%s cannot change while a run trains", canonical(a.Name))
	case edit.Step < 0 || edit.Step > 2*mostSteps:
		return a, usage.Errorf("step %d is out of range", edit.Step)
	}
	if err := setting.Set(&c, a.Value); err != nil {
		return a, err
	}
	if err := c.validate(); err != nil {
		return a, err
	}
	if setting.Name == TotalTimesteps && c.LastStep() < edit.Step {
		return a, usage.Errorf("%s: the run is already at step %d, past %d", TotalTimesteps, edit.Step, c.TotalTimesteps)
	}
	return Assignment{Name: setting.Name, Value: setting.Get(&c)}, nil
}
