package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// metricsTags returns the tags that match the filter. Agents' tags share their team's chart,
// unless the filter asks for them.
func (m *model) metricsTags() []string {
	agentsApart := strings.Contains(strings.ToLower(m.filter), "agent")
	return slices.DeleteFunc(m.allTags(), func(tag string) bool {
		teamTag, ofAgent := protocol.TeamTag(tag)
		onTeamChart := ofAgent && !agentsApart && m.logged(teamTag)
		return onTeamChart || !m.matches(tag)
	})
}

// drawMetrics shows as many charts as are legible, a screenful at a time.
func (m *model) drawMetrics(body screen.Area) {
	tags := m.metricsTags()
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
		adviceAt := line.Pad(1).PrintRight(0, muted.Text("/agent gives each its own charts"))
		legend, _ := line.SplitX(adviceAt)
		legend.Print(0, 0, agentLegend(legend, agents, nil)...)
	}

	columns, rows := metricsGrid(body, len(tags))
	perScreen := columns * rows
	first := clamp(m.charts.selected, 0, len(tags)-1) / perScreen * perScreen
	allRows := (len(tags) + columns - 1) / columns
	first = min(first, (allRows-rows)*columns) // The last screenful is full too.
	shown := tags[first:min(first+perScreen, len(tags))]
	for i, tag := range shown {
		m.drawChart(body.Tile(i%columns, i/columns, columns, rows), tag, m.charts.selected == first+i)
	}
	if len(shown) < len(tags) {
		position := fmt.Sprintf(" %d-%d of %d · ↑ ↓ for more ", first+1, first+len(shown), len(tags))
		body.Pad(2).PrintRight(body.H-1, muted.Text(position))
	}
}

// metricsGrid returns the fullest legible grid, or a smaller and squarer one if there are few charts.
func metricsGrid(body screen.Area, charts int) (columns, rows int) {
	const leastChartWidth, leastChartHeight = 38, 6
	columns = clamp(body.W/leastChartWidth, 1, charts)
	for columns > 2 && (columns-1)*(columns-1) >= charts {
		columns--
	}
	rowsForAll := (charts + columns - 1) / columns
	return columns, clamp(body.H/leastChartHeight, 1, rowsForAll)
}
