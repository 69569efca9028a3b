package tune

import (
	"slices"
	"time"

	"github.com/ppotui/ppotui/cli/internal/sweep"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/train/run"
)

// asked is the part of a [Request] that its plan's baseline and space do not tell.
type asked struct {
	// FlagKeys and ConfigKeys name what the flags and the --config file gave.
	FlagKeys   []string `json:"flag_keys,omitempty"`
	ConfigKeys []string `json:"config_keys,omitempty"`
	Vary       []string `json:"vary,omitempty"`
	OnlyVaried bool     `json:"only_varied,omitempty"`
	// Budget is the first one, which may since have been raised.
	Budget time.Duration `json:"budget_ns"`
}

func (r *Request) asked() asked {
	return asked{
		FlagKeys: r.Flags.Keys(), ConfigKeys: r.File.Keys(), Vary: r.Vary, OnlyVaried: r.OnlyVaried, Budget: r.Budget,
	}
}

// Reopen takes the tuning in a directory, if this request is the one that began it. It goes by what the
// user has given, and never by a preset or the default space, since those change from one release to the next.
func (r *Request) Reopen(dir string) (*Tuning, error) {
	t, err := Open(dir)
	if err != nil {
		return nil, err
	}
	baseline, matches := r.repeat(t.now.Plan)
	if matches {
		err = t.RenewSecrets(baseline.Secrets())
	} else {
		err = usage.Errorf("%s holds another tuning; go on with `ppotui tune %s`, or choose another --run-dir",
			dir, format.ShellPath(dir))
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// repeat returns a stored plan's baseline with the request's credentials. It reports whether the
// request is the one that made that plan.
func (r *Request) repeat(stored Plan) (baseline settings.Config, matches bool) {
	first := stored.Asked
	sameMethod := r.Sampler == stored.Sampler && r.Prune == stored.Prune && r.RankBy == stored.RankBy
	sameAxes := slices.Equal(r.Vary, first.Vary) && r.OnlyVaried == first.OnlyVaried
	sameKeys := slices.Equal(r.Flags.Keys(), first.FlagKeys) && r.File.HasKeys(first.ConfigKeys)
	config, err := run.Reapply(stored.baseline, r.File, r.Flags)
	if err != nil || !sameMethod || !sameAxes || !sameKeys || config.Seed != stored.Seed {
		return settings.Config{}, false
	}
	given := Plan{Space: stored.Space}
	err = given.adopt(config)
	return given.baseline, err == nil && sweep.Differences(stored.baseline, given.baseline) == nil
}
