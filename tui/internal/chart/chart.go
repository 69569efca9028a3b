package chart

import (
	"image"
	"math"
	"slices"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// Point is part of a curve. It may stand for many values, from Low to High.
type Point struct {
	X, Y, Low, High float64
	// Broken says that a value here was not finite, which leaves a gap.
	Broken bool
}

// Curve is points in order of X.
type Curve struct {
	Points []Point
	Color  screen.Color
	// Spread also draws each point's range, faintly, so that no spike is lost.
	Spread bool
	// Label, if not empty, stands at the curve's end.
	Label string
}

// Marker is a symbol at a point, or on the x axis if Y is NaN.
type Marker struct {
	X, Y   float64
	Symbol rune
	Style  screen.Style
}

// Rule is a dotted line from top to bottom.
type Rule struct {
	X     float64
	Label screen.Span
}

// Chart is curves over steps or seconds, from 0 to XMax.
type Chart struct {
	// Later curves lie over earlier ones.
	Curves  []Curve
	Markers []Marker
	Rules   []Rule
	XMax    float64
	Seconds bool
	Log     bool
	// Floor is the lowest that the scale needs to go, unless it is 0.
	Floor float64
	// Cursor is where a solid line stands, or NaN.
	Cursor float64
}

// Draw draws the chart, with such axes as there is room for.
func (c *Chart) Draw(area screen.Area) {
	muted := screen.Style{Color: screen.Grey}
	plot, below := area, area.Row(area.H)
	if area.H >= 7 {
		plot, below = area.SplitY(area.H - 1)
	}
	y, ok := c.scale(c.Log, plot.H)
	if !ok {
		y, ok = c.scale(false, plot.H)
	}
	if !ok {
		area.PrintCenter((area.H-1)/2, muted.Text("no data yet"))
		return
	}
	gutter := drawYAxis(plot, y, muted)
	_, plot = plot.SplitX(gutter)
	_, below = below.SplitX(gutter)

	p := plotter{newCanvas(plot), y, c.XMax}
	for _, rule := range c.Rules {
		plot.Sub(p.x(rule.X)/dotsAcross, 0, 1, plot.H).Fill('┊', rule.Label.Style)
	}
	if !math.IsNaN(c.Cursor) {
		plot.Sub(p.x(c.Cursor)/dotsAcross, 0, 1, plot.H).Fill('│', screen.Style{})
	}
	for i := range c.Curves {
		p.curve(&c.Curves[i], uint8(min(i, 250))+2)
	}
	p.flush()
	c.annotate(p, below)
	c.drawXAxis(p, below, muted)
}

func (c *Chart) scale(log bool, rows int) (s scale, ok bool) {
	low, high := math.Inf(1), math.Inf(-1)
	include := func(value float64) {
		if v := transform(value, log); math.Abs(v) < 1e300 {
			low, high = min(low, v), max(high, v)
		}
	}
	for _, curve := range c.Curves {
		for _, p := range curve.Points {
			if include(p.Y); curve.Spread {
				include(p.Low)
				include(p.High)
			}
		}
	}
	for _, m := range c.Markers {
		include(m.Y)
	}
	if low > high {
		return s, false
	}
	if c.Floor != 0 && !log && high > c.Floor {
		low = max(low, c.Floor)
	}
	return newScale(low, high, log, min(rows/2, 10)), true
}

// drawYAxis returns the columns that it takes.
func drawYAxis(area screen.Area, y scale, style screen.Style) int {
	labels, width := make([]screen.Span, len(y.ticks)), 0
	for i, tick := range y.ticks {
		labels[i] = style.Text(format.Compact(tick))
		width = max(width, area.Width(labels[i]))
	}
	if area.W < width+8 {
		return 0
	}
	numbers, line := area.SplitX(width)
	line.Sub(0, 0, 1, line.H).Fill('│', style)
	for i, tick := range y.ticks {
		row := round((1-y.share(tick))*float64(area.H*dotsDown-1)) / dotsDown
		numbers.Row(row).Fill(' ', style)
		numbers.PrintRight(row, labels[i])
		line.Set(0, row, '┤', style)
	}
	return width + 1
}

func (c *Chart) drawXAxis(p plotter, area screen.Area, style screen.Style) {
	const columnsPerTick = 12
	step := max(roundStep(c.XMax/float64(max(area.W/columnsPerTick, 3))), 1)
	if c.Seconds && step > 10 {
		for _, round := range [...]float64{15, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21600, 43200, 86400} {
			if round >= step {
				step = round
				break
			}
		}
	}
	for tick, free := 0.0, 0; tick <= c.XMax; tick += step {
		label := style.Text(format.Compact(tick))
		if c.Seconds {
			label.Text = format.Clock(time.Duration(tick * float64(time.Second)))
		}
		width := area.Width(label)
		if x := max(min(p.x(tick)/dotsAcross-width/2, area.W-width), 0); x >= free {
			free = area.Print(x, 0, label) + 1
		}
	}
}

func (c *Chart) annotate(p plotter, axis screen.Area) {
	plot := p.area
	for _, m := range c.Markers {
		if y, ok := p.y(m.Y); ok {
			plot.Set(p.x(m.X)/dotsAcross, y/dotsDown, m.Symbol, m.Style)
		} else if math.IsNaN(m.Y) {
			axis.Set(p.x(m.X)/dotsAcross, 0, m.Symbol, m.Style)
		}
	}
	// The newest rules get labels, each on a line of its own from the bottom up.
	row := plot.H - 1
	for _, rule := range slices.Backward(c.Rules) {
		if rule.Label.Text == "" || row < plot.H*2/3 {
			break
		}
		x, width := p.x(rule.X)/dotsAcross+1, plot.Width(rule.Label)
		if x+width > plot.W {
			x = max(x-width-1, 0)
		}
		plot.Print(x, row, rule.Label)
		row--
	}
	var taken []image.Rectangle // Labels that touched would read as one number.
	for _, curve := range slices.Backward(c.Curves) {
		if len(curve.Points) == 0 || curve.Label == "" {
			continue
		}
		end, label := curve.Points[len(curve.Points)-1], screen.Style{Color: curve.Color, Bold: true}.Text(curve.Label)
		y, visible := p.y(end.Y)
		x, y := min(p.x(end.X)/dotsAcross+1, plot.W-plot.Width(label)), y/dotsDown
		if place := image.Rect(x, y, x+plot.Width(label)+1, y+1); visible && !slices.ContainsFunc(taken, place.Overlaps) {
			plot.Print(x, y, label)
			taken = append(taken, place)
		}
	}
}

// plotter maps a chart's values to dots.
type plotter struct {
	*canvas
	scale scale
	xMax  float64
}

func (p plotter) x(value float64) int {
	return round(min(max(value/p.xMax, 0), 1) * float64(p.width-1))
}

func (p plotter) y(value float64) (y int, ok bool) {
	share := p.scale.share(value)
	if math.IsNaN(share) {
		return 0, false
	}
	return round((1 - share) * float64(p.height-1)), true
}

// curve draws the mean of the points in each column of dots.
func (p plotter) curve(c *Curve, layer uint8) {
	line, spread := pen{screen.Style{Color: c.Color}, layer}, pen{screen.Style{Color: screen.Grey, Faint: true}, 1}
	var lastX, lastY int
	joined := false
	for points := c.Points; len(points) > 0; {
		x, column, count := p.x(points[0].X), Point{Low: math.Inf(1), High: math.Inf(-1)}, 0.0
		for ; len(points) > 0 && p.x(points[0].X) == x; points = points[1:] {
			next := &points[0]
			if column.Broken = column.Broken || next.Broken; !math.IsNaN(next.Y) {
				column.Y, count = column.Y+next.Y, count+1
				column.Low, column.High = min(column.Low, next.Low), max(column.High, next.High)
			}
		}
		y, visible := p.y(column.Y / count)
		if top, ok := p.y(column.High); ok && c.Spread && count > 0 {
			bottom, ok := p.y(column.Low)
			if !ok {
				bottom = p.height - 1
			}
			p.line(x, top, x, bottom, spread)
		}
		if !joined || column.Broken {
			lastX, lastY = x, y
		}
		if visible {
			p.line(lastX, lastY, x, y, line)
		}
		lastX, lastY, joined = x, y, visible && !column.Broken
	}
}
