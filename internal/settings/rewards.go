package settings

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/usage"
)

// Each term of an [envs.Shaped] environment's reward has a live setting for its weight,
// reward-NAME. These are not in the table, since only an instance knows its terms. A new run
// takes them from one, and stores them all, so that a new default cannot change the run.

const (
	rewardPrefix  = "reward-"
	largestWeight = 1e6
	// leastNudgedWeight is the size from which a nudge goes straight to 0.
	leastNudgedWeight = 1e-7
)

// rewardName matches the canonical name of a weight's setting.
var rewardName = regexp.MustCompile(`^` + rewardPrefix + `[a-z0-9][a-z0-9-]{0,63}$`)

// weightName returns the name of the setting for a term's weight.
func weightName(term string) string { return rewardPrefix + canonical(term) }

// weightSetting returns the setting of a canonical name that is spelled like a weight's, or nil.
// Whether the environment has such a term is checked with the rest of a config.
func weightSetting(name string) *Setting {
	if !rewardName.MatchString(name) {
		return nil
	}
	term := ArgName(strings.TrimPrefix(name, rewardPrefix))
	get := func(c *Config) float64 {
		if i := indexOfTerm(c.RewardWeights, term); i >= 0 {
			return c.RewardWeights[i].Weight
		}
		return math.NaN()
	}
	const accepts = "-1e6 to 1e6"
	set := func(c *Config, text string) error {
		weight, err := literal.Float(text)
		if err != nil {
			return err
		}
		if math.Abs(weight) > largestWeight {
			return outOfRange(text, accepts)
		}
		c.setRewardWeight(term, weight)
		return nil
	}
	return &Setting{
		Name:   name,
		Change: Live,
		Help:   fmt.Sprintf("The weight of the reward's %s term: negative for a penalty, and 0 for off", term),
		value: value{
			Type: Number, Accepts: accepts, set: set, scalar: get,
			get:   func(c *Config) string { return literal.FormatFloat(get(c)) },
			nudge: func(c *Config, up bool) string { return literal.FormatFloat(nextWeight(get(c), up)) },
		},
	}
}

// nextWeight returns the next round value above or below a weight of either sign.
func nextWeight(weight float64, up bool) float64 {
	const firstSize = 0.01
	switch {
	case weight > 0:
		return nextRoundOrZero(weight, leastNudgedWeight, up)
	case weight < 0:
		return 0 - nextRoundOrZero(-weight, leastNudgedWeight, !up) // A plain minus would make −0.
	case up:
		return firstSize
	}
	return -firstSize
}

// IsRewardWeight reports whether a name, in any spelling, is that of a reward weight's setting.
func IsRewardWeight(name string) bool {
	setting := Find(name)
	return setting != nil && rewardName.MatchString(setting.Name)
}

func indexOfTerm(terms []envs.RewardTerm, name string) int {
	return slices.IndexFunc(terms, func(term envs.RewardTerm) bool { return ArgName(term.Name) == ArgName(name) })
}

func (c *Config) setRewardWeight(term string, weight float64) {
	c.RewardWeights = slices.Clone(c.RewardWeights)
	if i := indexOfTerm(c.RewardWeights, term); i >= 0 {
		c.RewardWeights[i].Weight = weight
	} else {
		c.RewardWeights = append(c.RewardWeights, envs.RewardTerm{Name: term, Weight: weight})
	}
}

// hasRewardWeight reports whether a name, in any spelling, is that of one of the config's weights.
func (c *Config) hasRewardWeight(name string) bool {
	term, isWeight := strings.CutPrefix(canonical(name), rewardPrefix)
	return isWeight && indexOfTerm(c.RewardWeights, term) >= 0
}

// RewardSettings returns the setting of each of the config's reward weights.
func (c *Config) RewardSettings() (weights []*Setting) {
	for _, term := range c.RewardWeights {
		weights = append(weights, weightSetting(weightName(term.Name)))
	}
	return weights
}

// RewardWeightsText returns the weights as NAME=VALUE, in order of name.
func (c *Config) RewardWeightsText() string {
	var pairs []string
	for _, term := range c.RewardWeights {
		pairs = append(pairs, ArgName(term.Name)+"="+literal.FormatFloat(term.Weight))
	}
	slices.Sort(pairs)
	return strings.Join(pairs, " ")
}

// rewardTermsOf returns an environment's terms, if it has any, or says why they cannot be settings.
func rewardTermsOf(env envs.Env) ([]envs.RewardTerm, error) {
	shaped, ok := env.(envs.Shaped)
	if !ok {
		return nil, nil
	}
	terms := slices.Clone(shaped.RewardTerms())
	for i, term := range terms {
		name := literal.Quote(term.Name)
		switch {
		case !rewardName.MatchString(weightName(term.Name)):
			return nil, usage.Errorf("the name of reward term %s must be of letters, digits and underscores", name)
		case indexOfTerm(terms, term.Name) != i:
			return nil, usage.Errorf("two reward terms are named %s", name)
		case !(math.Abs(term.Weight) <= largestWeight):
			return nil, usage.Errorf("reward term %s has the weight %v, which is not within ±1e6", name, term.Weight)
		}
	}
	return terms, nil
}

// startingWeights returns an environment's terms with a preset's weights, where it has any.
// Settings from a run get none of those: a weight that they lack was the environment's own.
func startingWeights(terms, preset []envs.RewardTerm, layers []Layer) []envs.RewardTerm {
	if slices.ContainsFunc(layers, func(l Layer) bool { return l.FromRun }) {
		return terms
	}
	weights := slices.Clone(terms)
	for _, term := range preset {
		if i := indexOfTerm(weights, term.Name); i >= 0 {
			weights[i].Weight = term.Weight
		}
	}
	return weights
}

// checkRewardWeights refuses an environment that lacks a term of which the config has a weight.
func (c *Config) checkRewardWeights(env envs.Env) error {
	terms, err := rewardTermsOf(env)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Env, err)
	}
	actual := Config{Env: c.Env, RewardWeights: terms}
	for _, term := range c.RewardWeights {
		if indexOfTerm(terms, term.Name) < 0 {
			return actual.unknownWeight(weightName(term.Name))
		}
	}
	return nil
}

// unknownWeight returns the error for a weight that the config does not have.
func (c *Config) unknownWeight(name string) error {
	if len(c.RewardWeights) == 0 {
		return usage.Errorf("unknown setting %s; %s has no reward terms with live weights", literal.Quote(name), c.Env)
	}
	var terms []string
	for _, term := range c.RewardWeights {
		terms = append(terms, canonical(term.Name))
	}
	hint := "the reward's terms are " + strings.Join(terms, ", ")
	if nearest := usage.Nearest(strings.TrimPrefix(name, rewardPrefix), terms); nearest != "" {
		hint = "did you mean " + weightName(nearest) + "?"
	}
	return usage.Errorf("unknown setting %s; %s", literal.Quote(name), hint)
}

// WeighRewards gives an environment the config's reward weights.
func (c *Config) WeighRewards(env envs.Env) {
	shaped, ok := env.(envs.Shaped)
	if !ok {
		return
	}
	for index, term := range shaped.RewardTerms() {
		if i := indexOfTerm(c.RewardWeights, term.Name); i >= 0 {
			shaped.SetRewardWeight(index, c.RewardWeights[i].Weight)
		}
	}
}
