// Package chart draws curves and scenes in braille dots.
package chart

import (
	"math"
	"math/bits"
	"slices"

	"github.com/ppotui/ppotui/tui/internal/screen"
)

// A cell is two dots wide and four high.
const (
	dotsAcross = 2
	dotsDown   = 4
)

// dotBits holds each dot's bit in a braille character.
var dotBits = [dotsDown][dotsAcross]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}

// braille holds the character for each set of dots, so that drawing one allocates nothing.
var braille = func() (characters [256]string) {
	for dots := range characters {
		characters[dots] = string('\u2800' + rune(dots))
	}
	return characters
}()

// faintLayer is the lowest layer, for what must not distract from the rest.
const faintLayer = 0

// pen is what dots are drawn with. A cell has one style, so a pen of a higher
// layer wipes a lower one's dots from the cell.
type pen struct {
	style *screen.Style
	layer int
}

type cell struct {
	dots uint8
	pen
	// hasText says that a symbol or a label stands here.
	hasText bool
}

// canvas is an area as a field of dots, with y downwards.
type canvas struct {
	area          screen.Area
	width, height int // in dots
	cells         []cell
}

func newCanvas(area screen.Area) *canvas {
	return &canvas{area: area, width: area.W * dotsAcross, height: area.H * dotsDown, cells: make([]cell, area.W*area.H)}
}

func (c *canvas) dot(x, y int, p pen) {
	if x < 0 || x >= c.width || y < 0 || y >= c.height {
		return
	}
	target := &c.cells[y/dotsDown*c.area.W+x/dotsAcross]
	if p.layer > target.layer {
		target.dots = 0
	}
	if p.layer >= target.layer {
		target.dots |= dotBits[y%dotsDown][x%dotsAcross]
		target.pen = p
	}
}

// erase takes away a dot, which must be on the canvas.
func (c *canvas) erase(x, y int) {
	c.cells[y/dotsDown*c.area.W+x/dotsAcross].dots &^= dotBits[y%dotsDown][x%dotsAcross]
}

// line joins two dots, which must be near the canvas.
func (c *canvas) line(x0, y0, x1, y1 int, p pen) {
	steps := max(x1-x0, x0-x1, y1-y0, y0-y1, 1)
	for i := range steps + 1 {
		t := float64(i) / float64(steps)
		c.dot(x0+round(t*float64(x1-x0)), y0+round(t*float64(y1-y0)), p)
	}
}

// print draws text over the dots, which must have been flushed.
func (c *canvas) print(x, y int, text screen.Span) {
	if y < 0 || y >= c.area.H {
		return
	}
	end := c.area.Print(x, y, text)
	for column := max(x, 0); column < min(end, c.area.W); column++ {
		c.cells[y*c.area.W+column].hasText = true
	}
}

// isFree reports whether some cells in a row lie on the canvas, and hold at most faint dots.
func (c *canvas) isFree(x, y, width int) bool {
	if x < 0 || x+width > c.area.W {
		return false
	}
	cells := c.cells[y*c.area.W+x:][:width]
	return !slices.ContainsFunc(cells, func(c cell) bool { return c.hasText || c.layer > faintLayer })
}

// round rounds halves down, with some slack. A tick lies midway between two dots, and a flat line
// at its value would otherwise waver between them.
func round(x float64) int { return int(math.Floor(x + 0.499)) }

// flush draws the cells that have dots.
func (c *canvas) flush() {
	for i, cell := range c.cells {
		if cell.dots == 0 {
			continue
		}
		symbol := braille[cell.dots]
		if c.area.ASCII() {
			symbol = cell.nearestASCII()
		}
		c.area.Set(i%c.area.W, i/c.area.W, symbol, cell.style)
	}
}

func (c cell) nearestASCII() string {
	top, bottom := dotsDown, 0
	for y, row := range &dotBits {
		if c.dots&(row[0]|row[1]) != 0 {
			top, bottom = min(top, y), y
		}
	}
	switch {
	case c.layer == faintLayer:
		return "."
	case bits.OnesCount8(c.dots) > 6:
		return "#"
	case bottom-top > 1:
		return "|"
	case top+bottom < 2:
		return `"`
	case top+bottom < 5:
		return "-"
	}
	return "_"
}
