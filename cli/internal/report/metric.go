package report

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
)

const (
	// returnName is the metric that stands for each trainer's own tag of the training return.
	returnName = "return"

	evalPrefix = "eval/"
	statPrefix = "env/"
)

// Metric is a quantity that runs log, perhaps under different tags.
type Metric struct {
	// names are tried in order.
	names        []string
	lessIsBetter bool
}

// UnmarshalText reads tags that are separated by commas, with min: before them if less is better.
func (m *Metric) UnmarshalText(text []byte) error {
	list, lessIsBetter := strings.CutPrefix(strings.TrimPrefix(string(text), "max:"), "min:")
	*m = Metric{lessIsBetter: lessIsBetter}
	for name := range strings.SplitSeq(list, ",") {
		m.names = append(m.names, strings.TrimSpace(name))
	}
	if slices.Contains(m.names, "") {
		return errors.New("name a tag, such as env/success_rate, or min:losses/value_loss where less is better")
	}
	return nil
}

// String returns the metric's name.
func (m Metric) String() string { return clean(m.names[0]) }

// returnTags are what trainers call the training return. Stable-Baselines3's is translated to the first.
var returnTags = []string{
	protocol.TagReturn,
	"Train/mean_reward", // rsl_rl
	"rewards/step",      // rl_games
	"ray/tune/env_runners/episode_return_mean",
	"ray/tune/episode_reward_mean",
	"Environment/Cumulative Reward", // ML-Agents
}

// returnWords are the ends of tags in which people's own scripts log it, the likeliest first.
var returnWords = []string{
	"episodic_return", "episode_return", "episode_reward", "episodic_reward", "ep_return", "ep_reward", "ep_ret",
	"mean_return", "avg_return", "mean_reward", "avg_reward", "return", "returns", "reward",
}

// tagIn returns which of a run's tags is the metric's curve, or "".
func (m Metric) tagIn(tags []string) string {
	for _, name := range m.names {
		if name == returnName {
			if tag := returnTagIn(tags); tag != "" {
				return tag
			}
		} else if tag := firstOf([]string{name, statPrefix + name}, tags); tag != "" {
			return tag
		}
	}
	return ""
}

// firstOf returns the tag that means the same as the first wanted one that is there, or "".
func firstOf(wanted, tags []string) string {
	for _, name := range wanted {
		for _, tag := range tags {
			if history.OurTag(tag) == history.OurTag(name) {
				return tag
			}
		}
	}
	return ""
}

func returnTagIn(tags []string) string {
	if tag := firstOf(returnTags, tags); tag != "" {
		return tag
	}
	for _, word := range returnWords {
		for _, tag := range tags {
			folded := strings.ReplaceAll(strings.ToLower(tag), " ", "_")
			isOfTraining := !strings.Contains(folded, "eval") && !strings.Contains(folded, "test")
			if isOfTraining && strings.TrimPrefix(path.Base(folded), "train_") == word {
				return tag
			}
		}
	}
	return ""
}

// evaluationTagIn returns which of a run's tags holds the metric in evaluations, or "".
func (m Metric) evaluationTagIn(tags []string) string {
	var wanted []string
	for _, name := range m.names {
		name = history.OurTag(name)
		switch {
		case name == returnName || name == protocol.TagReturn || name == protocol.TagReturn100:
			wanted = append(wanted, protocol.TagEvalReturn)
		case name == protocol.TagLength:
			wanted = append(wanted, protocol.TagEvalLength)
		case strings.HasPrefix(name, evalPrefix):
			wanted = append(wanted, name)
		default:
			wanted = append(wanted, evalPrefix+name, evalPrefix+statPrefix+name)
		}
	}
	return firstOf(wanted, tags)
}

// mayUse reports whether a tag could be the metric's, in training or in evaluations.
func (m Metric) mayUse(tag string) bool {
	return m.tagIn([]string{tag}) != "" || m.evaluationTagIn([]string{tag}) != ""
}
