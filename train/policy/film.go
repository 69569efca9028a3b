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

// Filmer makes videos of an evaluation's episodes. It plays them again in an
// environment of its own, so that nothing that drawing does can change a return.
type Filmer struct {
	player  *Player
	camera  *video.Camera
	options EvalOptions
}

// NewFilmer returns a filmer, which the caller must close, or says why the
// environment cannot be filmed. Its pictures fit a size in pixels.
func (p *Policy) NewFilmer(o EvalOptions, size image.Point) (*Filmer, error) {
	player, err := p.NewPlayer()
	if err != nil {
		return nil, err
	}
	player.Stochastic = o.Stochastic
	f := &Filmer{player, video.NewCamera(player.Env, size), o}
	if err := f.rehearse(); err != nil {
		player.Close()
		return nil, err
	}
	return f, nil
}

func (f *Filmer) rehearse() (err error) {
	defer Recover(&err)
	if err := f.player.Begin(f.options.Seed, 0); err != nil {
		return err
	}
	if _, err := f.player.shoot(f.camera); err != nil {
		return usage.Errorf("%w", err)
	}
	return nil
}

// shoot takes a picture with a camera on the player's environment.
func (p *Player) shoot(camera *video.Camera) (frame *image.RGBA, err error) {
	defer Recover(&err)
	if frame, err = camera.Shoot(); err != nil {
		err = fmt.Errorf("%s %w", p.policy.Config.Env, err)
	}
	return frame, err
}

// Film adds the episodes to a video, one after another and at real speed, with
// the first and the last moment of each. It stops early once enough, if that is
// not nil, says so of the steps filmed, and it returns their number.
func (f *Filmer) Film(ctx context.Context, out video.Encoder, enough func(steps int) bool) (steps int, err error) {
	defer Recover(&err)
	player := f.player
	stepSeconds := cmp.Or(player.policy.Spec.StepSeconds, defaultStepSeconds)
	stride := math.Ceil(shortestFrame / stepSeconds)
	add := func() error {
		frame, err := player.shoot(f.camera)
		if err != nil {
			return err
		}
		return out.Add(frame, stride*stepSeconds)
	}

	for episode, cut := 0, false; episode < f.options.Episodes && !cut && err == nil; episode++ {
		if err = player.Begin(f.options.Seed, episode); err == nil {
			err = add()
		}
		for err == nil && !player.Ended() && !cut {
			err = cmp.Or(player.Act(), ctx.Err())
			steps++
			cut = enough != nil && enough(steps)
			if err == nil && (player.Length%int(stride) == 0 || player.Ended() || cut) {
				err = add()
			}
		}
	}
	return steps, err
}

// Close releases the environment.
func (f *Filmer) Close() { f.player.Close() }
