package cli

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/internal/usage"
	"github.com/ppotui/ppotui/logging/history"
	"github.com/ppotui/ppotui/train/policy"
	"github.com/ppotui/ppotui/train/remote"
	"github.com/ppotui/ppotui/train/run"
)

// link is a client's hold on a run. While the run has a trainer it goes through
// the socket. Otherwise it reads the files, so that looking leaves no trace, and
// starts a trainer only for a command that needs one. A run that trains on another
// host it can only read.
type link struct {
	// given is the run's directory as the link was given it. moved, if set, is where
	// its trainer has since found it.
	given string
	moved atomic.Pointer[string]

	role remote.Role
	// receive gets each change to the run, and lost the reason if the trainer vanishes.
	receive func(history.Delta)
	lost    func(error)

	mu     sync.Mutex
	client *remote.Client // nil without a trainer
	// playing says that frames are wanted, and stopLocal ends those made here.
	playing   bool
	stopLocal context.CancelFunc
	// stopObserving, if not nil, ends the reading of a run on another host.
	stopObserving context.CancelFunc
}

// dir returns the run's directory.
func (l *link) dir() string {
	if moved := l.moved.Load(); moved != nil {
		return *moved
	}
	return l.given
}

// open returns the run as it stands. The link's callbacks may be called from then on.
func (l *link) open() (*history.Run, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	client, err := remote.Dial(l.dir(), l.role)
	if errors.Is(err, remote.ErrNotRunning) {
		return run.Inspect(l.dir(), l.role.Watch)
	}
	if errors.Is(err, remote.ErrElsewhere) {
		return l.observe()
	}
	if err != nil {
		return nil, err
	}
	l.adopt(client)
	return client.First, nil
}

// observe returns a run that trains on another host, and keeps a viewer's copy of it current.
func (l *link) observe() (*history.Run, error) {
	observer := run.NewObserver(l.dir())
	first, err := observer.Look()
	if err != nil || !l.role.Watch || first.Done != nil {
		return first, err
	}
	ctx, stop := context.WithCancel(context.Background())
	l.stopObserving = stop
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(time.Second):
			}
			now, err := observer.Look()
			if err != nil {
				l.lost(err)
				return
			}
			ended := now.Done != nil
			l.receive(history.Delta{Reset: now}) // The viewer owns it from here.
			if ended {
				return
			}
		}
	}()
	return first, nil
}

// followRename notes the new directory of a run, when its trainer's status names another
// than it did at first.
func (l *link) followRename(first string, delta history.Delta) {
	for _, event := range delta.Events {
		if status, ok := event.(*protocol.Status); ok && status.RunDir != first {
			l.moved.Store(&status.RunDir)
		}
	}
}

func (l *link) adopt(client *remote.Client) {
	l.client = client
	first := client.First.Status.RunDir
	go func() {
		err := client.Listen(func(delta history.Delta) {
			l.followRename(first, delta)
			l.receive(delta)
		})
		l.mu.Lock()
		current := l.client == client
		if current {
			l.client = nil
			l.play(l.playing)
		}
		l.mu.Unlock()
		if client.Close(); current && err != nil {
			l.lost(err)
		}
	}()
}

func (l *link) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.play(false)
	if l.stopObserving != nil {
		l.stopObserving()
	}
	if l.client != nil {
		l.client.Close()
		l.client = nil
	}
}

// Send passes on a command. The reply comes when it has been carried out.
func (l *link) Send(command protocol.Command) <-chan protocol.Reply {
	reply, err := l.send(command)
	if err != nil {
		return answered(protocol.Refusal(err))
	}
	return reply
}

func answered(reply protocol.Reply) <-chan protocol.Reply {
	immediate := make(chan protocol.Reply, 1)
	immediate <- reply
	return immediate
}

func (l *link) send(command protocol.Command) (<-chan protocol.Reply, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case !command.Steers():
		l.play(command.Op == protocol.Play)
		return answered(protocol.Reply{}), nil
	case l.role.ReadOnly:
		return nil, usage.Errorf("this viewer is read-only")
	case l.client == nil:
		client, err := remote.Dial(l.dir(), l.role) // Another client may have started one.
		if errors.Is(err, remote.ErrNotRunning) {
			switch command.Op {
			case protocol.Evaluate:
				return l.evaluateHere(command.Path), nil
			case protocol.Checkpoint:
				text, err := run.KeepNewest(l.dir())
				return answered(protocol.Reply{Text: text}), err
			default:
				client, err = l.wake(command, err)
			}
		}
		if err != nil {
			return nil, err
		}
		l.receive(history.Delta{Reset: client.First})
		l.adopt(client)
		l.play(l.playing)
	}
	return l.client.Send(command), nil
}

// play starts or ends the frames: the trainer's, or failing that those of the
// newest checkpoint.
func (l *link) play(on bool) {
	if l.stopLocal != nil {
		l.stopLocal()
	}
	was := l.playing
	switch l.playing = on; {
	case l.client != nil && on:
		l.client.Send(protocol.Command{Op: protocol.Play})
	case l.client != nil && was:
		l.client.Send(protocol.Command{Op: protocol.StopPlaying})
	case on:
		var ctx context.Context
		ctx, l.stopLocal = context.WithCancel(context.Background())
		saved := sync.OnceValues(l.savedPolicy)
		go policy.Play(ctx, func(context.Context) (policy.Snapshot, error) { return saved() }, func(frame *protocol.Frame) {
			l.receive(history.Delta{Events: []protocol.Event{frame}})
		})
	}
}

// Checkpoints lists the run's checkpoints.
func (l *link) Checkpoints() []protocol.SavedCheckpoint { return run.Checkpoints(l.dir()) }
