package sweep

import (
	"cmp"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/gym"
	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/literal"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/internal/usage"
)

const (
	evalPrefix = "eval/"
	// StatPrefix starts the name of an environment's own statistic.
	StatPrefix = "env/"

	lowestPrefix = "min:"
	// usualMeasure is the name of the zero [Measure].
	usualMeasure = "return"
)

// Measure is the figure of a run's final evaluation that a sweep ranks by. The
// zero value is the return, which ranks only combinations that are scored alike.
// Any other is the user's word that the figure means the same in all of an
// environment's combinations.
type Measure struct {
	// name is an evaluation's tag, without eval/ if it is an environment's statistic.
	name        string
	lowestFirst bool
}

// measureForm is a direction, if any, and a name whose first part has no colon.
var measureForm = regexp.MustCompile(`(?s)^(min:|max:)?\s*([^:/\s][^:/]*(?:/.+)?)$`)

// GeneralMeasures names the measures that every environment has.
func GeneralMeasures() []string {
	return []string{usualMeasure, protocol.TagEvalReturn, protocol.TagEvalStd, protocol.TagEvalLength}
}

// UnmarshalText reads a tag, with min: before it if less is better. A statistic
// may be written as NAME, env/NAME or eval/env/NAME.
func (m *Measure) UnmarshalText(text []byte) error {
	parts := measureForm.FindStringSubmatch(strings.TrimSpace(string(text)))
	if parts == nil {
		return errors.New("name a tag, such as env/x_position, or min:env/distance where less is better")
	}
	name := parts[2]
	lowestFirst := parts[1] == lowestPrefix
	switch {
	case name == usualMeasure && lowestFirst:
		name = protocol.TagEvalReturn
	case name == usualMeasure:
		name = ""
	case !strings.Contains(name, "/"):
		name = StatPrefix + name
	}
	*m = Measure{name: measureName(name), lowestFirst: lowestFirst}
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (m Measure) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// String returns the measure as --rank-by takes it.
func (m Measure) String() string {
	if m.lowestFirst {
		return lowestPrefix + m.name
	}
	return cmp.Or(m.name, usualMeasure)
}

// IsZero reports whether the measure is the usual one.
func (m Measure) IsZero() bool { return m.name == "" }

// measureName returns what a sweep calls an evaluation's tag.
func measureName(tag string) string {
	if strings.HasPrefix(tag, evalPrefix+StatPrefix) {
		return strings.TrimPrefix(tag, evalPrefix)
	}
	return tag
}

// Tag returns the measure's tag in an evaluation.
func (m Measure) Tag() string {
	if m.IsZero() {
		return protocol.TagEvalReturn
	}
	return evalPrefix + strings.TrimPrefix(m.name, evalPrefix)
}

// Curve returns the tag that follows the measure most closely while a run trains.
func (m Measure) Curve() string {
	tag := m.Tag()
	switch {
	case tag == protocol.TagEvalReturn:
		return protocol.TagReturn
	case tag == protocol.TagEvalLength:
		return protocol.TagLength
	case m.isStat():
		return m.name
	default:
		return tag
	}
}

// Merit returns a figure of the measure with the sign that makes more the better.
func (m Measure) Merit(figure float64) float64 {
	if m.lowestFirst {
		return -figure
	}
	return figure
}

// compare orders the better of two means first, and NaN last.
func (m Measure) compare(a, b float64) int {
	return cmp.Compare(m.Merit(b), m.Merit(a)) // It puts NaN below every number.
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// isStat reports whether the measure is one of the environment's statistics.
func (m Measure) isStat() bool { return strings.HasPrefix(m.name, StatPrefix) }

// check refuses a measure that the evaluations of some combination cannot hold. An
// environment that names its statistics as it runs may turn out to have any.
func (m Measure) check(combinations []*Combination) error {
	if slices.Contains(GeneralMeasures(), m.Tag()) {
		return nil
	}
	checked := map[[2]string]bool{}
	for _, c := range combinations {
		task := [2]string{c.config.Env, c.variant}
		if checked[task] || m.isStat() && gym.Runs(c.config.Env) { // Its Python need not be started.
			continue
		}
		checked[task] = true
		env, err := c.config.MakeEnv()
		if err != nil {
			return err
		}
		tags := ownTags(env.Spec(), c.config.SelfPlay)
		if _, namesLater := env.(envs.Reporter); namesLater && m.isStat() {
			tags = append(tags, m.Tag())
		} else if namesLater {
			tags = append(tags, evalPrefix+StatPrefix+"KEY")
		}
		if closer, ok := env.(io.Closer); ok {
			_ = closer.Close() // It was only asked for its statistics.
		}
		if !slices.Contains(tags, m.Tag()) {
			return m.missingFrom(c, tags)
		}
	}
	return nil
}

// Check refuses a measure that the evaluations of a run with some settings cannot hold.
func (m Measure) Check(c settings.Config) error { return m.check([]*Combination{{config: c}}) }

// ownTags returns the tags that an environment adds to an evaluation. In self-play they include the games' results.
func ownTags(spec envs.Spec, selfPlay bool) (tags []string) {
	if selfPlay {
		tags = protocol.RateTags(protocol.EvalGroup)
	}
	for _, name := range spec.Stats {
		tags = append(tags, evalPrefix+StatPrefix+name)
	}
	if spec.Agents <= 1 {
		return tags
	}
	teamTags := append(slices.Clone(tags), protocol.TagEvalReturn)
	for agent := range spec.Agents {
		for _, tag := range teamTags {
			tags = append(tags, protocol.AgentTag(agent, tag))
		}
	}
	return tags
}

func (m Measure) missingFrom(c *Combination, tags []string) error {
	var names []string
	for _, tag := range slices.Concat(tags, GeneralMeasures()) {
		if _, isAgents := protocol.TeamTag(tag); !isAgents {
			names = append(names, measureName(tag))
		}
	}
	return usage.Errorf("--rank-by: an evaluation of %s has no %s; choose among %s",
		format.Printable(c.task()), literal.Quote(m.name), format.Printable(strings.Join(names, ", ")))
}

// absentFrom returns an error if some runs have finished, and none of them has the measure.
func (m Measure) absentFrom(p *Progress) error {
	hasFigure := func(r Run) bool { return isFinite(r.evaluation.Get(m.Tag())) }
	if !m.isStat() || p.Count(Finished) == 0 || slices.ContainsFunc(p.Runs, hasFigure) {
		return nil
	}
	return m.NotAmong(p.stats())
}

// NotAmong returns the error for a measure that final evaluations lack, given the statistics that they have.
func (m Measure) NotAmong(stats []string) error {
	names := slices.Concat(stats, GeneralMeasures())
	return usage.Errorf("--rank-by: no final evaluation has %s; choose among %s",
		literal.Quote(m.name), format.Printable(strings.Join(names, ", ")))
}
