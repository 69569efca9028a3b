package chart

import (
	"cmp"
	"math"
	"slices"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

// offScale is a value that lies beyond the top or the bottom of a plot.
type offScale struct {
	column int
	value  float64
	// distance is how many dots beyond the edge it lies.
	distance float64
	color    screen.Color
}

// markOffScale draws arrows along the top and the bottom where values lie beyond them.
func (p *plot) markOffScale(traces []trace) {
	const slack = 0.5 // Up to this many dots out, a value rounds to the edge.
	var above, below []offScale
	for _, t := range traces {
		for _, c := range t.columns {
			if c.values.empty() {
				continue
			}
			if distance := -p.y.dot(c.values.high); distance > slack {
				above = append(above, offScale{c.x / dotsAcross, c.values.high, distance, t.Color})
			}
			distance := p.y.dot(c.values.low) - float64(p.height-1)
			if math.IsNaN(distance) { // A logarithmic scale never gets down to zero.
				distance = math.Inf(1)
			}
			if distance > slack {
				below = append(below, offScale{c.x / dotsAcross, c.values.low, distance, t.Color})
			}
		}
	}
	p.drawArrows(0, "↑", above)
	p.drawArrows(p.area.H-1, "↓", below)
}

// drawArrows draws bold arrows for the values that are nearly as far out as the furthest, and faint
// ones for the rest, so that a real spike stands out among ordinary outliers.
func (p *plot) drawArrows(y int, arrow string, values []offScale) {
	const boldShare = 0.25 // of the furthest distance
	if len(values) == 0 {
		return
	}
	furthest := slices.MaxFunc(values, func(a, b offScale) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(b.value, a.value))
	})
	bold := make([]bool, p.area.W+1)
	for _, v := range values {
		switch {
		case v.distance >= boldShare*furthest.distance:
			p.print(v.column, y, v.color.Bold.Text(arrow))
			bold[v.column] = true
		case !bold[v.column]:
			p.print(v.column, y, v.color.Faint.Text(arrow))
		}
	}
	p.labelArrow(y, furthest, bold)
}

// labelArrow writes a value beside the run of bold arrows that it belongs to. If that would hide
// another, it tries the next line inwards.
func (p *plot) labelArrow(y int, v offScale, bold []bool) {
	first, last := v.column, v.column
	for first > 0 && bold[first-1] {
		first--
	}
	for last < p.area.W && bold[last+1] {
		last++
	}
	label := format.Compact(v.value)
	for _, x := range [...]int{last + 1, first - len(label)} {
		if x >= 0 && x+len(label) <= p.area.W && !slices.Contains(bold[x:x+len(label)], true) {
			p.print(x, y, v.color.Normal.Text(label))
			return
		}
	}
	inwards := y - 1
	if y == 0 {
		inwards = 1
	}
	x := max(min(v.column, p.area.W-len(label)), 0)
	if inwards < p.area.H && p.isFree(x, inwards, len(label)) {
		p.print(x, inwards, v.color.Normal.Text(label))
	}
}
