package run

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/settings"
	"github.com/ppotui/ppotui/train/rundir"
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
		text := fmt.Sprintf("%s was edited while the run trained, which changes nothing; that version is now %s; "+
			"`ppotui ctl RUN set` edits a live run", rundir.ConfigFile, keptAs)
		r.publish(protocol.NoteWarning, text)
	}
	return nil
}

// latestStatus is the last status that the trainer published, for the run's other goroutines.
type latestStatus struct {
	mu     sync.Mutex
	status protocol.Status
}

func (l *latestStatus) get() protocol.Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status
}

// publish adds a note of the run's own to the trainer's.
func (r *Run) publish(kind protocol.NoteKind, text string) {
	r.Hub.Publish(&protocol.Note{Kind: kind, Step: r.status.get().Step, Time: time.Now(), Text: text})
}

// observe passes on the trainer's events, and remembers its status.
func (r *Run) observe(event protocol.Event) {
	if _, hasTrained := event.(*protocol.Update); hasTrained {
		r.recordCode()
	}
	r.status.mu.Lock()
	defer r.status.mu.Unlock()
	if status, ok := event.(*protocol.Status); ok {
		r.status.status = *status
	}
	r.Hub.Publish(event)
}

// repeatStatus publishes the status with a new directory, which a paused trainer would not.
func (r *Run) repeatStatus(dir string) {
	r.status.mu.Lock()
	defer r.status.mu.Unlock()
	if status := r.status.status; status.State == protocol.Paused {
		status.RunDir = dir
		r.Hub.Publish(&status)
	}
}

// upkeep looks after the run directory until ctx ends, whether or not the run is paused.
// It sends the heartbeat, follows a rename, writes a config that a full disk refused,
// and stops a trainer that has lost its directory.
func (r *Run) upkeep(ctx context.Context, stop func()) {
	ticker := time.NewTicker(rundir.HeartbeatPeriod)
	defer ticker.Stop()
	path := r.dir.Path()
	stopped := false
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
		r.dir.Beat(r.status.get().State == protocol.Paused)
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
		r.repeatStatus(path)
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
