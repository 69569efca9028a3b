package policy

import (
	"cmp"
	"context"
	"image"
	"slices"
	"time"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/traceback"
	"github.com/ppotui/ppotui/internal/video"
)

const (
	framePeriod = 100 * time.Millisecond
	// longestFrame is the most of an episode that may pass from one frame to the next.
	longestFrame = 500 * time.Millisecond
	// refreshPeriod is how often playback takes up the newest policy.
	refreshPeriod = 500 * time.Millisecond
	// restFrames is how long an episode's last moment stays in view, and resultFrames a game's.
	restFrames, resultFrames = 4, 20
	// defaultStepSeconds paces an environment that has no clock of its own, and defaultTurnSeconds
	// one whose agents take turns.
	defaultStepSeconds, defaultTurnSeconds = 0.05, 0.5
)

// pictureSize bounds the frames that cross the socket. It is more than the dots
// of a window of 160×60.
var pictureSize = image.Pt(320, 240)

// Snapshot is a copy of a policy, and the training step that it comes from.
type Snapshot struct {
	*Policy
	Step int64
}

// Play shows episodes at real speed until ctx ends. It asks latest for the policy
// again and again, which may take long, and changes to it even within an episode.
// An [envs.Driven] or [envs.Playable] environment follows the joystick.
func Play(
	ctx context.Context,
	latest func(context.Context) (Snapshot, error),
	joystick *protocol.Joystick,
	show func(*protocol.Frame),
) {
	first, err := latest(ctx)
	if err == nil {
		newer := make(chan Snapshot, 1)
		go refresh(ctx, latest, newer)
		err = play(ctx, first, newer, joystick, show)
	}
	if err != nil && ctx.Err() == nil {
		show(&protocol.Frame{Problem: traceback.Text(err)})
	}
}

func refresh(ctx context.Context, latest func(context.Context) (Snapshot, error), newer chan<- Snapshot) {
	for {
		select {
		case <-time.After(refreshPeriod):
		case <-ctx.Done():
			return
		}
		if s, err := latest(ctx); err == nil && len(newer) == 0 {
			newer <- s
		}
	}
}

// secondsPerStep returns how long a step takes when it is watched.
func (p *Policy) secondsPerStep() float64 {
	if p.Spec.Turns {
		return cmp.Or(p.Spec.StepSeconds, defaultTurnSeconds)
	}
	return cmp.Or(p.Spec.StepSeconds, defaultStepSeconds)
}

// draw gives a frame the environment's scene, or failing that its own picture.
func (p *Player) draw(frame *protocol.Frame, camera *video.Camera) error {
	if drawer, ok := p.Env.(envs.Drawer); ok {
		drawer.Draw(&frame.Scene)
		return nil
	}
	picture, err := p.takePicture(camera)
	if err != nil {
		return err
	}
	// The camera reuses its picture, and the viewer keeps this one.
	frame.Picture = &image.RGBA{Pix: slices.Clone(picture.Pix), Stride: picture.Stride, Rect: picture.Rect}
	return nil
}

// playback is a player that goes from episode to episode at real speed.
type playback struct {
	*Player
	driver      *driver
	stepSeconds float64
	// usualLimit is the time limit of an episode that nobody drives.
	usualLimit int
	// playable is nil unless the viewer can play against the policy.
	playable envs.Playable
	match    match

	episode int
	// stepsDue is how far the episode is behind the clock.
	stepsDue float64
	// framesAtEnd counts the frames that have shown the episode's last moment.
	framesAtEnd int
}

// beginEpisode takes the newest policy's seed, since a rollback can change it.
func (p *playback) beginEpisode() error {
	p.stepsDue, p.framesAtEnd = 0, 0
	if err := p.Begin(p.policy.Config.EvalSeed, p.episode); err != nil {
		return err
	}
	p.driver.restart()
	return nil
}

func (p *playback) beginNextEpisode() error {
	p.episode++
	return p.beginEpisode()
}

// drive passes on what the viewer asks for. There is no time limit meanwhile, and
// an episode that is handed back after its limit ends at once.
func (p *playback) drive(asked []float64) {
	p.driver.drive(asked)
	p.timeLimit = max(p.usualLimit, p.Length+1)
	if p.driver.isDriven {
		p.timeLimit = 0
	}
}

// advance moves on by the time that a frame took.
func (p *playback) advance(elapsed time.Duration) error {
	if p.match.played.IsOn() {
		return p.reply()
	}
	if p.Ended() {
		return p.rest()
	}
	// A slow renderer costs frames, and not speed.
	elapsed = min(max(elapsed, framePeriod), longestFrame)
	p.stepsDue += elapsed.Seconds() / p.stepSeconds
	for p.stepsDue >= 1 && !p.Ended() {
		if err := p.act(); err != nil {
			return err
		}
		p.driver.observe(p.stepSeconds)
		p.stepsDue--
	}
	return nil
}

// rest keeps an episode's end in view for a while, and then begins the next.
func (p *playback) rest() error {
	frames := restFrames
	if p.sides != nil {
		frames = resultFrames
	}
	p.framesAtEnd++
	if p.framesAtEnd < frames {
		return nil
	}
	return p.beginNextEpisode()
}

// act takes a step of a watched episode. A game of likeliest moves would be the same every time,
// so its moves are sampled, and a game of turns opens with a random one.
func (p *playback) act() error {
	isGame := p.sides != nil
	p.Stochastic = isGame
	if isGame && p.policy.Spec.Turns && p.Length == 0 {
		own := p.own
		p.own = NewMover(nil)
		defer func() { p.own = own }()
	}
	return p.Act()
}

// frame describes the present moment, with the policy of a training step.
func (p *playback) frame(step int64, camera *video.Camera) (frame *protocol.Frame, err error) {
	frame = &protocol.Frame{Step: step, Length: p.Length, Return: p.Return, Ended: p.Ended()}
	frame.Commands = slices.Clone(p.driver.commands)
	if p.sides != nil {
		frame.Game, err = p.describeGame()
	}
	if p.playable == nil {
		err = p.draw(frame, camera)
	}
	return frame, err
}

func play(
	ctx context.Context, current Snapshot, newer <-chan Snapshot, joystick *protocol.Joystick, show func(*protocol.Frame),
) (err error) {
	defer Recover(&err)
	player, err := current.NewPlayer()
	if err != nil {
		return err
	}
	defer player.Close()
	camera := video.NewCamera(player.Env, pictureSize)
	p := &playback{
		Player:      player,
		driver:      newDriver(player.Env),
		stepSeconds: current.secondsPerStep(),
		usualLimit:  player.timeLimit,
		playable:    playableOf(player.Env, current.Spec),
	}
	if err := p.beginEpisode(); err != nil {
		return err
	}

	ticker := time.NewTicker(framePeriod)
	defer ticker.Stop()
	for {
		began := time.Now()
		if err := p.takeUp(joystick.Match()); err != nil {
			return err
		}
		frame, err := p.frame(current.Step, camera)
		if err != nil {
			return err
		}
		show(frame)
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
		if len(newer) > 0 {
			current = <-newer
			p.Follow(current.Policy)
		}
		p.drive(joystick.Asked())
		if err := p.advance(time.Since(began)); err != nil {
			return err
		}
	}
}
