package chart

import (
	"math"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

// DrawDisc draws a disc, or only its rim, that stops just short of an area's edges.
func DrawDisc(area screen.Area, isHollow bool, style *screen.Style) {
	const gap, rimShare = 0.5, 0.3
	c := newCanvas(area)
	outer := float64(min(c.width, c.height))/2 - gap
	inner := 0.0
	if isHollow {
		inner = outer * (1 - rimShare)
	}
	for y := range c.height {
		for x := range c.width {
			distance := math.Hypot(float64(2*x+1-c.width), float64(2*y+1-c.height)) / 2
			if inner <= distance && distance <= outer {
				c.dot(x, y, pen{style: style})
			}
		}
	}
	c.flush()
}
