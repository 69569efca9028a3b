package chart

import (
	"math"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

// plot is the part of a chart that lies within its axes.
type plot struct {
	*canvas
	x xAxis
	y yAxis
}

// heldDot is [yAxis.dot], held to the plot's edges.
func (p *plot) heldDot(value float64) float64 {
	return min(max(p.y.dot(value), 0), float64(p.height-1))
}

// column is the points of a curve that share a column of dots.
type column struct {
	x int
	// line is how many dots below the top the smoothed curve lies, or NaN.
	line   float64
	values interval
	broken bool
}

// columns gathers a curve's points by column. It smooths them once they are held to the plot,
// because a huge spike would otherwise lift the line off the scale long after it has passed.
func (p *plot) columns(curve *Curve) []column {
	columns := make([]column, 0, min(len(curve.Points), p.width))
	var smoothedSum, smoothedWeight float64
	var columnSum, columnCount float64
	for _, point := range curve.Points {
		x := p.x.dot(point.X)
		if len(columns) == 0 || columns[len(columns)-1].x != x {
			columns = append(columns, column{x: x, line: math.NaN(), values: emptyInterval()})
			columnSum, columnCount = 0, 0
		}
		c := &columns[len(columns)-1]
		c.broken = c.broken || point.Broken
		if !math.IsNaN(point.Y) {
			c.values = c.values.with(point.Low).with(point.High)
		}
		if y := p.heldDot(point.Y); !math.IsNaN(y) {
			smoothedSum = curve.Smoothing*smoothedSum + y
			smoothedWeight = curve.Smoothing*smoothedWeight + 1
			columnSum += smoothedSum / smoothedWeight
			columnCount++
			c.line = columnSum / columnCount
		}
	}
	return columns
}

// trace is a curve as it falls on a plot.
type trace struct {
	*Curve
	columns []column
}

func (p *plot) trace(curves []Curve) []trace {
	traces := make([]trace, len(curves))
	for i := range curves {
		traces[i] = trace{&curves[i], p.columns(&curves[i])}
	}
	return traces
}

func (p *plot) drawCurves(traces []trace) {
	for i, t := range traces {
		if t.Extremes {
			p.drawExtremes(t.columns)
		}
		if t.Symbol == "" {
			p.drawLine(t.columns, pen{style: t.Color.Normal, layer: faintLayer + 1 + i})
		}
	}
	p.flush()
	for _, t := range traces {
		if t.Symbol != "" {
			p.drawSymbols(t)
		}
	}
}

func (p *plot) drawLine(columns []column, ink pen) {
	for i, c := range columns {
		if math.IsNaN(c.line) {
			continue
		}
		from := c
		if i > 0 && !c.broken && !columns[i-1].broken && !math.IsNaN(columns[i-1].line) {
			from = columns[i-1]
		}
		p.line(from.x, round(from.line), c.x, round(c.line), ink)
	}
}

// drawExtremes draws single dots, since a band between them would have far more ink than the
// line has. Dots close to the line would only blur it.
func (p *plot) drawExtremes(columns []column) {
	const leastDistance = 2 // dots
	faint := pen{style: screen.Grey.Faint, layer: faintLayer}
	for _, c := range columns {
		for _, value := range [...]float64{c.values.low, c.values.high} {
			if y := p.heldDot(value); math.Abs(y-c.line) >= leastDistance {
				p.dot(c.x, round(y), faint)
			}
		}
	}
}

func (p *plot) drawSymbols(t trace) {
	for _, c := range t.columns {
		if !math.IsNaN(c.line) {
			p.print(c.x/dotsAcross, round(c.line)/dotsDown, t.Color.Normal.Text(t.Symbol))
		}
	}
}
