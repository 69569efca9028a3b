package testenv

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
)

// painter is a script that makes its own frames, as a bridged environment does:
// 960×480, with ten times the episode's step for their red. Each adds 1 to later
// rewards, as a real renderer may use up an environment's random numbers.
type painter struct {
	*script
	render string
	frame  *image.RGBA
}

func (p *painter) Render() (*image.RGBA, error) {
	if p.reward++; p.frame == nil {
		p.frame = image.NewRGBA(image.Rect(0, 0, 960, 480))
	}
	switch {
	case p.render == "error" && p.state.T > 1:
		return nil, errors.New("the painter failed")
	case p.render == "panic":
		panic("the painter panicked")
	case p.render == "noise":
		p.frame = image.NewRGBA(image.Rect(0, 0, 480, 320))
		_, _ = rand.NewChaCha8([32]byte{byte(p.state.Lifetime)}).Read(p.frame.Pix) // It never fails.
	default:
		draw.Draw(p.frame, p.frame.Rect, image.NewUniform(color.RGBA{R: uint8(10 * p.state.T), A: 0xff}), image.Point{}, draw.Src)
	}
	return p.frame, nil
}
