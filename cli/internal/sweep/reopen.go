package sweep

import (
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/run"
)

// Reopen takes the sweep in a directory, if this search is the one that began it. It goes by what the
// user has given, and never by a preset or a default, since those change from one release to the next.
func (s *Search) Reopen(dir string) (*Sweep, error) {
	if err := s.checkAxes(); err != nil {
		return nil, err
	}
	points, err := s.points()
	if err != nil {
		return nil, err
	}
	stored, err := ReadPlan(dir)
	if err != nil {
		return nil, err
	}
	given, matches := s.repeat(stored, points)
	if !matches || stored.variesOtherSecrets(given) {
		return nil, usage.Errorf("%s holds another sweep; go on with `ppotui sweep %s`, or choose another --run-dir",
			dir, format.ShellPath(dir))
	}
	opened, err := Open(dir)
	if err != nil {
		return nil, err
	}
	if err := opened.RenewSecrets(given.Secrets()); err != nil {
		opened.Close()
		return nil, err
	}
	return opened, nil
}

// repeat returns a stored plan's combinations with the search's credentials. It reports whether the
// search asks for that plan's runs, or for those that it had before it was extended.
func (s *Search) repeat(stored *Plan, points [][]string) (given *Plan, matches bool) {
	sameShape := slices.Equal(s.variables(), stored.Variables) && len(points) == len(stored.Combinations)
	if !sameShape || !s.File.HasKeys(stored.ConfigKeys) || !s.hasSeedsOf(stored) {
		return nil, false
	}
	given = new(Plan)
	for i, c := range stored.Combinations {
		flags := s.flagsAt(points[i])
		config, err := run.Reapply(c.config, s.File, flags)
		sameCommand := slices.EqualFunc(s.commandOf(flags), c.Flags, isSameFlag)
		if err != nil || !sameCommand || Differences(c.config, config) != nil {
			return nil, false
		}
		c.config = config
		given.Combinations = append(given.Combinations, c)
	}
	return given, true
}

func (s *Search) hasSeedsOf(p *Plan) bool {
	seeds, err := s.Seeds.from(p.Combinations[0].config.Seed)
	firstSeeds := p.Seeds[:len(p.Seeds)-p.AddedSeeds]
	return err == nil && (slices.Equal(seeds, firstSeeds) || slices.Equal(seeds, p.Seeds))
}

func isSameFlag(a, b settings.Assignment) bool { return a.Name == b.Name && a.Value == b.Value }
