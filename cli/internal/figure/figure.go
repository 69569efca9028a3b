// Package figure draws curves with intervals at the size of a paper's page, as PDF, SVG and PNG.
package figure

import (
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A figure is as wide as one column of a two-column paper, or as both.
const (
	columnWidth = 3.25 * vg.Inch
	pageWidth   = 6.75 * vg.Inch
	margin      = vg.Length(3)
	panelGap    = vg.Length(7)
)

// Figure is some panels above one legend.
type Figure struct {
	Panels []Panel
}

// Panel is one pair of axes, with steps across.
type Panel struct {
	Title, YLabel string
	Curves        []Curve
	References    []Reference
}

// Curve is a line in a band.
type Curve struct {
	Name string
	// Style numbers its colour and dashes, from 0.
	Style  int
	Points []Point
	// Evaluation, if not nil, is drawn as a dot.
	Evaluation *Point
}

// Point is a value with its interval, whose ends are NaN if it has none.
type Point struct {
	Step, Value, Low, High float64
	// Partial says that only some of the runs cover the step. The line is thin there.
	Partial bool
}

// Reference is a level to compare with.
type Reference struct {
	Name string
	// Style numbers its dashes, from 0.
	Style int
	Value float64
}

// layout is a figure that is ready to draw.
type layout struct {
	width, height vg.Length
	plots         [][]*plot.Plot
	legend        legend
}

// columns returns how many panels stand side by side.
func (f *Figure) columns() int {
	const most = 5
	if len(f.Panels) <= 3 {
		return len(f.Panels)
	}
	return min(int(math.Ceil(math.Sqrt(float64(len(f.Panels))))), most)
}

func (f *Figure) layOut(t *typesetter) layout {
	columns := f.columns()
	l := layout{width: pageWidth}
	if columns == 1 {
		l.width = columnWidth
	}
	panelWidth := (l.width - 2*margin - panelGap*vg.Length(columns-1)) / vg.Length(columns)
	panelHeight := 0.5*panelWidth + 0.6*vg.Inch
	const axisRoom = 0.4 * vg.Inch

	titleLines := 1
	for i, panel := range f.Panels {
		if i%columns == 0 {
			l.plots = append(l.plots, make([]*plot.Plot, columns))
		}
		p := panel.plot(t)
		p.Title.Text = t.wrap(panel.Title, titleSize, panelWidth-2*margin)
		titleLines = max(titleLines, strings.Count(p.Title.Text, "\n")+1)
		if i%columns == 0 || panel.YLabel != f.Panels[i-1].YLabel {
			p.Y.Label.Text = t.wrap(panel.YLabel, labelSize, panelHeight-axisRoom)
		}
		if i/columns == (len(f.Panels)-1)/columns {
			p.X.Label.Text = "Steps"
		}
		l.plots[i/columns][i%columns] = p
	}
	panelHeight += vg.Length(titleLines-1) * lineSpacing * titleSize

	l.legend = f.newLegend(t, l.width-2*margin)
	l.height = vg.Length(len(l.plots))*(panelHeight+panelGap) + l.legend.height + 2*margin
	return l
}

func (l *layout) draw(canvas draw.Canvas) {
	canvas = draw.Crop(canvas, margin, -margin, margin, -margin)
	l.legend.draw(canvas)
	tiles := draw.Tiles{Rows: len(l.plots), Cols: len(l.plots[0]), PadX: panelGap, PadY: panelGap}
	places := plot.Align(l.plots, tiles, draw.Crop(canvas, 0, 0, l.legend.height+panelGap/2, 0))
	for row, plots := range l.plots {
		for column, p := range plots {
			if p != nil {
				drawPlot(p, places[row][column])
			}
		}
	}
}

// drawPlot centres the title over the data, as far as there is room. gonum/plot would count the axis too.
func drawPlot(p *plot.Plot, canvas draw.Canvas) {
	title, style := p.Title.Text, p.Title.TextStyle
	data := p.DataCanvas(canvas)
	x := min(data.Center().X, canvas.Max.X-style.Width(title)/2)
	if title != "" {
		room := style.Height(title) + p.Title.Padding
		canvas.FillText(style, vg.Point{X: x, Y: data.Max.Y + room + style.FontExtents().Descent}, title)
		canvas.Max.Y -= room
	}
	p.Title.Text = ""
	p.Draw(canvas)
}
