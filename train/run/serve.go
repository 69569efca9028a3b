package run

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"path/filepath"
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
func (t servedTrainer) Play(ctx context.Context, show func(*protocol.Frame)) {
	policy.Play(ctx, t.Policy, show)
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

// attend keeps the feed current, and stops a lingering trainer that nobody needs.
func (r *Run) attend(ctx context.Context, server *remote.Server, mode Mode, stop func()) {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	idle := func() (idle bool) {
		r.feed.Inspect(func(run *history.Run) {
			if s := run.Status; s != nil {
				mode.OnDemand = mode.OnDemand && s.State != protocol.Training
				idle = !s.Evaluating && (s.State == protocol.Finished || s.State == protocol.Paused && mode.OnDemand)
			}
		})
		return idle
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-mode.Keep:
			mode.Keep = nil
		case <-ticker.C:
		}
		if idle() && mode.Linger && mode.Keep == nil && server.RetireIf(idle) {
			stop()
			return
		}
	}
}

// stopServing says goodbye to the clients, and leaves the thinned curves on disk.
func (r *Run) stopServing() {
	r.feed.Inspect(func(run *history.Run) {
		var data bytes.Buffer
		if run.Done != nil && r.dir.Follow() == nil && gob.NewEncoder(&data).Encode(curveCache{cacheVersion, run.Curves, run.Clock, run.Metrics}) == nil {
			_ = rundir.WriteFile(filepath.Join(r.Dir(), rundir.HistoryFile), data.Bytes()) // The event files can stand in for it.
		}
	})
	r.server.Close()
}
