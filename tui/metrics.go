package tui

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// tags returns the tags of the page's charts.
func (m *model) tags() []string {
	if m.page == overviewPage {
		return m.overviewTags()
	}
	// Agents' tags share their team's chart, unless the filter asks for them.
	all, apart := m.allTags(), strings.Contains(strings.ToLower(m.filter), "agent")
	return slices.DeleteFunc(slices.Clone(all), func(tag string) bool {
		team, agents := protocol.TeamTag(tag)
		return !m.matches(tag) || agents && !apart && slices.Contains(all, team)
	})
}

// allTags returns every run's tags by name, with our main groups first.
func (m *model) allTags() []string {
	var tags []string
	for _, run := range m.runs() {
		tags = slices.AppendSeq(tags, maps.Keys(run.Curves))
	}
	rank := func(tag string) uint { // Other groups wrap round to last.
		group, _, _ := strings.Cut(tag, "/")
		return uint(slices.Index([]string{"charts", "losses", "env", "eval"}, group))
	}
	slices.SortFunc(tags, func(a, b string) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
	})
	return slices.Compact(tags)
}

// matches reports whether text holds every word of the filter, in any case.
func (m *model) matches(text string) bool {
	text = strings.ToLower(text)
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(m.filter)), func(word string) bool { return !strings.Contains(text, word) })
}

// drawMetrics shows as many charts as are legible, a screenful at a time.
func (m *model) drawMetrics(body screen.Area) {
	const leastChartWidth, leastChartHeight = 38, 6
	tags := m.tags()
	if len(tags) == 0 {
		text := "no data yet"
		if m.filter != "" {
			text = "no tag matches the filter; esc clears it"
		}
		body.PrintCenter(body.H/2, muted.Text(text))
		return
	}
	if agents := m.agents(protocol.TagReturn); agents != nil {
		var line screen.Area
		line, body = body.SplitY(1)
		legend, _ := line.SplitX(line.Pad(1).PrintRight(0, muted.Text("/agent gives each its own charts")))
		legend.Print(0, 0, agentLegend(legend, agents, nil)...)
	}
	columns := clamp(body.W/leastChartWidth, 1, len(tags))
	for columns > 2 && (columns-1)*(columns-1) >= len(tags) {
		columns--
	}
	rows := clamp(body.H/leastChartHeight, 1, (len(tags)+columns-1)/columns)
	first := clamp(m.charts.selected, 0, len(tags)-1) / (columns * rows) * (columns * rows)
	end := min(first+columns*rows, len(tags))
	for i := first; i < end; i++ {
		m.drawChart(body.Tile((i-first)%columns, (i-first)/columns, columns, rows), tags[i], m.charts.selected == i)
	}
	if end-first < len(tags) {
		body.Pad(2).PrintRight(body.H-1, muted.Text(fmt.Sprintf(" %d-%d of %d · ↑ ↓ for more ", first+1, end, len(tags))))
	}
}
