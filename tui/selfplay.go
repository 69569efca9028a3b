package tui

import (
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/tui/internal/chart"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// The rates of games against the pool of past selves.
const (
	winRateTag  = protocol.SelfPlayGroup + protocol.WinRate
	drawRateTag = protocol.SelfPlayGroup + protocol.DrawRate
	lossRateTag = protocol.SelfPlayGroup + protocol.LossRate

	evalWinRateTag = protocol.EvalGroup + protocol.WinRate
)

// gameTags are what a self-play run is judged by, in the order of the Metrics page.
var gameTags = slices.Concat(
	[]string{protocol.TagRating}, protocol.RateTags(protocol.SelfPlayGroup), protocol.RateTags(protocol.EvalGroup))

// results are the curves of the chart of all three rates.
var results = [...]struct{ tag, word, label string }{
	{winRateTag, "won", "W"}, {drawRateTag, "drew", "D"}, {lossRateTag, "lost", "L"},
}

// showsSelfPlay reports whether the steered run trains by self-play, or else every watched one that has a return.
func (m *model) showsSelfPlay() bool {
	if m.run != nil {
		return m.run.Status.Timeline.Now.SelfPlay
	}
	hasOnlyAReturn := func(run *history.Run) bool {
		return run.Curves[protocol.TagRating] == nil && run.Curves[protocol.TagReturn] != nil
	}
	return m.logged(protocol.TagRating) && !slices.ContainsFunc(m.others, hasOnlyAReturn)
}

// showsAllRates reports whether a chart has the draws and the losses beside the wins. It cannot where colours
// tell runs apart.
func (m *model) showsAllRates(tag string) bool {
	return tag == winRateTag && m.page == overviewPage && len(m.runs()) == 1
}

// rateCurves returns the three rates' curves, with the wins on top.
func (m *model) rateCurves() (curves []chart.Curve) {
	for _, result := range slices.Backward(results[:]) {
		curve := m.charts.curve(m.runs()[0], result.tag, colorOf(result.tag))
		curve.Label = result.label
		curve.Extremes = m.charts.smoothing() == 0 // Grey dots do not say whose they are.
		curves = append(curves, curve)
	}
	return curves
}

// ratesTitle is the title and the legend of the chart of all three rates.
func (m *model) ratesTitle(box screen.Area) []screen.Span {
	title := spans(plain, "Against past selves")
	for _, result := range results {
		rate := m.reading(m.runs()[0], result.tag)
		title = append(title, colorOf(result.tag).Normal.Text(" "+result.word), strong.Text(" "+format.Share(rate)))
	}
	if box.Width(title...)+titleMargins > box.W {
		title[0].Text = "Games"
	}
	return title
}
