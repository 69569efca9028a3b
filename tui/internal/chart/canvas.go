// Package chart draws curves and scenes in braille dots.
package chart

import (
	"math"
	"math/bits"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

// A cell is two dots wide and four high.
const (
	dotsAcross = 2
	dotsDown   = 4
)

var dotBits = [dotsDown][dotsAcross]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// pen is what dots are drawn with. A cell has one style, so a pen of a higher
// layer wipes a lower one's dots from the cell.
type pen struct {
	style screen.Style
	layer uint8
}

type dots struct {
	bits uint8
	pen
}

// canvas is an area as a field of dots, with y downwards.
type canvas struct {
	area          screen.Area
	width, height int
	cells         []dots
}

func newCanvas(area screen.Area) *canvas {
	return &canvas{area, area.W * dotsAcross, area.H * dotsDown, make([]dots, area.W*area.H)}
}

func (c *canvas) dot(x, y int, p pen) {
	if x < 0 || x >= c.width || y < 0 || y >= c.height {
		return
	}
	cell := &c.cells[y/dotsDown*c.area.W+x/dotsAcross]
	if p.layer > cell.layer {
		cell.bits = 0
	}
	if p.layer >= cell.layer {
		cell.bits, cell.pen = cell.bits|dotBits[y%dotsDown][x%dotsAcross], p
	}
}

// line joins two dots, which must be near the canvas.
func (c *canvas) line(x0, y0, x1, y1 int, p pen) {
	steps := max(x1-x0, x0-x1, y1-y0, y0-y1, 1)
	for i := range steps + 1 {
		t := float64(i) / float64(steps)
		c.dot(x0+round(t*float64(x1-x0)), y0+round(t*float64(y1-y0)), p)
	}
}

func round(x float64) int { return int(math.Round(x)) }

// flush draws the cells that have dots.
func (c *canvas) flush() {
	for i, cell := range c.cells {
		r := 0x2800 + rune(cell.bits)
		if c.area.ASCII() {
			r = nearestASCII(cell)
		}
		if cell.bits != 0 {
			c.area.Set(i%c.area.W, i/c.area.W, r, cell.style)
		}
	}
}

func nearestASCII(cell dots) rune {
	first, last := dotsDown, 0
	for y, row := range &dotBits {
		if cell.bits&(row[0]|row[1]) != 0 {
			first, last = min(first, y), y
		}
	}
	switch {
	case cell.style.Faint:
		return '.'
	case bits.OnesCount8(cell.bits) > 6:
		return '#'
	case last-first > 1:
		return '|'
	}
	return rune(`""---__`[first+last])
}
