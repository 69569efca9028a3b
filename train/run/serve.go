package run

import (
	"context"
	"fmt"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/ppo"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/rundir"
)

// servedTrainer is a trainer as a [remote.Trainer].
type servedTrainer struct{ *ppo.Trainer }

// Play implements [remote.Trainer].
func (t servedTrainer) Play(ctx context.Context, joystick *protocol.Joystick, show func(*protocol.Frame)) {
	policy.Play(ctx, t.Policy, joystick, show)
}

// Serve lets clients attach to the run until it is closed. It must come before Train.
func (r *Run) Serve() error {
	past := new(history.Run)
	if !r.options.Fresh {
		past = readHistory(r.Dir(), readJournal(r.Dir()))
	}
	feed := history.NewFeed(past, &r.Hub)
	server, err := remote.Serve(r.dir, servedTrainer{r.trainer}, feed)
	if err != nil {
		return fmt.Errorf("opening the socket that viewers attach to: %w", err)
	}
	r.server = server
	r.feed = feed
	rundir.Remember(r.Dir())
	return nil
}

// stopWhenUnneeded stops a lingering trainer once it has nothing to do and no client.
// Its polling also keeps the feed current, so it runs for every served trainer.
func (r *Run) stopWhenUnneeded(ctx context.Context, server *remote.Server, mode Mode, stop func()) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	onDemand := mode.OnDemand // until it is told to train
	isIdle := func() (idle bool) {
		r.feed.Inspect(func(run *history.Run) {
			s := run.Status
			if s == nil {
				return
			}
			if s.State == protocol.Training {
				onDemand = false
			}
			idle = !s.Evaluating && (s.State == protocol.Finished || s.State == protocol.Paused && onDemand)
		})
		return idle
	}

	keep := mode.Keep // nil once it is closed
	for {
		select {
		case <-ctx.Done():
			return
		case <-keep:
			keep = nil
		case <-ticker.C:
		}
		idle := isIdle()
		if !idle || !mode.Linger || keep != nil {
			continue
		}
		// A client may have come and gone since, so the server asks again under its lock.
		if stopped := server.StopAcceptingIf(isIdle); stopped {
			stop()
			return
		}
	}
}

// stopServing leaves the thinned curves on disk, and disconnects the clients.
func (r *Run) stopServing() {
	r.feed.Inspect(func(run *history.Run) {
		if run.Done == nil {
			return
		}
		if err := r.dir.Follow(); err == nil {
			_ = writeCurveCache(r.Dir(), run) // The event files can stand in for it.
		}
	})
	r.server.Close()
}
