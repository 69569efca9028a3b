package chart

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/tui/screen"
)

var sceneColors = [...]screen.Color{
	envs.Grey: screen.Grey, envs.Blue: screen.Blue, envs.Green: screen.Green,
	envs.Yellow: screen.Amber, envs.Red: screen.Red, envs.Purple: screen.Purple,
}

// DrawScene draws a scene as large as fits. A braille dot is about square.
func DrawScene(area screen.Area, scene *envs.Scene) {
	c := newCanvas(area)
	zoom := min(float64(c.width)/(scene.Max.X-scene.Min.X), float64(c.height)/(scene.Max.Y-scene.Min.Y))
	toDots := func(p envs.Point) (x, y float64) {
		return float64(c.width)/2 + zoom*(p.X-(scene.Min.X+scene.Max.X)/2), float64(c.height)/2 - zoom*(p.Y-(scene.Min.Y+scene.Max.Y)/2)
	}
	for _, shape := range scene.Shapes {
		x0, y0 := toDots(shape.From)
		x1, y1 := toDots(shape.To)
		c.capsule(x0, y0, x1, y1, max(zoom*shape.Radius, 0.5), pen{style: screen.Style{Color: sceneColors[int(shape.Color)%len(sceneColors)]}})
	}
	c.flush()
}

// capsule sets the dots within a radius of a segment, which may lie anywhere.
func (c *canvas) capsule(x0, y0, x1, y1, radius float64, p pen) {
	if sum := x0 + y0 + x1 + y1 + radius; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return
	}
	bound := func(v float64, size int) int { return int(min(max(v, 0), float64(size))) }
	dx, dy := x1-x0, y1-y0
	length2 := max(dx*dx+dy*dy, 1e-12)
	for y := bound(min(y0, y1)-radius, c.height); y < bound(max(y0, y1)+radius+1, c.height); y++ {
		for x := bound(min(x0, x1)-radius, c.width); x < bound(max(x0, x1)+radius+1, c.width); x++ {
			px, py := float64(x)-x0, float64(y)-y0
			t := min(max((px*dx+py*dy)/length2, 0), 1)
			if px, py = px-t*dx, py-t*dy; px*px+py*py <= radius*radius {
				c.dot(x, y, p)
			}
		}
	}
}
