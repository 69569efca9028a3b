package tui

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/chart"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// agentColors start with those that agents have in the built-in tasks' scenes.
var agentColors = [...]screen.Color{
	screen.Blue, screen.Purple, screen.Red, screen.Green, screen.Amber, screen.Teal, screen.Pink, screen.Olive,
}

// agents returns those that have their own curve on a team's chart. There are
// none where colours tell runs apart, or where there are more agents than colours.
func (m *model) agents(tag string) (agents []int) {
	runs := m.runs()
	if len(runs) != 1 || runs[0].Curves[protocol.AgentTag(len(agentColors), protocol.TagReturn)] != nil {
		return nil
	}
	for agent := range agentColors {
		if runs[0].Curves[protocol.AgentTag(agent, tag)] != nil {
			agents = append(agents, agent)
		}
	}
	return agents
}

// agentCurves returns the agents' curves, with the first agent's on top.
func (m *model) agentCurves(tag string) (curves []chart.Curve) {
	for _, agent := range slices.Backward(m.agents(tag)) {
		curve := m.charts.curve(m.runs()[0], protocol.AgentTag(agent, tag), agentColors[agent])
		curve.Label = "#" + strconv.Itoa(agent)
		curves = append(curves, curve)
	}
	return curves
}

// agentValues returns each agent's reading, in its colour.
func (m *model) agentValues(tag string) (values []screen.Span) {
	for _, agent := range m.agents(tag) {
		value := m.reading(m.runs()[0], protocol.AgentTag(agent, tag))
		values = append(values, agentColors[agent].Normal.Text(" "+format.Number(value)))
	}
	return values
}

// agentLegend returns as full a legend as fits a line, with values if there are any.
func agentLegend(line screen.Area, agents []int, values []screen.Span) (legend []screen.Span) {
	longestFirst := []struct {
		name   string
		values bool
	}{{" ━ agent %d", true}, {" ━ #%d", true}, {" ━ agent %d", false}, {" ━#%d", false}}
	for _, form := range longestFirst {
		legend = nil
		for i, agent := range agents {
			legend = append(legend, agentColors[agent].Normal.Text(fmt.Sprintf(form.name, agent)))
			if form.values && values != nil {
				legend = append(legend, muted.Text(":"), plain.Text(values[i].Text))
			}
			legend = append(legend, plain.Text(" "))
		}
		if line.Width(legend...) <= line.W {
			break
		}
	}
	return legend
}
