package tui

import (
	"math"
	"slices"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/tui/internal/chart"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// drawChart draws a tag's curves in a box.
func (m *model) drawChart(area screen.Area, tag string, isSelected bool) {
	c := chart.Chart{
		Curves:  m.curves(tag),
		XMax:    m.xMax(),
		Seconds: m.charts.byTime,
		Log:     m.charts.log,
		Bursts:  hasBursts(tag),
		Cursor:  math.NaN(),
	}
	if m.charts.cursor != noCursor {
		c.Cursor = m.charts.cursor * c.XMax
	}
	if m.run != nil {
		roomy := area.W >= 45 && area.H >= 10
		m.addJournalEvents(&c, roomy)
	}

	frame := border
	if isSelected {
		frame = accent
	}
	title, footer := m.chartCaptions(area, tag, isSelected)
	c.Draw(area.Box(frame, title...))
	area.Row(area.H-1).Pad(1).Print(0, 0, footer...)
}

// curves returns a curve for each agent of a team, or else for each run, with the first on top.
func (m *model) curves(tag string) []chart.Curve {
	if m.showsAllRates(tag) {
		return m.rateCurves()
	}
	curves := m.agentCurves(tag)
	if curves == nil {
		curves = m.runCurves(tag)
	}
	if m.run != nil && tag == protocol.TagReturn {
		evaluations := m.charts.curve(m.run, protocol.TagEvalReturn, screen.Green)
		evaluations.Symbol = "◆"
		curves = append(curves, evaluations)
	}
	return curves
}

func (m *model) runCurves(tag string) (curves []chart.Curve) {
	runs := m.runs()
	for i, run := range slices.Backward(runs) {
		curve := m.charts.curve(run, m.tagFor(run, tag), colorOf(tag))
		if len(runs) > 1 {
			curve.Color = runColor(i)
			curve.Label = runLabel(i).Text
			curve.Extremes = m.charts.smoothing() == 0 // Grey dots do not say whose they are.
		}
		curves = append(curves, curve)
	}
	return curves
}

func colorOf(tag string) screen.Color {
	if l, known := looks[tag]; known {
		return l.color
	}
	return sectionColors[sectionOf(tag)]
}

// addJournalEvents adds the run's edits to a chart. A roomy one also gets their text, and the checkpoints.
func (m *model) addJournalEvents(c *chart.Chart, roomy bool) {
	for i := range m.run.Journal {
		e := &m.run.Journal[i]
		if e.Superseded {
			continue
		}
		x := m.charts.x(m.run, float64(e.Step))
		switch {
		case e.Kind == protocol.NoteEdit && roomy:
			c.Rules = append(c.Rules, chart.Event{X: x, Label: caution.Text(e.Text)})
		case e.Kind == protocol.NoteEdit:
			c.Rules = append(c.Rules, chart.Event{X: x, Label: caution.Text("")})
		case e.Kind == protocol.NoteCheckpoint && roomy:
			c.Markers = append(c.Markers, chart.Event{X: x, Label: border.Text("▴")})
		}
	}
}
