package figure

import (
	"image/color"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// The sizes of text, in points.
const (
	titleSize vg.Length = 8.5
	labelSize vg.Length = 8
	tickSize  vg.Length = 7
)

// palette is Okabe and Ito's, which colour-blind readers can tell apart. Its yellow is too faint for a line.
var palette = [...]color.NRGBA{
	{R: 0x00, G: 0x72, B: 0xb2, A: 0xff},
	{R: 0xe6, G: 0x9f, B: 0x00, A: 0xff},
	{R: 0x00, G: 0x9e, B: 0x73, A: 0xff},
	{R: 0xcc, G: 0x79, B: 0xa7, A: 0xff},
	{R: 0xd5, G: 0x5e, B: 0x00, A: 0xff},
	{R: 0x56, G: 0xb4, B: 0xe9, A: 0xff},
	{R: 0x00, G: 0x00, B: 0x00, A: 0xff},
}

// thinWidth is that of a curve where only some runs cover it.
const thinWidth = 0.4

// grey is for what belongs to no one curve.
var grey = color.Gray{Y: 0x60}

var gridStyle = draw.LineStyle{Color: color.Gray{Y: 0xe6}, Width: 0.4}

// curveStyle goes through the palette with solid lines, and then again with each pattern of dashes.
func curveStyle(n int) draw.LineStyle {
	style := draw.LineStyle{Color: palette[n%len(palette)], Width: 1.2}
	if round := n / len(palette); round > 0 {
		style.Dashes = dashAndDots(round - 1)
	}
	return style
}

func bandColour(n int) color.Color {
	colour := palette[n%len(palette)]
	colour.A = 0x30
	return colour
}

func referenceStyle(n int) draw.LineStyle {
	style := draw.LineStyle{Color: grey, Width: 0.7, Dashes: []vg.Length{1, 2}}
	if n > 0 {
		style.Dashes = dashAndDots(n - 1)
	}
	return style
}

func dashAndDots(dots int) []vg.Length {
	pattern := []vg.Length{4, 2.2}
	for range dots {
		pattern = append(pattern, 0.8, 2.2)
	}
	return pattern
}
