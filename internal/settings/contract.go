package settings

import (
	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/task"
)

// A task may work out what its actions mean, as Locomotion-v0 does from its robot's file. That
// contract belongs to the policy: a run stores it, so that neither another file nor another release
// can change it. A run that starts from a policy inherits it, and any other works it out afresh.

// contractOf returns an instance's contract, or "".
func contractOf(id string, env envs.Env) string {
	key := task.Lookup(id).Contract
	if describer, ok := env.(envs.Describer); ok && key != "" {
		return describer.Metadata()[key]
	}
	return ""
}

// contractArgs returns the argument that gives an instance the stored contract, if there is one.
func (c *Config) contractArgs() []envs.Arg {
	key := task.Lookup(c.Env).Contract
	if key == "" || c.Contract == "" {
		return nil
	}
	return []envs.Arg{{Key: key, Value: c.Contract}}
}
