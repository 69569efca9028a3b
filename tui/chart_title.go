package tui

import (
	"math"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// titleMargins is the columns of a box's top that its title cannot have.
const titleMargins = 4

// chartCaptions returns what stands in the top and in the bottom of a chart's box.
func (m *model) chartCaptions(area screen.Area, tag string, isSelected bool) (title, footer []screen.Span) {
	room := area.W - titleMargins
	appendIfItFits := func(more ...screen.Span) {
		if area.Width(title...)+area.Width(more...) <= room {
			title = append(title, more...)
		}
	}

	values := m.runValues(area, tag)
	name, group := m.chartName(area, tag, room-area.Width(values...))
	title = append([]screen.Span{plain.Text(name)}, values...)
	if m.showsAllRates(tag) {
		title = m.ratesTitle(area)
	}
	if isSelected {
		title[0].Style = selected
	}
	if group != "" {
		footer = spans(muted, " "+area.Tail(group, room)+" ")
	}

	isMain := m.run != nil && tag == m.returnTag() && m.charts.cursor == noCursor
	switch {
	case isMain && m.showsSelfPlay():
		if rates := m.run.Status.Evaluation.Rates(protocol.EvalGroup); rates.AreKnown() {
			appendIfItFits(muted.Text("   beats random moves "), plain.Text(format.Share(rates.Wins)))
		}
	case isMain:
		if best := m.run.Status.BestEval; !math.IsNaN(best) {
			appendIfItFits(muted.Text("   best eval "), plain.Text(format.Number(best)))
		}
		if recent := m.run.Status.Return; !math.IsNaN(recent) {
			appendIfItFits(muted.Text("   last 100 "), plain.Text(format.Number(recent)))
		}
	}
	if agents := m.agents(tag); agents != nil && m.isHeadline(tag) {
		footer = agentLegend(area.Pad(1), agents, m.agentValues(tag))
	} else {
		appendIfItFits(m.agentValues(tag)...)
	}
	return title, footer
}

// isHeadline reports whether a tag's chart is one that the page is about.
func (m *model) isHeadline(tag string) bool {
	return m.charts.zoomed || m.page == overviewPage && (tag == m.returnTag() || slices.Contains(headlineTags, tag))
}

// runValues returns the runs' readings, for as many as leave room in a title for some of its name.
func (m *model) runValues(area screen.Area, tag string) (values []screen.Span) {
	const leastNameWidth = 12
	name, _ := m.chartName(area, tag, area.W)
	room := area.W - titleMargins - min(area.TextWidth(name), leastNameWidth)
	runs := m.runs()
	for i, run := range runs {
		value := strong.Text(" " + formatReading(tag, m.reading(run, tag)))
		if len(runs) > 1 {
			value.Style = runColor(i).Bold
		}
		if i > 0 && area.Width(values...)+area.Width(value) > room {
			break
		}
		values = append(values, value)
	}
	return values
}

func formatReading(tag string, value float64) string {
	switch tag {
	case protocol.TagSPS:
		return format.Compact(value)
	case protocol.TagRating:
		return format.Rating(value)
	}
	return format.Number(value)
}

// chartName returns a chart's name. A tag that is too long for a width is split into its last
// part and the group before that.
func (m *model) chartName(area screen.Area, tag string, width int) (name, group string) {
	if l, known := looks[tag]; known && m.page != metricsPage {
		return l.title, ""
	}
	if area.TextWidth(tag) <= width {
		return tag, ""
	}
	cut := strings.LastIndex(tag, "/") + 1
	return area.Shorten(tag[cut:], width), tag[:cut]
}
