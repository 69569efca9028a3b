package chart

import (
	"image"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/video"
	"github.com/ppotui/ppotui/tui/internal/screen"
)

var sceneColors = [...]screen.Color{
	envs.Grey: screen.Grey, envs.Blue: screen.Blue, envs.Green: screen.Green,
	envs.Yellow: screen.Amber, envs.Red: screen.Red, envs.Purple: screen.Purple,
	envs.Teal: screen.Teal, envs.Plain: screen.Default,
}

// deepestShade is that of the faintest shape to be drawn.
const deepestShade = 0.6

// DrawScene draws a scene as large as fits. A braille dot is about square.
func DrawScene(area screen.Area, scene *envs.Scene) {
	c := newCanvas(area)
	size := image.Pt(c.width, c.height)
	for figure := range video.Project(scene, size) {
		if figure.Shade <= deepestShade {
			c.drawFigure(&figure, size)
		}
	}
	c.flush()
}

func (c *canvas) drawFigure(figure *video.Figure, size image.Point) {
	color := sceneColors[int(figure.Color)%len(sceneColors)]
	p := pen{style: color.Normal, layer: faintLayer + 1}
	if figure.Color == envs.Grey && figure.Shade > 0 {
		p = pen{style: color.Faint, layer: faintLayer}
	}
	if !figure.IsPolygon() {
		figure.Radius = max(figure.Radius, 0.5)
		figure.Cover(0, size, func(x, y int, _ float64) { c.dot(x, y, p) })
		return
	}
	// A shaded face has an edge, and within it only some of its dots.
	figure.Cover(0.25, size, func(x, y int, depth float64) {
		if depth < 0.75 || dither[y%2][x%2] >= figure.Shade {
			c.dot(x, y, p)
		} else {
			c.erase(x, y)
		}
	})
}

// dither holds the shade up to which each dot of a square of four is drawn.
var dither = [2][2]float64{{1, 0.15}, {0.15, 0.38}}
