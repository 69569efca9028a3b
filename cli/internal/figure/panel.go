package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// plot returns the panel's axes and data, without any labels.
func (panel *Panel) plot(t *typesetter) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.Padding = 3
	t.restyle(&p.Title.TextStyle, titleSize)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		t.restyle(&axis.Label.TextStyle, labelSize)
		t.restyle(&axis.Tick.Label, tickSize)
		axis.Label.Padding = 2
		axis.Padding = 0
		axis.Tick.Length = 2.5
	}
	p.X.Tick.Marker = plot.TickerFunc(stepTicks)
	p.Y.Tick.Marker = plot.TickerFunc(valueTicks)
	p.Add(panel)
	return p
}

// DataRange implements [plot.DataRanger].
func (panel *Panel) DataRange() (xmin, xmax, ymin, ymax float64) {
	xmax = 1
	var values []float64
	for _, curve := range panel.Curves {
		points := curve.Points
		if curve.Evaluation != nil {
			points = append(slices.Clip(points), *curve.Evaluation)
		}
		for _, p := range points {
			xmax = max(xmax, p.Step)
			values = append(values, p.Value, p.Low, p.High)
		}
	}
	for _, reference := range panel.References {
		values = append(values, reference.Value)
	}
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return 0, xmax, 0, 1
	}

	ymin, ymax = slices.Min(values), slices.Max(values)
	padding := 0.05 * (ymax - ymin)
	size := max(-ymin, ymax)
	switch {
	case size < 1e-100:
		padding = 1
	case padding < 1e-7*size: // It is flat, but for rounding.
		padding = 0.05 * size
	}
	return 0, 1.03 * xmax, ymin - padding, ymax + padding
}

// Plot implements [plot.Plotter]. No band covers a line, and no line a dot. The first curve is on top.
func (panel *Panel) Plot(canvas draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&canvas)
	a := area{canvas, x, y}
	for _, tick := range valueTicks(p.Y.Min, p.Y.Max) {
		a.drawLevel(gridStyle, tick.Value)
	}
	for _, curve := range panel.Curves {
		a.drawBand(curve)
	}
	for _, reference := range panel.References {
		a.drawLevel(referenceStyle(reference.Style), reference.Value)
	}
	for _, curve := range slices.Backward(panel.Curves) {
		a.drawLine(curve)
	}
	for _, curve := range slices.Backward(panel.Curves) {
		if curve.Evaluation != nil {
			drawDot(canvas, curveStyle(curve.Style).Color, a.at(curve.Evaluation.Step, curve.Evaluation.Value))
		}
	}
}

// area is the canvas within a panel's axes.
type area struct {
	draw.Canvas
	x, y func(float64) vg.Length
}

func (a area) at(step, value float64) vg.Point { return vg.Point{X: a.x(step), Y: a.y(value)} }

func (a area) drawLevel(style draw.LineStyle, value float64) {
	a.StrokeLine2(style, a.Min.X, a.y(value), a.Max.X, a.y(value))
}

func (a area) drawBand(curve Curve) {
	for _, stretch := range stretches(curve.Points, func(p Point) bool { return !math.IsNaN(p.Low) }) {
		var outline []vg.Point
		for _, p := range stretch {
			outline = append(outline, a.at(p.Step, p.High))
		}
		for _, p := range slices.Backward(stretch) {
			outline = append(outline, a.at(p.Step, p.Low))
		}
		a.FillPolygon(bandColour(curve.Style), outline)
	}
}

func (a area) drawLine(curve Curve) {
	style := curveStyle(curve.Style)
	if len(curve.Points) == 1 {
		drawDot(a.Canvas, style.Color, a.at(curve.Points[0].Step, curve.Points[0].Value))
		return
	}
	if curve.isPartial() {
		thin := style
		thin.Width = thinWidth
		a.stroke(thin, curve.Points)
	}
	for _, stretch := range stretches(curve.Points, func(p Point) bool { return !p.Partial }) {
		a.stroke(style, stretch)
	}
}

func (c Curve) isPartial() bool {
	return slices.ContainsFunc(c.Points, func(p Point) bool { return p.Partial })
}

func (a area) stroke(style draw.LineStyle, points []Point) {
	line := make([]vg.Point, len(points))
	for i, p := range points {
		line[i] = a.at(p.Step, p.Value)
	}
	a.StrokeLines(style, line)
}

// stretches returns each unbroken series of points of which something holds.
func stretches(points []Point, holds func(Point) bool) (all [][]Point) {
	start := 0
	for end := range len(points) + 1 {
		if end < len(points) && holds(points[end]) {
			continue
		}
		if end > start {
			all = append(all, points[start:end])
		}
		start = end + 1
	}
	return all
}

// drawDot draws a dot with a white rim, which sets it off from any line beneath.
func drawDot(canvas draw.Canvas, colour color.Color, at vg.Point) {
	canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: color.White, Radius: 2.6, Shape: draw.CircleGlyph{}}, at)
	canvas.DrawGlyphNoClip(draw.GlyphStyle{Color: colour, Radius: 2.1, Shape: draw.CircleGlyph{}}, at)
}
