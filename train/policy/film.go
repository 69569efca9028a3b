package policy

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"

	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/internal/video"
)

// shortestFrame, in seconds, keeps a video near 30 frames a second at most.
const shortestFrame = 0.03

// Filmer makes videos of an evaluation's episodes. It plays them again,
// so that nothing that drawing does can change a return.
type Filmer struct {
	player  *Player
	camera  *video.Camera
	options EvalOptions
}

// NewFilmer returns a filmer, which the caller must close, or says why the
// environment cannot be filmed. Its pictures fit a size in pixels.
func (p *Policy) NewFilmer(o EvalOptions, size image.Point) (*Filmer, error) {
	player, err := p.newPlayerFor(o)
	if err != nil {
		return nil, err
	}
	f := &Filmer{player, video.NewCamera(player.Env, size), o}
	if err := f.takeTestPicture(); err != nil {
		player.Close()
		return nil, err
	}
	return f, nil
}

// takeTestPicture finds out whether the environment can be drawn.
func (f *Filmer) takeTestPicture() (err error) {
	defer Recover(&err)
	if err := f.player.Begin(f.options.Seed, 0); err != nil {
		return err
	}
	if _, err := f.player.takePicture(f.camera); err != nil {
		return usage.Errorf("%w", err)
	}
	return nil
}

// takePicture takes one with a camera on the player's environment.
func (p *Player) takePicture(camera *video.Camera) (_ *image.RGBA, err error) {
	defer Recover(&err)
	picture, err := camera.Shoot()
	if err != nil {
		return nil, fmt.Errorf("%s %w", p.policy.Config.Env, err)
	}
	return picture, nil
}

// Film adds the episodes to a video, one after another and at real speed, with
// the first and the last moment of each. It stops early once enough, if that is
// not nil, says so of the steps filmed, and it returns their number.
func (f *Filmer) Film(ctx context.Context, out video.Encoder, enough func(steps int) bool) (steps int, err error) {
	defer Recover(&err)
	player := f.player
	stepSeconds := player.policy.secondsPerStep()
	stepsPerFrame := math.Ceil(shortestFrame / stepSeconds)
	addFrame := func() error {
		picture, err := player.takePicture(f.camera)
		if err != nil {
			return err
		}
		return out.Add(picture, stepsPerFrame*stepSeconds)
	}

	for episode := range f.options.Episodes {
		if err := player.Begin(f.options.Seed, episode); err != nil {
			return steps, err
		}
		if err := addFrame(); err != nil {
			return steps, err
		}
		for !player.Ended() {
			steps++
			if err := cmp.Or(player.Act(), ctx.Err()); err != nil {
				return steps, err
			}
			if enough != nil && enough(steps) {
				return steps, addFrame()
			}
			if player.Length%int(stepsPerFrame) != 0 && !player.Ended() {
				continue
			}
			if err := addFrame(); err != nil {
				return steps, err
			}
		}
	}
	return steps, nil
}

// Close releases the environment.
func (f *Filmer) Close() { f.player.Close() }
