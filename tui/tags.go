package tui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

const (
	valueLossTag    = "losses/value_loss"
	learningRateTag = "charts/learning_rate"
)

// look is how a well-known tag is shown.
type look struct {
	title string
	color screen.Color
}

var looks = map[string]look{
	protocol.TagReturn:                     {"Return", screen.Blue},
	protocol.TagStepReward:                 {"Reward per step", screen.Blue},
	protocol.TagEvalReturn:                 {"Eval return", screen.Blue},
	protocol.TagRating:                     {"Rating", screen.Blue},
	winRateTag:                             {"Win rate", screen.Green},
	drawRateTag:                            {"Draw rate", screen.Amber},
	lossRateTag:                            {"Loss rate", screen.Red},
	evalWinRateTag:                         {"Eval win rate", screen.Green},
	protocol.EvalGroup + protocol.DrawRate: {"Eval draw rate", screen.Amber},
	protocol.EvalGroup + protocol.LossRate: {"Eval loss rate", screen.Red},
	protocol.TagSuccess:                    {"Success rate", screen.Green},
	protocol.TagTrackingError:              {"Tracking error", screen.Amber},
	protocol.TagFalls:                      {"Fall rate", screen.Red},
	protocol.TagKL:                         {"KL", screen.Purple},
	protocol.TagDivergence:                 {"KL to the start", screen.Purple},
	protocol.TagClipFraction:               {"Clipfrac", screen.Pink},
	protocol.TagExplainedVariance:          {"Expl. var", screen.Teal},
	protocol.TagSPS:                        {"SPS", screen.Green},
	protocol.TagLength:                     {"Episode length", screen.Blue},
	protocol.TagEvalLength:                 {"Eval length", screen.Blue},
	protocol.TagEntropy:                    {"Entropy", screen.Purple},
	valueLossTag:                           {"Value loss", screen.Teal},
	learningRateTag:                        {"Learning rate", screen.Olive},
}

// section is a part of the Metrics page. They are in the order in which people look for them.
type section int

const (
	gameSection section = iota
	returnSection
	taskSection
	lengthSection
	otherSection
	lossSection
	debugSection
	timingSection
)

// sectionColors are for the tags that have no look of their own.
var sectionColors = [...]screen.Color{
	gameSection: screen.Blue, returnSection: screen.Blue, taskSection: screen.Green,
	lengthSection: screen.Blue, otherSection: screen.Blue,
	lossSection: screen.Teal, debugSection: screen.Olive, timingSection: screen.Green,
}

// sectionOf also sorts other trainers' tags, by the words that are usual in them.
func sectionOf(tag string) section {
	tag, _ = protocol.TeamTag(tag)
	tag = strings.ToLower(tag)
	group, _, _ := strings.Cut(strings.TrimPrefix(tag, "eval/"), "/")
	words := strings.FieldsFunc(tag, func(r rune) bool { return r < 'a' || r > 'z' })
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(wanted, word) })
	}
	switch {
	case slices.Contains(gameTags, tag):
		return gameSection
	case group == "env":
		return taskSection
	case group == "debug":
		return debugSection
	case has("time", "sps", "fps", "perf"):
		return timingSection
	case has("losses", "loss", "kl", "entropy", "grad") || tag == learningRateTag:
		return lossSection
	case has("return", "returns", "reward", "rewards", "rew"):
		return returnSection
	case has("length", "len"):
		return lengthSection
	}
	return otherSection
}

// hasBursts reports whether a tag's values can blow up for a while, and hide the rest of its curve.
// Returns and the task's figures are what a run is about, and the policy's randomness only drifts,
// so every lasting rise or fall of theirs belongs on the scale.
func hasBursts(tag string) bool {
	randomness := strings.Contains(tag, "entropy") || strings.HasSuffix(tag, "std")
	return sectionOf(tag) >= lossSection && !randomness
}

// leadingTags come first in their sections, in this order. The rest follow by name.
var leadingTags = slices.Concat(gameTags, []string{
	protocol.TagReturn, protocol.TagEvalReturn, protocol.TagReturn100, protocol.TagStepReward,
	protocol.TagSuccess, protocol.TagEvalSuccess, protocol.TagTrackingError, protocol.TagFalls,
	protocol.TagLength, protocol.TagEvalLength,
	protocol.TagKL, protocol.TagDivergence, protocol.TagClipFraction, protocol.TagExplainedVariance,
	protocol.TagEntropy, "losses/policy_loss", valueLossTag, "losses/loss", learningRateTag,
	protocol.TagSPS,
})

// counterTags only count the updates or the steps, so their charts would be straight lines.
var counterTags = []string{"charts/update", "train/n_updates", "time/iterations", "time/total_timesteps", "global_step"}

// allTags returns the tags of every run that are worth a chart, in the order of the Metrics page.
func (m *model) allTags() []string {
	type place struct {
		section section
		rank    int
	}
	places := map[string]place{}
	for _, run := range m.runs() {
		for tag := range run.Curves {
			if _, placed := places[tag]; !placed && !slices.Contains(counterTags, tag) {
				teamTag, _ := protocol.TeamTag(tag)
				places[tag] = place{sectionOf(tag), rankAmong(leadingTags, teamTag)}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(places), func(a, b string) int {
		return cmp.Or(
			cmp.Compare(places[a].section, places[b].section),
			cmp.Compare(places[a].rank, places[b].rank),
			strings.Compare(strings.ToLower(a), strings.ToLower(b)),
			strings.Compare(a, b),
		)
	})
}

// rankAmong returns a name's place in a list. Names that are not in it come after all that are.
func rankAmong(list []string, name string) int {
	if i := slices.Index(list, name); i >= 0 {
		return i
	}
	return len(list)
}

// logged reports whether any run has a tag.
func (m *model) logged(tag string) bool {
	return slices.ContainsFunc(m.runs(), func(run *history.Run) bool { return run.Curves[tag] != nil })
}

// returnTag returns the tag of the main chart. Until an episode has ended, the reward
// of a step stands in for the return. In self-play, where one side wins what the other loses, the rating does.
func (m *model) returnTag() string {
	if m.showsSelfPlay() {
		return protocol.TagRating
	}
	if !m.logged(protocol.TagReturn) && m.logged(protocol.TagStepReward) {
		return protocol.TagStepReward
	}
	return protocol.TagReturn
}

// tags returns the tags of the page's charts.
func (m *model) tags() []string {
	if m.page == overviewPage {
		return m.overviewCharts().all()
	}
	return m.metricsTags()
}

// tagFor returns the tag whose curve a run shows on a chart. On the Overview, a watched run that
// logs only its evaluations shows those as its return.
func (m *model) tagFor(run *history.Run, chartTag string) string {
	onlyEvaluated := run.Curves[protocol.TagReturn] == nil && run.Curves[protocol.TagEvalReturn] != nil
	if chartTag == protocol.TagReturn && onlyEvaluated && m.page == overviewPage && run != m.run {
		return protocol.TagEvalReturn
	}
	return chartTag
}
