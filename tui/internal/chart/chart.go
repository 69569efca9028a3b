package chart

import (
	"math"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

// Point is part of a curve. It may stand for many values, from Low to High, whose mean is Y.
type Point struct {
	X, Y, Low, High float64
	// Broken says that a value here was not finite, which leaves a gap. Y is NaN if none was finite.
	Broken bool
}

// Curve is points in order of X.
type Curve struct {
	Points []Point
	Color  screen.Color
	// Smoothing is the weight that the line gives to the past, from 0 to below 1.
	Smoothing float64
	// Extremes adds faint dots for the highest and the lowest value in each column.
	Extremes bool
	// Symbol, if not empty, is drawn at each point in place of a line.
	Symbol string
	// Label, if not empty, stands at the curve's end.
	Label string
}

// Event is something that happened at one place on the x axis.
type Event struct {
	X     float64
	Label screen.Span
}

// Chart is curves over steps or seconds, from 0 to XMax. Its scale fits the bulk of the values,
// and an arrow at the top or the bottom marks each place where a value is off it.
type Chart struct {
	// Later curves lie over earlier ones.
	Curves []Curve
	// Rules are dotted lines from top to bottom. Markers are symbols on the x axis.
	Rules, Markers []Event
	XMax           float64
	Seconds        bool
	// Log asks for a logarithmic scale, which covers every positive value.
	Log bool
	// Bursts says that the quantity can blow up for many updates in a row, as a loss can. Such a
	// burst is then off the scale once it is over, as a spike is.
	Bursts bool
	// Cursor is where a solid line stands, or NaN.
	Cursor float64
}

// leastHeightForXAxis is the fewest lines of which one can be spared for the x axis.
const leastHeightForXAxis = 7

var axisStyle = screen.Grey.Normal

// Draw draws the chart, with such axes as there is room for.
func (c *Chart) Draw(area screen.Area) {
	height := area.H
	if height >= leastHeightForXAxis {
		height--
	}
	top, axisLine := area.SplitY(height)
	y, ok := c.fitYAxis(height)
	if !ok {
		area.PrintCenter((area.H-1)/2, axisStyle.Text("no data yet"))
		return
	}
	gutter := y.draw(top)
	_, field := top.SplitX(gutter)
	x := unlabelledXAxis(c.XMax, field.W)
	if axisLine.H > 0 {
		x = labelledXAxis(c.XMax, field.W, c.Seconds)
	}

	p := plot{canvas: newCanvas(field), x: x, y: y}
	for _, rule := range c.Rules {
		field.Column(x.column(rule.X)).Fill("┊", rule.Label.Style)
	}
	if !math.IsNaN(c.Cursor) {
		field.Column(x.column(c.Cursor)).Fill("│", screen.Default.Normal)
	}
	traces := p.trace(c.Curves)
	p.drawCurves(traces)
	p.labelCurves(traces)
	p.markOffScale(traces)
	p.labelRules(c.Rules)

	for _, marker := range c.Markers {
		axisLine.Print(gutter+x.column(marker.X), 0, marker.Label)
	}
	x.draw(axisLine, gutter)
}

// fitYAxis reports false if there is no value to show.
func (c *Chart) fitYAxis(rows int) (yAxis, bool) {
	if c.Log {
		if decades := c.decades(); !decades.empty() {
			return newYAxis(decades, true, rows), true
		}
	}
	shown := emptyInterval()
	for _, curve := range c.Curves {
		shown = shown.union(bulk(curve.Points, c.Bursts))
	}
	if shown.empty() {
		return yAxis{}, false
	}
	return newYAxis(shown, false, rows), true
}

// decades returns the range of the logarithms of the positive values.
func (c *Chart) decades() interval {
	positive := interval{math.SmallestNonzeroFloat64, largestShown}
	values := emptyInterval()
	for _, curve := range c.Curves {
		values = values.union(rangeWithin(curve.Points, positive))
	}
	if values.empty() {
		return values
	}
	return interval{math.Log10(values.low), math.Log10(values.high)}
}
