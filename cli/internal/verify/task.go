package verify

import (
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/model/device/cpu"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/session"
)

// Task is a built-in task to compare.
type Task struct {
	ID      string
	EnvArgs []envs.Arg
	// Python has Gymnasium. It is "" for the usual one.
	Python string
}

// Policy returns what plays the task: the policy of a run or a checkpoint, or one that
// acts at random if target is "". warn is as for [session.LoadPolicy].
func (t Task) Policy(target string, warn func(string)) (*policy.Policy, error) {
	task, err := t.config()
	if err != nil {
		return nil, err
	}
	if target == "" {
		spec, err := policy.Describe(&task)
		if err != nil {
			return nil, err
		}
		return policy.New(task, spec, cpu.New()), nil // With weights of zero, its samples are random.
	}

	moveToTask := func(trained *settings.Config) error {
		trained.Env = task.Env
		trained.EnvArgs = task.EnvArgs
		trained.Wrappers = nil
		trained.Local = task.Local
		trained.Python = task.Python
		trained.TimeLimit = 0
		trained.RewardWeights = task.RewardWeights
		return nil
	}
	saved, err := session.LoadPolicy(target, moveToTask, warn)
	if err != nil {
		return nil, err
	}
	return saved.Policy, nil
}

func (t Task) config() (settings.Config, error) {
	if gym.Runs(t.ID) {
		return settings.Config{}, usage.Errorf(
			"%s runs in Python itself; verify takes a built-in task's id", literal.Quote(t.ID))
	}
	env := settings.Assignment{Name: settings.Env, Value: t.ID}
	c, err := settings.Resolve(settings.Layer{Values: []settings.Assignment{env}, EnvArgs: t.EnvArgs})
	if err != nil {
		return c, err
	}
	if !gym.Knows(c.Env) {
		return c, usage.Errorf(
			"%s is not one of Gymnasium's tasks, so there is nothing to compare it with", literal.Quote(c.Env))
	}
	for _, arg := range c.EnvArgs {
		if strings.HasSuffix(settings.ArgName(arg.Key), "_scale") && len(literal.List(arg.Value)) > 1 {
			return c, usage.Errorf("env-arg %s is a range, and verify compares one robot; give one number", arg.Key)
		}
	}
	c.Python = t.Python
	return c, nil
}
