// Package video takes pictures of environments, and makes GIFs and MP4s of them.
// Frames are encoded as they come, so memory does not grow with a video's length.
package video

import (
	"errors"
	"fmt"
	"image"

	"golang.org/x/image/draw"

	"github.com/ppotui/ppotui/envs"
)

// renderer is an environment that makes its own frames, as Gymnasium's do. A
// frame is opaque, and valid until the next call.
type renderer interface {
	Render() (*image.RGBA, error)
}

// Camera takes pictures of one environment. They all have the first one's size.
type Camera struct {
	env    envs.Env
	most   image.Point
	scene  envs.Scene
	frame  *image.RGBA
	scaler draw.Scaler
}

// NewCamera returns a camera whose pictures fit a size in pixels. A scene fills
// it, and an environment's own frames keep their shape and are never enlarged.
func NewCamera(env envs.Env, most image.Point) *Camera { return &Camera{env: env, most: most} }

// Shoot returns the environment as it stands, in a picture that the next call
// overwrites. An error's text is meant to follow the environment's name.
func (c *Camera) Shoot() (*image.RGBA, error) {
	switch env := c.env.(type) {
	case envs.Drawer:
		if c.frame == nil {
			c.frame = image.NewRGBA(image.Rectangle{Max: c.most})
		}
		c.scene.Shapes = c.scene.Shapes[:0]
		env.Draw(&c.scene)
		drawScene(c.frame, &c.scene)
	case renderer:
		rendered, err := env.Render()
		if err != nil {
			return nil, fmt.Errorf("could not be rendered: %w", err)
		}
		if rendered == nil || rendered.Rect.Empty() {
			return nil, errors.New("rendered an empty frame")
		}
		c.shrink(rendered)
	default:
		return nil, errors.New("has no picture: it does not implement envs.Drawer")
	}
	return c.frame, nil
}

func (c *Camera) shrink(rendered *image.RGBA) {
	from := rendered.Rect.Size()
	if c.frame == nil {
		to := Fit(from, image.Pt(min(from.X, c.most.X), min(from.Y, c.most.Y)))
		c.frame = image.NewRGBA(image.Rectangle{Max: to})
		c.scaler = draw.BiLinear.NewScaler(to.X, to.Y, from.X, from.Y)
	}
	if from == c.frame.Rect.Size() {
		draw.Draw(c.frame, c.frame.Rect, rendered, rendered.Rect.Min, draw.Src)
	} else {
		c.scaler.Scale(c.frame, c.frame.Rect, rendered, rendered.Rect, draw.Src, nil)
	}
}

// Fit returns the largest size with the aspect ratio of shape that fits in room. Each side is at least one pixel.
func Fit(shape, room image.Point) image.Point {
	if shape.X*room.Y > room.X*shape.Y {
		return image.Pt(max(room.X, 1), max(shape.Y*room.X/shape.X, 1))
	}
	return image.Pt(max(shape.X*room.Y/shape.Y, 1), max(room.Y, 1))
}
