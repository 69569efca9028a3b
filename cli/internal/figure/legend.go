package figure

import (
	"cmp"
	"image/color"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	sampleWidth vg.Length = 18
	sampleGap   vg.Length = 4
	entryGap    vg.Length = 12
)

// legend stands below the panels, in as many rows as it needs.
type legend struct {
	style  text.Style
	rows   []legendRow
	height vg.Length
}

type legendRow struct {
	entries       []entry
	width, height vg.Length
}

type entry struct {
	label string
	// line has no width in the entry for the dots.
	line  draw.LineStyle
	width vg.Length
}

// entries returns one for each name that some panel has.
func (f *Figure) entries() (entries []entry) {
	var curves []Curve
	var references []Reference
	for _, panel := range f.Panels {
		curves = append(curves, panel.Curves...)
		references = append(references, panel.References...)
	}
	hasDots := slices.ContainsFunc(curves, func(c Curve) bool { return c.Evaluation != nil })
	hasThinLines := slices.ContainsFunc(curves, Curve.isPartial)

	slices.SortFunc(curves, func(a, b Curve) int { return cmp.Compare(a.Style, b.Style) })
	for _, c := range slices.CompactFunc(curves, func(a, b Curve) bool { return a.Style == b.Style }) {
		entries = append(entries, entry{label: c.Name, line: curveStyle(c.Style)})
	}
	if hasDots {
		entries = append(entries, entry{label: "Final evaluation"})
	}
	if hasThinLines {
		entries = append(entries, entry{label: "Fewer runs", line: draw.LineStyle{Color: grey, Width: thinWidth}})
	}
	slices.SortFunc(references, func(a, b Reference) int { return cmp.Compare(a.Style, b.Style) })
	for _, r := range slices.CompactFunc(references, func(a, b Reference) bool { return a.Style == b.Style }) {
		entries = append(entries, entry{label: r.Name, line: referenceStyle(r.Style)})
	}
	return entries
}

func (f *Figure) newLegend(t *typesetter, width vg.Length) legend {
	l := legend{style: text.Style{Color: color.Black, YAlign: text.YTop}}
	t.restyle(&l.style, labelSize)
	for _, e := range f.entries() {
		e.label = t.wrap(e.label, labelSize, width-sampleWidth-sampleGap)
		e.width = sampleWidth + sampleGap + l.style.Width(e.label)
		if len(l.rows) == 0 || l.rows[len(l.rows)-1].width+entryGap+e.width > width {
			l.rows = append(l.rows, legendRow{width: -entryGap})
		}
		row := &l.rows[len(l.rows)-1]
		row.entries = append(row.entries, e)
		row.width += entryGap + e.width
		row.height = max(row.height, l.style.Height(e.label)+2)
	}
	for _, row := range l.rows {
		l.height += row.height
	}
	return l
}

// draw puts the legend at the bottom of a canvas. Its rows start together, and the widest is centred.
func (l *legend) draw(canvas draw.Canvas) {
	var width vg.Length
	for _, row := range l.rows {
		width = max(width, row.width)
	}
	descent := l.style.FontExtents().Descent
	top := canvas.Min.Y + l.height
	for _, row := range l.rows {
		x := canvas.Center().X - width/2
		middle := top - 0.6*labelSize
		for _, e := range row.entries {
			if e.line.Width > 0 {
				canvas.StrokeLine2(e.line, x, middle, x+sampleWidth, middle)
			} else {
				drawDot(canvas, grey, vg.Point{X: x + sampleWidth - sampleGap, Y: middle})
			}
			canvas.FillText(l.style, vg.Point{X: x + sampleWidth + sampleGap, Y: top + descent}, e.label)
			x += e.width + entryGap
		}
		top -= row.height
	}
}
