package chart

import (
	"image"
	"math"
	"slices"
)

// labelRules labels the newest rules, each beside its line and as low as it hides no curve.
func (p *plot) labelRules(rules []Event) {
	const mostLabels = 4
	for _, rule := range slices.Backward(rules[max(len(rules)-mostLabels, 0):]) {
		if rule.Label.Text != "" {
			p.labelRule(rule)
		}
	}
}

func (p *plot) labelRule(rule Event) {
	column := p.x.column(rule.X)
	width := p.area.Width(rule.Label)
	for y := p.area.H - 1; y >= 0; y-- {
		for _, x := range [...]int{column + 1, column - width} {
			if p.isFree(x, y, width) {
				p.print(x, y, rule.Label)
				return
			}
		}
	}
}

// labelCurves puts labels at the curves' ends, except where two would touch and read as one number.
func (p *plot) labelCurves(traces []trace) {
	var taken []image.Rectangle
	for _, t := range slices.Backward(traces) {
		if t.Label == "" || len(t.columns) == 0 {
			continue
		}
		end := t.columns[len(t.columns)-1]
		if math.IsNaN(end.line) {
			continue
		}
		width := p.area.TextWidth(t.Label)
		x := min(end.x/dotsAcross+1, p.area.W-width)
		y := round(end.line) / dotsDown
		place := image.Rect(x, y, x+width+1, y+1)
		if !slices.ContainsFunc(taken, place.Overlaps) {
			p.print(x, y, t.Color.Bold.Text(t.Label))
			taken = append(taken, place)
		}
	}
}
