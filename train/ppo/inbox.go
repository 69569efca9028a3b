package ppo

import (
	"context"
	"errors"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/policy"
)

var (
	errEnded       = errors.New("the trainer has ended")
	errOneInstance = errors.New("the trainer holds the environment's one instance, so there is no live playback; " +
		"resume with --capture-video for videos of evaluations, or with --no-one-instance if it can have more")
)

// request is a command, and where its reply goes.
type request struct {
	protocol.Command
	reply chan<- protocol.Reply
}

// inbox is how other goroutines reach the trainer.
type inbox struct {
	requests chan request
	// policyRequests has a channel for each copy of the policy that is wanted.
	policyRequests chan chan<- policy.Snapshot
	// closed is closed when the trainer has ended.
	closed chan struct{}
}

func newInbox() inbox {
	const room = 64
	return inbox{
		requests:       make(chan request, room),
		policyRequests: make(chan chan<- policy.Snapshot, room),
		closed:         make(chan struct{}),
	}
}

// Do has the running trainer carry out a command, and waits until it has. Any
// goroutine may call it.
func (t *Trainer) Do(ctx context.Context, command protocol.Command) protocol.Reply {
	if command.Op == protocol.Stop {
		t.algorithm.interruptSoon()
	}
	replies := make(chan protocol.Reply, 1)
	reply, err := call(ctx, t.inbox.closed, t.inbox.requests, request{command, replies}, replies)
	if err != nil {
		return protocol.Refusal(err)
	}
	return reply
}

// Policy returns the policy as it is at the next update boundary. Any goroutine
// may call it.
func (t *Trainer) Policy(ctx context.Context) (policy.Snapshot, error) {
	if t.refusesPlayback {
		return policy.Snapshot{}, errOneInstance
	}
	replies := make(chan policy.Snapshot, 1)
	return call[chan<- policy.Snapshot](ctx, t.inbox.closed, t.inbox.policyRequests, replies, replies)
}

// call sends a request and waits for its reply, unless ctx or the trainer ends first.
func call[Request, Reply any](
	ctx context.Context, closed <-chan struct{}, requests chan<- Request, request Request, replies <-chan Reply,
) (none Reply, err error) {
	select {
	case requests <- request:
	case <-ctx.Done():
		return none, ctx.Err()
	case <-closed:
		return none, errEnded
	}
	select {
	case reply := <-replies:
		return reply, nil
	case <-ctx.Done():
		return none, ctx.Err()
	case <-closed:
		if len(replies) > 0 { // A stop is answered just before the end.
			return <-replies, nil
		}
		return none, errEnded
	}
}

// answer replies to a command with a text, or with an error if there is one. reply may be nil.
func answer(reply chan<- protocol.Reply, text string, err error) {
	switch {
	case reply == nil:
	case err != nil:
		reply <- protocol.Refusal(err)
	default:
		reply <- protocol.Reply{Text: text}
	}
}
