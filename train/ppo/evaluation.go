package ppo

import (
	"context"
	"sync/atomic"

	"github.com/ppotui/ppotui/internal/protocol"
	"github.com/ppotui/ppotui/train/checkpoint"
	"github.com/ppotui/ppotui/train/policy"
)

// evaluation is a policy to evaluate, and then its result.
type evaluation struct {
	policy   *policy.Policy
	episodes checkpoint.Episodes
	// state becomes the best checkpoint if the policy wins the contest.
	state   *checkpoint.Checkpoint
	contest contest
	// path is where state came from, if the user asked for a saved checkpoint. Such an
	// evaluation goes to the journal only, and has no contest.
	path  string
	reply chan<- protocol.Reply // may be nil
	clip  *clip                 // may be nil

	// episode is the one being played, for any goroutine to read.
	episode atomic.Int64
	result  policy.Evaluation
	err     error
}

func (e *evaluation) isOwn() bool { return e.path == "" }

// run does all of an evaluation's playing. It touches nothing of the trainer's.
func (e *evaluation) run(ctx context.Context) {
	options := evalOptions(e.episodes)
	options.Progress = func(ended int) { e.episode.Store(int64(ended)) }
	if e.err == nil {
		e.result, e.err = e.policy.Evaluate(ctx, options)
	}
	if e.err == nil && e.isOwn() {
		e.err = e.contest.play(ctx, e)
	}
	if e.err == nil && e.clip != nil {
		e.clip.err = e.clip.record(ctx, e.policy, options)
	}
}
