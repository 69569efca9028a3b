package testenv

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
)

// painter is a script that makes its own frames, as a Gymnasium environment does:
// 960×480, with ten times the episode's step for their red. Each adds 1 to later
// rewards, as a real renderer may use up an environment's random numbers.
type painter struct {
	*script
	render string
	frame  *image.RGBA
}

func (p *painter) Render() (*image.RGBA, error) {
	p.reward++
	if p.frame == nil {
		p.frame = image.NewRGBA(image.Rect(0, 0, 960, 480))
	}
	switch {
	case p.render == "error" && p.state.T > 1:
		return nil, errors.New("the painter failed")
	case p.render == "panic":
		panic("the painter panicked")
	case p.render == "noise":
		p.frame = image.NewRGBA(image.Rect(0, 0, 480, 320))
		noise := rand.NewChaCha8([32]byte{byte(p.state.Lifetime)})
		_, _ = noise.Read(p.frame.Pix) // It never fails.
	default:
		red := color.RGBA{R: uint8(10 * p.state.T), A: 0xff}
		draw.Draw(p.frame, p.frame.Rect, image.NewUniform(red), image.Point{}, draw.Src)
	}
	return p.frame, nil
}
