// Package view draws robots in three dimensions, as the flat shapes of an [envs.Scene].
package view

import (
	"math"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/envs/internal/physics"
)

type vec = physics.Vec

// Camera is a way to look at a point.
type Camera struct {
	// With both angles 0 it looks along y, with x to the right. The azimuth takes
	// it round towards +x, and the elevation upwards.
	Azimuth, Elevation float64
	// Distance is from that point. With 0, the picture has no perspective.
	Distance float64
	// Min and Max bound the picture, in metres from that point.
	Min, Max envs.Point
}

// Canvas adds what a camera sees to a scene. Each call draws over the earlier ones.
type Canvas struct {
	scene    *envs.Scene
	distance float64
	focus    vec
	// These are unit vectors. back points from the focus to the camera.
	right, up, back vec
}

// Aim points the camera at a focus, and gives a scene its view.
func (c *Camera) Aim(scene *envs.Scene, focus vec) *Canvas {
	scene.Min, scene.Max = c.Min, c.Max
	sin, cos := math.Sincos(c.Azimuth)
	rise, level := math.Sincos(c.Elevation)
	right := vec{X: cos, Y: sin}
	back := vec{X: sin * level, Y: -cos * level, Z: rise}
	return &Canvas{scene: scene, distance: c.Distance, focus: focus, right: right, up: back.Cross(right), back: back}
}

// nearness returns how much nearer to the camera a point is than the focus.
func (c *Canvas) nearness(p vec) float64 { return p.Sub(c.focus).Dot(c.back) }

// zoom returns how much perspective enlarges what is at a point. It is NaN behind
// the camera, and a scene's shapes that are nowhere are not shown.
func (c *Canvas) zoom(p vec) float64 {
	nearness := c.nearness(p)
	switch {
	case c.distance == 0:
		return 1
	case nearness < c.distance:
		return c.distance / (c.distance - nearness)
	}
	return math.NaN()
}

// towardsCamera returns the unit vector from a point to the camera.
func (c *Canvas) towardsCamera(p vec) vec {
	if c.distance == 0 {
		return c.back
	}
	return c.focus.Plus(c.distance, c.back).Sub(p).Unit()
}

func (c *Canvas) project(p vec) envs.Point {
	offset, zoom := p.Sub(c.focus), c.zoom(p)
	return envs.Point{X: zoom * offset.Dot(c.right), Y: zoom * offset.Dot(c.up)}
}

func (c *Canvas) projectAll(points []vec) []envs.Point {
	projected := make([]envs.Point, len(points))
	for i, p := range points {
		projected[i] = c.project(p)
	}
	return projected
}

// paint is a shape's colour and its shade.
type paint struct {
	color envs.Color
	shade float64
}

// Line draws a thin line.
func (c *Canvas) Line(from, to vec, color envs.Color) { c.capsule(from, to, 0, paint{color: color}) }

func (c *Canvas) capsule(from, to vec, radius float64, p paint) {
	c.scene.Shapes = append(c.scene.Shapes, envs.Shape{
		From:   c.project(from),
		To:     c.project(to),
		Radius: radius * c.zoom(from.Add(to).Scale(0.5)),
		Color:  p.color,
		Shade:  p.shade,
	})
}

// polygon draws a flat convex one, whose corners are in order.
func (c *Canvas) polygon(corners []vec, p paint) { c.fill(c.projectAll(corners), p) }

// silhouette draws the convex hull of some points.
func (c *Canvas) silhouette(points []vec, p paint) { c.fill(convexHull(c.projectAll(points)), p) }

func (c *Canvas) fill(corners []envs.Point, p paint) {
	if len(corners) >= 3 {
		polygon := &envs.Polygon{Corners: corners}
		c.scene.Shapes = append(c.scene.Shapes, envs.Shape{Polygon: polygon, Color: p.color, Shade: p.shade})
	}
}
