package video

import (
	"image"
	"iter"
	"math"

	"github.com/ppotui/ppotui/envs"
)

type rgb [3]uint8

var (
	paper = rgb{22, 24, 29}
	inks  = [...]rgb{
		envs.Grey: {138, 144, 156}, envs.Blue: {66, 150, 250}, envs.Green: {62, 196, 124},
		envs.Yellow: {244, 184, 64}, envs.Red: {238, 96, 96}, envs.Purple: {178, 124, 250},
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
	for c := range Project(scene, dst.Rect.Size()) {
		rim := 0.0
		if c.Radius >= leastRimmed && c.Color != envs.Grey {
			rim = 1 - rimShade
		}
		ink := inks[int(c.Color)%len(inks)]
		radius := max(c.Radius, lineRadius)
		// A pixel is covered by the share of it that lies within the edge.
		c.Near(radius+0.5, dst.Rect.Size(), func(x, y int, distance float64) {
			depth := radius + 0.5 - distance
			cover := min(depth, 1)
			shade := 1 - rim*min(max(rimWidth+1-depth, 0), 1)
			pixel := dst.Pix[y*dst.Stride+4*x:][:3]
			for i, was := range pixel {
				pixel[i] = uint8(float64(was) + cover*(shade*float64(ink[i])-float64(was)) + 0.5)
			}
		})
	}
}

// Capsule is a shape in pixels, with y downwards and a pixel's centre at whole coordinates.
type Capsule envs.Shape

// Project yields a scene's shapes as they lie in a picture of some size. It
// leaves out those that are nowhere, as after a simulation has diverged.
func Project(scene *envs.Scene, size image.Point) iter.Seq[Capsule] {
	width, height := float64(size.X), float64(size.Y)
	zoom := min(width/(scene.Max.X-scene.Min.X), height/(scene.Max.Y-scene.Min.Y))
	centerX, centerY := (scene.Min.X+scene.Max.X)/2, (scene.Min.Y+scene.Max.Y)/2
	place := func(p envs.Point) envs.Point {
		return envs.Point{X: width/2 + zoom*(p.X-centerX), Y: height/2 - zoom*(p.Y-centerY)}
	}
	return func(yield func(Capsule) bool) {
		for _, s := range scene.Shapes {
			c := Capsule{place(s.From), place(s.To), zoom * s.Radius, s.Color}
			const farthest = 1e100 // Its square is finite.
			extent := math.Abs(c.From.X) + math.Abs(c.From.Y) + math.Abs(c.To.X) + math.Abs(c.To.Y) + math.Abs(c.Radius)
			if math.IsNaN(extent) || extent >= farthest {
				continue
			}
			if !yield(c) {
				return
			}
		}
	}
}

// Near visits the pixels of a picture that are within reach of the capsule's segment.
func (c Capsule) Near(reach float64, size image.Point, visit func(x, y int, distance float64)) {
	span := func(a, b float64, size int) (first, end int) {
		return int(min(max(min(a, b)-reach, 0), float64(size))), int(min(max(max(a, b)+reach+1, 0), float64(size)))
	}
	unit := func(t float64) float64 { return min(max(t, 0), 1) }
	dx, dy := c.To.X-c.From.X, c.To.Y-c.From.Y
	perLength2 := 1 / max(dx*dx+dy*dy, 1e-12)
	top, bottom := span(c.From.Y, c.To.Y, size.Y)
	for y := top; y < bottom; y++ {
		// Only the stretch from t0 to t1 comes near this row, so a long slanting line is cheap.
		py := float64(y) - c.From.Y
		t0, t1 := 0.0, 1.0
		if dy != 0 {
			t0, t1 = unit((py-reach)/dy), unit((py+reach)/dy)
		}
		left, right := span(c.From.X+t0*dx, c.From.X+t1*dx, size.X)
		for x := left; x < right; x++ {
			px := float64(x) - c.From.X
			t := unit((px*dx + py*dy) * perLength2)
			if ex, ey := px-t*dx, py-t*dy; ex*ex+ey*ey <= reach*reach {
				visit(x, y, math.Sqrt(ex*ex+ey*ey))
			}
		}
	}
}
