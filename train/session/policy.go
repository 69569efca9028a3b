package session

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/rundir"
)

// SavedPolicy is a checkpoint's policy, ready to play on the CPU.
type SavedPolicy struct {
	*policy.Policy
	// These describe the checkpoint.
	Path    string
	Step    int64
	Trained time.Duration
	// evalLimit is where its run cut an evaluation's episodes, or 0.
	evalLimit int
}

// Overrides replace some of a checkpoint's settings. Each may be left empty.
type Overrides struct {
	// Env is another environment, as for [settings.Config.SwitchEnv].
	Env       string
	EnvArgs   []envs.Arg
	Python    string
	TimeLimit int
}

// Apply puts the overrides into a config.
func (o Overrides) Apply(c *settings.Config) error {
	if o.Env != "" {
		c.SwitchEnv(o.Env)
	}
	c.Python = cmp.Or(o.Python, c.Python)
	c.TimeLimit = cmp.Or(o.TimeLimit, c.TimeLimit)
	return c.OverrideEnvArgs(o.EnvArgs)
}

// LoadPolicy loads the checkpoint that a user named, or the newest of the run. adjust may
// change its settings first, and warn hears of each damaged checkpoint that was passed over.
func LoadPolicy(target string, adjust func(*settings.Config) error, warn func(string)) (*SavedPolicy, error) {
	found, err := rundir.Load(target)
	if err != nil {
		return nil, err
	}
	for _, warning := range found.Warnings() {
		warn(warning)
	}
	config := found.Timeline.Now
	if err := adjust(&config); err != nil {
		return nil, err
	}
	if err := checkEnvIsFree(target, &found.Timeline.Now, &config); err != nil {
		return nil, err
	}
	saved, err := newSavedPolicy(found, config)
	if err != nil {
		return nil, err
	}
	if warning := saved.MisfitWarning(); warning != "" {
		warn(warning)
	}
	return saved, nil
}

// Random names the opponent that moves at random.
const Random = "random"

// LoadOpponent loads the run or the checkpoint that a user named, or [Random], to play against the
// policy. python may be "", and warn is as for [LoadPolicy].
func (p *SavedPolicy) LoadOpponent(target, python string, warn func(string)) (*policy.Opponent, error) {
	opponent := new(policy.Opponent)
	if target != Random {
		saved, err := LoadPolicy(target, Overrides{Python: python}.Apply, warn)
		if err != nil {
			return nil, err
		}
		opponent.Policy = saved.Policy
	}
	return opponent, p.CheckOpponent(*opponent)
}

// checkEnvIsFree refuses to make an environment whose one instance a trainer holds. It may be a real robot.
func checkEnvIsFree(target string, trained, wanted *settings.Config) error {
	run, _, err := rundir.Locate(target)
	isSameEnv := wanted.Env == trained.Env && wanted.EnvArgsText() == trained.EnvArgsText()
	if err != nil || run == "" || !trained.OneInstance || !isSameEnv {
		return nil
	}
	if held, _ := rundir.Held(run); held {
		return usage.Errorf("the run's trainer holds the environment's one instance; "+
			"end it with `ppotui ctl %s stop`, or evaluate with `ppotui ctl %[1]s eval`", format.ShellPath(run))
	}
	return nil
}

func newSavedPolicy(found *rundir.Found, config settings.Config) (*SavedPolicy, error) {
	p, err := policy.Load(found.Checkpoint, config, cpu.New())
	if err != nil {
		return nil, err
	}
	limit := cmp.Or(found.EvalEpisodes.Limit, found.EvalLimit)
	return &SavedPolicy{Policy: p, Path: found.Path, Step: found.Step, Trained: found.Trained, evalLimit: limit}, nil
}

// String names the checkpoint, its environment and its step, for a terminal.
func (p *SavedPolicy) String() string {
	return format.Printable(fmt.Sprintf("%s on %s, step %s", p.Path, p.Config.Env, format.Count(p.Step)))
}
