package run

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/rundir"
	"github.com/ppotui/ppotui/internal/settings"
)

// unwrittenConfig is the config that a run's directory should have, until it has.
type unwrittenConfig struct {
	mu     sync.Mutex
	config *settings.Config // nil once it is written
}

func (u *unwrittenConfig) set(c settings.Config) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.config = &c
}

// writeConfig writes the config, if that is still to be done.
func (r *Run) writeConfig() error {
	r.config.mu.Lock()
	defer r.config.mu.Unlock()
	if r.config.config == nil {
		return nil
	}
	keptAs, err := r.dir.WriteConfig(r.config.config)
	if err != nil {
		return err
	}
	r.config.config = nil
	if keptAs != "" {
		text := fmt.Sprintf("%s was edited while the run trained, which changes nothing; that version is now %s; `ppotui ctl RUN set` edits a live run",
			rundir.ConfigFile, keptAs)
		r.publish(protocol.NoteWarning, text)
	}
	return nil
}

// publish adds a note of the run's own to the trainer's.
func (r *Run) publish(kind protocol.NoteKind, text string) {
	r.Hub.Publish(&protocol.Note{Kind: kind, Step: r.step.Load(), Time: time.Now(), Text: text})
}

// observe passes on the trainer's events, and remembers what upkeep needs of them.
func (r *Run) observe(event protocol.Event) {
	if status, ok := event.(*protocol.Status); ok {
		r.step.Store(status.Step)
		r.paused.Store(status.State == protocol.Paused)
	}
	r.Hub.Publish(event)
}

// upkeep looks after the run directory until ctx ends, whether or not the run is paused.
// It sends the heartbeat, follows a rename, writes a config that a full disk refused,
// and stops a trainer that has lost its directory.
func (r *Run) upkeep(ctx context.Context, stop func()) {
	ticker := time.NewTicker(rundir.HeartbeatPeriod)
	defer ticker.Stop()
	path, stopped := r.dir.Path(), false
	for {
		select {
		case <-ctx.Done():
			r.noticeRename(path)
			return
		case <-ticker.C:
		}
		if err := lost(r.dir.Follow()); err != nil && !stopped {
			r.publish(protocol.NoteWarning, err.Error()+"; stopping")
			stop()
			stopped = true
		}
		r.dir.Beat(r.paused.Load())
		_ = r.writeConfig() // The trainer has warned of the first failure.
		path = r.noticeRename(path)
	}
}

// noticeRename makes it known if the run is no longer where it was, and returns where it is.
func (r *Run) noticeRename(was string) string {
	path := r.dir.Path()
	if path != was {
		rundir.Remember(path)
		r.publish(protocol.NoteInfo, "the run has been moved to "+path)
	}
	return path
}

// stopAt saves and stops the run at a time, unless that is zero. It returns what cancels that.
func (r *Run) stopAt(deadline time.Time, stop func()) (cancel func()) {
	if deadline.IsZero() {
		return func() {}
	}
	timer := time.AfterFunc(time.Until(deadline), func() {
		r.publish(protocol.NoteInfo, "the time that --max-time gave is up")
		stop()
	})
	return func() { timer.Stop() }
}
