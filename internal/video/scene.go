package video

import (
	"image"

	"github.com/ppotui/ppotui/envs"
)

type rgb [3]uint8

var (
	paper = rgb{22, 24, 29}
	inks  = [...]rgb{
		envs.Grey: {138, 144, 156}, envs.Blue: {66, 150, 250}, envs.Green: {62, 196, 124},
		envs.Yellow: {244, 184, 64}, envs.Red: {238, 96, 96}, envs.Purple: {178, 124, 250},
		envs.Teal: {64, 200, 208}, envs.Plain: {226, 230, 238},
	}
)

// These are in pixels.
const (
	lineRadius = 0.7
	// A coloured shape of some size gets a darker rim, which tells it from
	// another of its colour behind it.
	rimWidth, leastRimmed = 1.25, 3
	rimShade              = 0.6
)

// drawScene draws a scene as large as fits, with smooth edges.
func drawScene(dst *image.RGBA, scene *envs.Scene) {
	copy(dst.Pix, []uint8{paper[0], paper[1], paper[2], 0xff})
	for filled := 4; filled < len(dst.Pix); filled *= 2 {
		copy(dst.Pix[filled:], dst.Pix[:filled])
	}
	for f := range Project(scene, dst.Rect.Size()) {
		drawFigure(dst, &f)
	}
}

func drawFigure(dst *image.RGBA, f *Figure) {
	rim := 0.0
	if (f.Radius >= leastRimmed || f.IsPolygon()) && f.Color != envs.Grey {
		rim = 1 - rimShade
	}
	var ink [3]float64
	for i, full := range inks[int(f.Color)%len(inks)] {
		ink[i] = float64(full) + f.Shade*(float64(paper[i])-float64(full))
	}
	solid := rgb{uint8(ink[0] + 0.5), uint8(ink[1] + 0.5), uint8(ink[2] + 0.5)}
	f.Radius = max(f.Radius, lineRadius)
	f.Cover(0.5, dst.Rect.Size(), func(x, y int, depth float64) {
		pixel := (*rgb)(dst.Pix[y*dst.Stride+4*x:])
		if depth >= rimWidth+0.5 {
			*pixel = solid
			return
		}
		// A pixel is covered by the share of it that lies within the edge.
		cover := min(depth+0.5, 1)
		brightness := 1 - rim*min(rimWidth+0.5-depth, 1)
		for i, was := range pixel {
			pixel[i] = uint8(float64(was) + cover*(brightness*ink[i]-float64(was)) + 0.5)
		}
	})
}
