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
}

// DrawScene draws a scene as large as fits. A braille dot is about square.
func DrawScene(area screen.Area, scene *envs.Scene) {
	c := newCanvas(area)
	size := image.Pt(c.width, c.height)
	for capsule := range video.Project(scene, size) {
		color := sceneColors[int(capsule.Color)%len(sceneColors)]
		p := pen{style: color.Normal, layer: faintLayer + 1}
		capsule.Near(max(capsule.Radius, 0.5), size, func(x, y int, _ float64) { c.dot(x, y, p) })
	}
	c.flush()
}
