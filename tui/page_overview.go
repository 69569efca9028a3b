package tui

import (
	"slices"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

const chartsPerRow = 4

// headlineTags are those that only some runs have, and that then go under the return.
var headlineTags = []string{protocol.TagTrackingError, protocol.TagFalls, protocol.TagSuccess, protocol.TagDivergence}

// overviewCharts is the tags of the Overview's one to three large charts, and of its rows of small ones.
type overviewCharts struct{ large, small []string }

func (c overviewCharts) all() []string { return slices.Concat(c.large, c.small) }

func (m *model) overviewCharts() overviewCharts {
	const heightForTwoRows = 48
	c := overviewCharts{
		large: []string{m.returnTag()},
		small: []string{protocol.TagKL, protocol.TagClipFraction, protocol.TagExplainedVariance, protocol.TagSPS},
	}
	if m.height >= heightForTwoRows {
		c.small = append(c.small, protocol.TagLength, protocol.TagEntropy, valueLossTag, learningRateTag)
	}
	if m.sweep != nil && !slices.Contains([]string{"", protocol.TagReturn, protocol.TagRating}, m.sweep.Curve) {
		c.large = []string{m.sweep.Curve, m.returnTag()}
		return c
	}
	if m.showsSelfPlay() {
		c.large = append(c.large, winRateTag)
	}
	displaced := []string{protocol.TagClipFraction, protocol.TagExplainedVariance, protocol.TagSPS}
	for _, tag := range headlineTags {
		switch {
		case !m.logged(tag):
		case len(c.large) == 1 || tag == protocol.TagFalls: // The falls stand beside the tracking error.
			c.large = append(c.large, tag)
		default: // No more fit under the return.
			c.small[slices.Index(c.small, displaced[0])] = tag
			displaced = displaced[1:]
		}
	}
	if m.run == nil && m.sweep == nil {
		return m.withLoggedTags(c)
	}
	return c
}

// withLoggedTags gives the charts that would be empty to tags that the runs do have, since
// another trainer's logs may have few of ours, or none.
func (m *model) withLoggedTags(wanted overviewCharts) overviewCharts {
	logged := m.allTags()
	if len(logged) == 0 {
		return wanted
	}
	// The well-known tags get the first chance, and the rest keep their order.
	isKnown := func(tag string) bool { return looks[tag].title != "" }
	known := slices.DeleteFunc(slices.Clone(logged), func(tag string) bool { return !isKnown(tag) })
	unknown := slices.DeleteFunc(slices.Clone(logged), isKnown)

	large := wanted.large
	if !m.logged(m.returnTag()) {
		large = slices.Compact(slices.Concat(logged[:1], large[1:]))
	}
	var small []string
	for _, tag := range slices.Concat(wanted.small, known, unknown) {
		shown := slices.Contains(large, tag) || slices.Contains(small, tag)
		if !shown && m.logged(tag) && len(small) < len(wanted.small) {
			small = append(small, tag)
		}
	}
	return overviewCharts{large: large, small: small}
}

func (m *model) drawOverview(body screen.Area) {
	const leastSmallHeight, leastSecondHeight = 5, 4
	charts := m.overviewCharts()
	tags := charts.all()
	draw := func(area screen.Area, i int) { m.drawChart(area, tags[i], m.charts.selected == i) }

	rows := (len(charts.small) + chartsPerRow - 1) / chartsPerRow
	columns := min(len(charts.small), chartsPerRow)
	smallHeight := max(body.H/(2+rows), leastSmallHeight)
	top, bottom := body.SplitY(body.H - rows*smallHeight)
	for i := range charts.small {
		draw(bottom.Tile(i%columns, i/columns, columns, rows), len(charts.large)+i)
	}

	sideWidth := clamp(top.W*3/10, 30, 50)
	if m.sweep != nil { // Its curves are named by their settings.
		sideWidth = clamp(top.W*2/5, 30, 70)
	}
	main, side := top.SplitX(top.W - sideWidth)
	if len(charts.large) > 1 {
		var below screen.Area
		secondHeight := max(main.H*2/5, leastSecondHeight)
		if m.showsAllRates(charts.large[1]) { // Three curves need the room.
			secondHeight = (main.H + 1) / 2
		}
		main, below = main.SplitY(main.H - secondHeight)
		for i := range charts.large[1:] {
			draw(below.Tile(i, 0, len(charts.large)-1, 1), 1+i)
		}
	}
	draw(main, 0)
	m.drawPanels(side, tags[0])
}

// drawPanels draws the boxes beside the largest chart, whose tag the legend reads.
func (m *model) drawPanels(side screen.Area, tag string) {
	const heightForNetwork, borders = 30, 2
	if m.run == nil {
		m.drawLegend(side, tag)
		return
	}
	var box screen.Area
	if len(m.others) > 0 {
		box, side = side.SplitY(min(len(m.runs())+borders, side.H/3))
		m.drawLegend(box, tag)
	}
	if network := m.run.Network(); network != "" && m.height >= heightForNetwork {
		box, side = side.SplitY(min(side.Pad(2).Lines(network)+borders, side.H/3))
		box.Box(border, plain.Text("Network")).Pad(1).Wrap(0, plain.Text(network))
	}
	box, side = side.SplitY(side.H - m.healthHeight(side))
	m.drawHyperparameters(box)
	m.drawHealth(side)
}
