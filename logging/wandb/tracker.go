// Package wandb passes a run's metrics, settings and videos to Weights & Biases,
// through the wandb package of the user's own Python.
//
// The trainer never waits for it. Whatever goes wrong ends the tracking with one
// warning, and leaves no process behind.
//
// This package is not part of ppotui's stable API, and may change.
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

// timeouts say how long wandb may take.
type timeouts struct {
	// input is how long it may read nothing.
	input time.Duration
	// The end of a run waits for it in silence, and then for end more after saying so.
	silent, end time.Duration
}

// The input timeout outlasts the 90 seconds after which wandb.init gives its own reason.
var defaultTimeouts = timeouts{input: 2 * time.Minute, silent: 3 * time.Second, end: time.Minute}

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
	timeouts timeouts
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
	return start(hub, options, defaultTimeouts)
}

func start(hub *protocol.Hub, options Options, limits timeouts) *Tracker {
	ctx, kill := context.WithCancelCause(context.Background())
	t := &Tracker{
		hub:        hub,
		options:    options,
		timeouts:   limits,
		kill:       kill,
		exitCode:   make(chan int, 1),
		ended:      make(chan struct{}),
		queue:      hub.Subscribe(queueLimit),
		translator: translator{runDir: options.RunDir},
	}
	go t.run(ctx)
	return t
}

// run is the tracker's goroutine.
func (t *Tracker) run(ctx context.Context) {
	defer close(t.ended)
	defer t.queue.Close()
	err := t.track(ctx)
	t.takeEvents()
	switch {
	case err != nil:
		t.warn("gave up on Weights & Biases, which does not affect training: " + err.Error())
	case t.dropped > 0:
		t.warn(fmt.Sprintf("Weights & Biases could not keep up, and lacks %d events; raise log-interval", t.dropped))
	}
}

func (t *Tracker) warn(text string) { t.hub.Publish(protocol.Warning(t.step, text)) }

// takeEvents translates the events that have come.
func (t *Tracker) takeEvents() {
	events, dropped := t.queue.Take()
	t.dropped += dropped
	for _, event := range events {
		t.handle(event)
	}
}

// track waits until the trainer trains, and then passes its events to track.py until
// that has ended.
func (t *Tracker) track(ctx context.Context) error {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	var exitCode *int
	for !t.trains {
		if exitCode != nil {
			return nil
		}
		select {
		case <-ticker.C:
		case code := <-t.exitCode:
			exitCode = &code
		}
		t.takeEvents()
	}

	s, err := t.connect(ctx)
	if err != nil {
		return err
	}
	inputEnded := false
	for {
		if !inputEnded {
			t.sendEvents(s, exitCode)
			inputEnded = exitCode != nil
		}
		select {
		case <-ticker.C:
		case code := <-t.exitCode:
			exitCode = &code
		case location := <-s.opened:
			t.announce(location)
		case <-s.ended:
			if len(s.opened) > 0 {
				t.announce(<-s.opened)
			}
			if !inputEnded {
				return cmp.Or(s.err, errors.New("its Python ended before the run did"))
			}
			return s.err
		}
	}
}

// connect starts track.py, and tells it which W&B run to write.
func (t *Tracker) connect(ctx context.Context) (*script, error) {
	dir, err := filepath.Abs(t.runDir)
	if err != nil {
		return nil, err
	}
	ids, err := identify(dir, t.options.InSweep, t.first)
	if err != nil {
		return nil, err
	}
	s, err := startScript(ctx, t.options.Python, dir)
	if err == nil {
		t.send(s, message{Identity: ids}.line())
	}
	return s, err
}

// sendEvents sends what has happened, and ends the input if there is an exit code.
func (t *Tracker) sendEvents(s *script, exitCode *int) {
	t.takeEvents()
	if exitCode != nil {
		t.add(message{ExitCode: exitCode})
		defer s.input.Close()
	}
	t.send(s, t.pending.Bytes())
	t.pending.Reset()
}

func (t *Tracker) send(s *script, lines []byte) {
	sent := s.send(lines, t.timeouts.input)
	if !sent {
		t.kill(fmt.Errorf("wandb has taken nothing for %.0f seconds; see %s in the run directory",
			t.timeouts.input.Seconds(), logFile))
	}
}

// announce stores and tells where the W&B run is.
func (t *Tracker) announce(location report) {
	t.takeEvents() // so that the notes have the present step
	if err := storeID(t.runDir, location); err != nil {
		t.warn("a resume may not continue this run in Weights & Biases: " + err.Error())
	}
	if location.Offline == "" {
		t.inform(t.step, "tracking in Weights & Biases at "+location.URL)
	} else {
		t.inform(t.step, "tracking offline; upload it with: wandb sync "+format.ShellPath(location.Offline))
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
	ended := t.await(t.timeouts.silent)
	if !ended {
		t.inform(step, fmt.Sprintf("waiting up to %.0f seconds for Weights & Biases", t.timeouts.end.Seconds()))
		t.await(t.timeouts.end)
	}
	t.kill(fmt.Errorf("wandb did not finish within %.0f seconds; `wandb sync` uploads what it has saved",
		t.timeouts.end.Seconds()))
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
