// Package wandb passes a run's metrics, settings and videos to Weights & Biases,
// through the wandb package of the user's own Python.
//
// The trainer never waits for it. Whatever goes wrong ends the tracking with one
// warning, and leaves no process behind.
package wandb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ppotui/ppotui/internal/format"
	"github.com/ppotui/ppotui/internal/protocol"
)

const (
	period = 100 * time.Millisecond
	// queueLimit is how many events wait while wandb starts, or falls behind.
	queueLimit = 10_000
	// killWait is how long End waits for killed processes to go.
	killWait = 5 * time.Second
)

// patience is how long wandb may take no input, and how long the end of a run
// waits for it: in silence, and then after saying so.
type patience struct{ input, silent, end time.Duration }

// usualPatience outlasts the 90 seconds after which wandb.init gives its own reason.
var usualPatience = patience{input: 2 * time.Minute, silent: 3 * time.Second, end: time.Minute}

// Options says which run to track, and with what.
type Options struct {
	RunDir string
	// InSweep says that RunDir is SWEEP/COMBINATION/SEED. The sweep is then the run's group.
	InSweep bool
	// Python names the interpreter, or is "" for the default.
	Python string
}

// Tracker follows one trainer's events.
type Tracker struct {
	hub      *protocol.Hub
	options  Options
	patience patience
	kill     context.CancelCauseFunc
	exitCode chan int
	ended    chan struct{}

	// These belong to its goroutine.
	queue   *protocol.Queue
	dropped int
	translator
}

// Start tracks a run. It must come before the trainer's first event, and be
// followed by [Tracker.End].
func Start(hub *protocol.Hub, options Options) *Tracker {
	return start(hub, options, usualPatience)
}

func start(hub *protocol.Hub, options Options, p patience) *Tracker {
	ctx, kill := context.WithCancelCause(context.Background())
	t := &Tracker{
		hub: hub, options: options, patience: p, kill: kill, exitCode: make(chan int, 1), ended: make(chan struct{}),
		queue: hub.Subscribe(queueLimit), translator: translator{runDir: options.RunDir},
	}
	go func() {
		defer close(t.ended)
		defer t.queue.Close()
		err := t.track(ctx)
		switch t.take(); {
		case err != nil:
			hub.Publish(protocol.Warning(t.step, "gave up on Weights & Biases, which does not affect training: "+err.Error()))
		case t.dropped > 0:
			hub.Publish(protocol.Warning(t.step, fmt.Sprintf("Weights & Biases could not keep up, and lacks %d events; raise log-interval", t.dropped)))
		}
	}()
	return t
}

// take translates the events that have come.
func (t *Tracker) take() {
	events, dropped := t.queue.Take()
	t.dropped += dropped
	for _, event := range events {
		t.handle(event)
	}
}

func (t *Tracker) track(ctx context.Context) error {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	var exitCode *int
	for ; !t.trains; t.take() {
		if exitCode != nil {
			return nil
		}
		select {
		case <-ticker.C:
		case code := <-t.exitCode:
			exitCode = &code
		}
	}

	s, err := t.connect(ctx)
	if err != nil {
		return err
	}
	for finishing := false; ; {
		if !finishing {
			finishing = exitCode != nil
			t.feed(s, exitCode)
		}
		select {
		case <-ticker.C:
		case code := <-t.exitCode:
			exitCode = &code
		case place := <-s.places:
			t.opened(place)
		case <-s.ended:
			if len(s.places) > 0 {
				t.opened(<-s.places)
			}
			if !finishing {
				return cmp.Or(s.err, errors.New("its Python ended before the run did"))
			}
			return s.err
		}
	}
}

func (t *Tracker) connect(ctx context.Context) (*session, error) {
	dir, err := filepath.Abs(t.runDir)
	if err != nil {
		return nil, err
	}
	who, err := identify(dir, t.options.InSweep, t.first)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, t.options.Python, dir)
	if err == nil {
		t.send(s, message{Identity: who}.line())
	}
	return s, err
}

// feed sends what has happened, and ends the input if there is an exit code.
func (t *Tracker) feed(s *session, exitCode *int) {
	if t.take(); exitCode != nil {
		t.add(message{ExitCode: exitCode})
		defer s.input.Close()
	}
	t.send(s, t.pending.Bytes())
	t.pending.Reset()
}

func (t *Tracker) send(s *session, lines []byte) {
	if !s.send(lines, t.patience.input) {
		t.kill(fmt.Errorf("wandb has taken nothing for %.0f seconds; see %s in the run directory", t.patience.input.Seconds(), logFile))
	}
}

// opened stores and tells where the W&B run is.
func (t *Tracker) opened(place report) {
	t.take() // for the step, which a wait for wandb has left behind
	if err := remember(t.runDir, place); err != nil {
		t.hub.Publish(protocol.Warning(t.step, "a resume may not continue this run in Weights & Biases: "+err.Error()))
	}
	if place.Offline == "" {
		t.inform(t.step, "tracking in Weights & Biases at "+place.URL)
	} else {
		t.inform(t.step, "tracking offline; upload it with: wandb sync "+format.ShellPath(place.Offline))
	}
}

func (t *Tracker) inform(step int64, text string) {
	t.hub.Publish(&protocol.Note{Kind: protocol.NoteInfo, Step: step, Time: time.Now(), Text: text})
}

// End gives wandb a limited time to finish a run that has ended at a step, and that
// has failed unless err is nil.
func (t *Tracker) End(step int64, err error) {
	code := 0
	if err != nil {
		code = 1
	}
	t.exitCode <- code
	if !t.await(t.patience.silent) {
		t.inform(step, fmt.Sprintf("waiting up to %.0f seconds for Weights & Biases", t.patience.end.Seconds()))
		t.await(t.patience.end)
	}
	t.kill(fmt.Errorf("wandb did not finish within %.0f seconds; `wandb sync` uploads what it has saved", t.patience.end.Seconds()))
	t.await(killWait)
}

func (t *Tracker) await(limit time.Duration) (ended bool) {
	select {
	case <-t.ended:
		return true
	case <-time.After(limit):
		return false
	}
}
