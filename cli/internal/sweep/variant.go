package sweep

import (
	"maps"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/secret"
	"github.com/ppotui/ppotui/internal/settings"
)

// scoringSettings change what an evaluation's return means, as the environment, its arguments
// and its reward weights do. Every other setting changes only the policy that earns it.
var scoringSettings = []string{
	settings.Wrapper, settings.Python, "time-limit", "num-eval-runs", "eval-seed", "self-play",
}

// ChangesReturn reports whether returns fail to compare across a setting's values.
func (v Variable) ChangesReturn() bool {
	return slices.Contains(scoringSettings, v.Key()) || settings.IsRewardWeight(v.Name)
}

// conditions returns what a combination's return depends on within its
// environment, apart from the policy. It goes by the resolved settings, since a
// preset or init-from may bring any of them.
func (p *Plan) conditions(c *Combination) map[Variable]string {
	conditions := map[Variable]string{}
	for _, name := range scoringSettings {
		conditions[Variable{Name: name}] = settings.Find(name).Get(&c.config)
	}
	for _, weight := range c.config.RewardSettings() {
		conditions[Variable{Name: weight.Name}] = weight.Get(&c.config)
	}
	for _, arg := range c.config.EnvArgs {
		name := settings.ArgName(arg.Key)
		if !gym.KeepsScoresComparable(c.config.Env, name) {
			conditions[Variable{Name: name, EnvArg: true}] = arg.Value
		}
	}
	for i, v := range p.Variables {
		if v.EnvArg && c.config.EnvArg(v.Name) == secret.Hidden { // Its stand-in has a number.
			conditions[Variable{Name: settings.ArgName(v.Name), EnvArg: true}] = c.Values[i]
		}
	}
	return conditions
}

// findVariants notes, for each combination, the conditions that are not the same
// in all of its environment's combinations.
func (p *Plan) findVariants() {
	firsts := map[string]map[Variable]string{}
	unlike := map[string]map[Variable]bool{}
	for i := range p.Combinations {
		env := p.Combinations[i].config.Env
		own := p.conditions(&p.Combinations[i])
		if firsts[env] == nil {
			firsts[env] = own
			unlike[env] = map[Variable]bool{}
		}
		for _, v := range differingKeys(firsts[env], own) {
			unlike[env][v] = true
		}
	}

	p.unlike = nil
	for i := range p.Combinations {
		c := &p.Combinations[i]
		own := p.conditions(c)
		var pairs []string
		for v := range unlike[c.config.Env] {
			value, given := own[v]
			if !given {
				value = "(default)"
			}
			pairs = append(pairs, v.Name+"="+value)
			if !slices.Contains(p.unlike, v.Name) {
				p.unlike = append(p.unlike, v.Name)
			}
		}
		slices.Sort(pairs)
		c.variant = strings.Join(pairs, " ")
	}
	slices.Sort(p.unlike)
}

// differingKeys returns the keys that only one of two maps has, or that have other values in them.
func differingKeys(a, b map[Variable]string) (keys []Variable) {
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)) {
		inA, okA := a[key]
		inB, okB := b[key]
		if okA != okB || inA != inB {
			keys = append(keys, key)
		}
	}
	return keys
}

// task names the combination's environment, with its variant if it has one.
func (c *Combination) task() string {
	if c.variant == "" {
		return c.config.Env
	}
	return c.config.Env + " with " + c.variant
}

// Caution says across what the plan's scores do not compare, or is "" if they all do.
func (p *Plan) Caution() string {
	switch {
	case p.splitsEnvs():
		return "returns do not compare across " + strings.Join(p.unlike, ", ")
	case p.hasSeveralEnvs():
		return "scores do not compare across environments"
	}
	return ""
}

// splitsEnvs reports whether some environment's combinations are ranked in more than one group.
func (p *Plan) splitsEnvs() bool { return p.RankBy.IsZero() && p.unlike != nil }

// SharedEnv returns the short name of the plan's environment, or "" if it has several.
func (p *Plan) SharedEnv() string {
	if p.hasSeveralEnvs() {
		return ""
	}
	return p.Combinations[0].config.ShortEnv()
}

func (p *Plan) hasSeveralEnvs() bool {
	first := p.Combinations[0].config.Env
	return slices.ContainsFunc(p.Combinations, func(c Combination) bool { return c.config.Env != first })
}
