package policy

import (
	"cmp"
	"context"
	"time"

	"github.com/ppotui/ppotui/envs"
	"github.com/ppotui/ppotui/internal/protocol"
)

const (
	framePeriod = 100 * time.Millisecond
	// refreshPeriod is how often playback takes up the newest policy.
	refreshPeriod = 500 * time.Millisecond
	// restFrames is how long an episode's last moment stays in view.
	restFrames = 4
	// defaultStepSeconds paces an environment that has no clock of its own.
	defaultStepSeconds = 0.05
)

// Snapshot is a copy of a policy, and the training step that it comes from.
type Snapshot struct {
	*Policy
	Step int64
}

// Play shows episodes at real speed until ctx ends. It asks latest for the policy
// again and again, which may take long, and changes to it even within an episode.
func Play(ctx context.Context, latest func(context.Context) (Snapshot, error), show func(*protocol.Frame)) {
	first, err := latest(ctx)
	if err == nil {
		newer := make(chan Snapshot, 1)
		go refresh(ctx, latest, newer)
		err = play(ctx, first, newer, show)
	}
	if err != nil && ctx.Err() == nil {
		show(&protocol.Frame{Problem: err.Error()})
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

func play(ctx context.Context, current Snapshot, newer <-chan Snapshot, show func(*protocol.Frame)) (err error) {
	defer Recover(&err)
	player, err := current.NewPlayer()
	if err != nil {
		return err
	}
	defer player.Close()
	drawer, ok := player.Env.(envs.Drawer)
	if !ok {
		show(&protocol.Frame{Problem: current.Config.Env + " has no picture: it does not implement envs.Drawer"})
		return nil
	}

	ticker := time.NewTicker(framePeriod)
	defer ticker.Stop()
	stepsPerFrame := framePeriod.Seconds() / cmp.Or(current.Spec.StepSeconds, defaultStepSeconds)
	var episode, rested int
	var total, owed float64
	for err = player.Begin(current.Config.EvalSeed, episode); err == nil; {
		frame := &protocol.Frame{Step: current.Step, Length: player.Length, Return: total, Ended: player.Ended()}
		drawer.Draw(&frame.Scene)
		show(frame)
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
		if len(newer) > 0 {
			current = <-newer
			player.Follow(current.Policy)
		}

		if !player.Ended() {
			for owed += stepsPerFrame; owed >= 1 && err == nil && !player.Ended(); owed-- {
				err = player.Act()
				total += player.Reward
			}
		} else if rested++; rested == restFrames {
			episode, rested, total, owed = episode+1, 0, 0, 0
			err = player.Begin(current.Config.EvalSeed, episode)
		}
	}
	return err
}
